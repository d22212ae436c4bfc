"""Generated tables, and comparing the trees grown on them."""

import numpy as np

from treelab.core.dataset import Column, Dataset


def random_dataset(seed, rows=(2, 60), task="classification", max_levels=6):
    """A mixed table that is likely to have ties, and may have weights and missing values."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(*rows))
    columns, values = [], []
    for j in range(rng.integers(1, 5)):
        levels = int(rng.integers(1, max_levels + 1))
        if rng.random() < 0.4:
            columns.append(Column(f"c{j}", "categorical", tuple(f"v{i:03}" for i in range(levels))))
            values.append(rng.integers(levels, size=n))
        else:
            columns.append(Column(f"n{j}"))
            values.append(rng.integers(rng.choice([levels, n // 3 + 1, 5 * n]), size=n) / 4 - 1)
    X = np.array(values, dtype=float).T
    signal = np.argsort(np.argsort(X[:, 0] + X[:, -1], stable=True)) / n
    noisy = np.where(rng.random(n) < rng.choice([0.05, 0.3, 1]), rng.random(n), signal)
    X[rng.random(X.shape) < rng.choice([0, 0.2]) * (rng.random(X.shape[1]) < 0.7)] = np.nan
    weights = [None, rng.integers(0, 4, n) * 1.0, rng.random(n) + 0.01][rng.integers(3)]
    if weights is not None:
        weights[0] = 1
    if task == "regression":
        return Dataset(tuple(columns), X, Column("y"), np.round(noisy * 8) * 0.3, weights)
    n_classes = int(rng.choice([2, 2, 3, 5]))
    target = Column("y", "categorical", tuple("abcde"[:n_classes]))
    return Dataset(tuple(columns), X, target, (noisy * n_classes).astype(np.int32), weights)


def assert_same_splits(tree, other):
    for ours, theirs in zip(tree.splits, other.splits, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def assert_same_tree(tree, other):
    assert_same_splits(tree, other)
    np.testing.assert_array_equal(tree.value, other.value)
