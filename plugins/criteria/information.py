"""Criteria that normalise information gain. Each scores table[branch, class, ...]."""

import numpy as np

from treelab import Criterion
from treelab.plugins.criteria.impurities import entropy


def gain_ratio(table: np.ndarray) -> np.ndarray:
    """Information gain over the entropy of the branch sizes (Quinlan 1986)."""
    p = table / table.sum(axis=(0, 1))
    split_information = entropy(p.sum(axis=1))
    joint = entropy(p).sum(axis=0)
    return (entropy(p.sum(axis=0)) + split_information - joint) / split_information


CRITERIA = [
    Criterion.from_table("gain_ratio", gain_ratio, shortcuts=("absent_classes", "boundary_cuts")),
]
