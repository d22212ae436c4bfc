"""Criteria that measure how far apart a split puts the classes, or its two branches."""

import numpy as np

from treelab import Criterion
from treelab.plugins.criteria.tables import QUASI_CONVEX, dot, nonzero


def twoing(table: np.ndarray) -> np.ndarray:
    """(pL pR / 4) (Σ |p(c|L) - p(c|R)|)², for two branches (Breiman et al. 1984)."""
    left, right = table
    n_left, n_right = table.sum(axis=1)
    distance = np.abs(left / n_left - right / n_right).sum(axis=0) / (n_left + n_right)
    return n_left * n_right / 4 * distance**2


def ort(table: np.ndarray) -> np.ndarray:
    """1 - the cosine between two branches' class counts (Fayyad and Irani 1992)."""
    left, right = table
    return 1 - dot(left, right) / np.sqrt(dot(left, left)) / np.sqrt(dot(right, right))


def hellinger(table: np.ndarray) -> np.ndarray:
    """The Hellinger distance between the classes' branch shares (Cieslak and Chawla 2008)."""
    classes = table.sum(axis=0)
    return _typical_distance(np.sqrt(table / nonzero(classes)), classes > 0)


def kolmogorov_smirnov(table: np.ndarray) -> np.ndarray:
    """The gap between the classes' shares in the first of two branches (Friedman 1977)."""
    classes = table.sum(axis=0)
    return _typical_distance(table[:1] / nonzero(classes), classes > 0)


def _typical_distance(points: np.ndarray, present: np.ndarray) -> np.ndarray:
    """The root mean square distance between the pairs of points[:, class] that are present."""
    count = present.sum(axis=0)
    offsets = (points - points.sum(axis=1, keepdims=True) / count) * present
    return np.sqrt(2 * dot(offsets, offsets).sum(axis=0) / nonzero(count - 1))


CRITERIA = [
    Criterion.from_table("twoing", twoing, two_way_only=True, shortcuts=QUASI_CONVEX),
    Criterion.from_table("ort", ort, two_way_only=True, shortcuts=QUASI_CONVEX),
    Criterion.from_table("hellinger", hellinger, shortcuts=QUASI_CONVEX),
    # A category with the node's own class shares scores the same on either side, so order fails.
    Criterion.from_table(
        "kolmogorov_smirnov",
        kolmogorov_smirnov,
        two_way_only=True,
        shortcuts=("absent_classes", "boundary_cuts"),
    ),
]
