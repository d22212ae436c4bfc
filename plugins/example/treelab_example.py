"""A criterion and a branching, as a third party would ship them."""

import numpy as np

from treelab import Branching, Criterion, hookimpl


def sine(p: np.ndarray) -> np.ndarray:
    """The fall in Σ sin(π p)."""
    return np.sin(np.pi * p).sum(axis=0)


def by_majority(values: np.ndarray, counts: np.ndarray, purity: float = 0.5) -> list[np.ndarray]:
    """A branch for the categories that each class dominates, and one for the undecided."""
    is_dominated = counts.max(axis=1) > purity * counts.sum(axis=1)
    groups = np.where(is_dominated, counts.argmax(axis=1), -1)
    return [groups if np.ptp(groups) else np.arange(len(values))]


@hookimpl
def treelab_criteria() -> list[Criterion]:
    return [Criterion.from_impurity("sine", sine, shortcuts=("absent_classes", "concave"))]


@hookimpl
def treelab_branchings() -> list[Branching]:
    return [Branching.from_node("by_majority", categorical=by_majority, task="classification")]
