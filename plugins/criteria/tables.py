"""What the formulas of a whole table[branch, class, ...] have in common."""

import numpy as np

# For a score whose sets {score <= k} are strictly convex in the counts of a branch, and hold the
# splits with an empty branch. A convex gain over a concave divisor is such a score.
QUASI_CONVEX = ("absent_classes", "boundary_cuts", "ordered_levels")


def shares(table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The share of each cell [branch, class, ...], of each branch and of each class."""
    by_branch = table.sum(axis=1)
    scale = 1 / by_branch.sum(axis=0)
    return table * scale, by_branch * scale, table.sum(axis=0) * scale


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(a * b).sum(axis=0), with no array between."""
    return np.einsum("i...,i...->...", a, b)


def nonzero(divisor: np.ndarray) -> np.ndarray:
    """A divisor under which an absent class gives 0 / 1."""
    return divisor + (divisor == 0)
