"""Trying an option in the builder itself, on small generated data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treelab.core.blame import blame
from treelab.core.branching import Branching, Singles, Tally
from treelab.core.builder import grow
from treelab.core.criterion import Criterion
from treelab.core.dataset import Column, Dataset, Task
from treelab.core.rules import Rules
from treelab.core.tree import Tree

SIZES = (2, 3, 4, 6, 9, 15, 40, 120)


def _singles(tally: Tally) -> Singles:
    return Singles()


def _impurity(p: np.ndarray) -> np.ndarray:
    return 1 - (p * p).sum(axis=0)


def _variance(p: np.ndarray) -> np.ndarray:
    return p[2] - p[1] ** 2


TWO_WAY = Branching("two_way", categorical=_singles, two_way=True)
PLAIN_CRITERIA = {
    "classification": Criterion.from_impurity("plain", _impurity, shortcuts=("absent_classes",)),
    "regression": Criterion.from_impurity("plain", _variance, task="regression"),
}


def datasets(task: Task) -> Iterator[Dataset]:
    """A number and a category, smallest first. Each size comes plain, then weighted with gaps."""
    columns = Column("number"), Column("category", "categorical", tuple("abcdef"))
    target = Column("y") if task == "regression" else Column("y", "categorical", tuple("pqr"))
    for size in SIZES:
        rng = np.random.default_rng(size)
        X = np.column_stack([rng.permutation(size) % 30, rng.permutation(size) % 6]) * 1.0
        y = (rng.permutation(size) % 3).astype(np.float64 if task == "regression" else np.int32)
        yield Dataset(columns, X, target, y)
        gappy = np.where(rng.random(X.shape) < 0.2, np.nan, X)
        yield Dataset(columns, gappy, target, y, rng.integers(1, 5, size) / 2)


def grow_one(dataset: Dataset, rules: Rules) -> Tree:
    return next(iter(grow(dataset, rules, [np.arange(len(dataset))])))


def describe(dataset: Dataset) -> str:
    """The rows, if they are few enough to read."""
    if len(dataset) > 6:
        return f"{len(dataset)} generated rows"
    rows = np.column_stack([dataset.X, dataset.y]).tolist()
    return "the rows (number, category, target) " + ", ".join(
        "({:g}, {:g}, {:g})".format(*row) for row in rows
    )


def growth_faults(criterion: Criterion) -> Iterator[str]:
    """What only a fit shows: faults of a select step, or with weights and missing values."""
    rules = Rules(criterion, TWO_WAY)
    for dataset in datasets(criterion.task):
        try:
            grow_one(dataset, rules)
            grow_one(dataset, replace(rules, missing="fractional"))
        except Exception as error:
            yield f"Criterion {criterion.name!r} failed on {describe(dataset)}: {blame(error)}."
            return
