# @package _global_
# Does the criterion change how accurate, or how large, a textbook tree is?
cv: {repeats: 3}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: lenses,iris,wine,breast_cancer,tic_tac_toe,balance_scale
      criterion: id3,gain_ratio,gini
