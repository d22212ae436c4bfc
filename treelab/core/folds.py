"""Dealing rows into folds."""

import numpy as np

from treelab.core.dataset import Dataset

Fold = tuple[np.ndarray, np.ndarray]  # training rows and test rows, each ascending


def make_folds(dataset: Dataset, rows: np.ndarray, count: int, seed: int | list[int]) -> list[Fold]:
    """Shuffled folds of `rows`, stratified as far as they allow; no more folds than rows."""
    count = min(count, len(rows))
    order = np.random.default_rng(seed).permutation(len(rows))
    if dataset.task == "classification":
        order = order[np.argsort(dataset.y[rows[order]].astype(np.uint16), stable=True)]
    fold = np.empty(len(rows), np.int64)
    fold[order] = np.arange(len(rows)) % count
    return [(rows[fold != k], rows[fold == k]) for k in range(count if count > 1 else 0)]
