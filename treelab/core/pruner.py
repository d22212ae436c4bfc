"""The contract for pruning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np

from treelab.core.dataset import Dataset, Task
from treelab.core.folds import Fold, make_folds
from treelab.core.option import Option
from treelab.core.rules import Rules
from treelab.core.tree import Tree


@dataclass(frozen=True)
class Training:
    """What a tree was grown from. A pruner must learn from `rows` alone."""

    dataset: Dataset
    rows: np.ndarray
    rules: Rules
    seed: int
    # Grows an unpruned tree on each of some ascending subsets of `rows`, by the same rules.
    grow: Callable[[Sequence[np.ndarray]], Iterable[Tree]]

    def folds(self, count: int) -> list[Fold]:
        """Seeded, stratified (training rows, test rows) pairs; none if there is only one row."""
        return make_folds(self.dataset, self.rows, count, self.seed)


@dataclass(frozen=True, eq=False, repr=False)
class Pruner(Option):
    """A function `prune(tree, training)` that returns a smaller tree."""

    kind: ClassVar[str] = "pruning"
    prune: Callable[..., Tree]
    _: KW_ONLY
    task: Task | None = None  # the only task that it suits, if not both
