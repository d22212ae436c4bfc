"""Criteria that score a split by the fall in an impurity of p[class, ...]."""

import numpy as np

from treelab import Criterion

TINY = np.finfo(np.float64).tiny
STRICTLY_CONCAVE = ("absent_classes", "boundary_cuts", "ordered_levels", "concave")


def entropy(p: np.ndarray) -> np.ndarray:
    """Information gain: the fall in entropy, -Σ p log2 p (Quinlan 1986)."""
    return -(p * np.log2(np.maximum(p, TINY))).sum(axis=0)


def gini(p: np.ndarray) -> np.ndarray:
    """The fall in Gini impurity, 1 - Σ p² (Breiman et al. 1984)."""
    return 1 - (p * p).sum(axis=0)


def variance(p: np.ndarray) -> np.ndarray:
    """For regression: the fall in variance, E[y²] - E[y]² (Breiman et al. 1984)."""
    _, mean, mean_square = p
    return mean_square - mean * mean


CRITERIA = [
    Criterion.from_impurity("id3", entropy, aliases=("entropy",), shortcuts=STRICTLY_CONCAVE),
    Criterion.from_impurity("gini", gini, shortcuts=STRICTLY_CONCAVE),
    Criterion.from_impurity(
        "variance",
        variance,
        aliases=("squared_error",),
        task="regression",
        shortcuts=("ordered_levels", "concave"),
    ),
]
