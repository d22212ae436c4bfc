scheme: holdout
