"""A tree as a SELECT that gives exactly what `predict` gives."""
