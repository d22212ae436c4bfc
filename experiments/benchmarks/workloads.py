"""The tables that `fit` is timed on."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from experiments.reference import read_frame

PUBLIC = ["letter", "adult", "shuttle", "electricity", "spambase", "mushroom", "splice", "nursery"]
HELD_OUT = 0.2


class Workload(NamedTuple):
    X: Any  # an array, or a frame whose text columns are pandas categoricals
    y: np.ndarray  # class numbers, as the peers get them
    test_X: Any
    test_y: np.ndarray


def public(name: str, seed: int) -> Workload:
    """Trained on four fifths of the rows."""
    X, y = read_frame(name)
    order, labels = np.random.default_rng(seed).permutation(len(y)), y.cat.codes.to_numpy()
    test, train = np.split(order, [int(HELD_OUT * len(y))])
    return Workload(X.iloc[train], labels[train], X.iloc[test], labels[test])


def numeric(n_rows: int, n_columns: int, n_classes: int, seed: int) -> Workload:
    n_informative = 2 if n_classes == 2 else n_columns // 2
    X, y = make_classification(
        n_rows + 2000,
        n_columns,
        n_informative=n_informative,
        n_classes=n_classes,
        random_state=seed,
    )
    return Workload(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:])


def categorical(n_rows: int, n_columns: int, most_levels: int, seed: int) -> Workload:
    """Two classes from the summed effects of a few columns, with noise. One column is wide."""
    rng, size = np.random.default_rng(seed), n_rows + 2000
    levels = [most_levels, *rng.integers(2, 13, n_columns - 1)]
    codes = [rng.integers(count, size=size) for count in levels]
    effect = sum(rng.normal(size=count)[own] for count, own in zip(levels[:6], codes, strict=False))
    y = (effect + rng.normal(0, 0.5, size) > np.median(effect)).astype(int)
    X = pd.DataFrame(
        {
            f"c{j}": pd.Categorical.from_codes(own, [f"v{i}" for i in range(count)])
            for j, (count, own) in enumerate(zip(levels, codes, strict=True))
        }
    )
    return Workload(X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:])


WORKLOADS: dict[str, Callable[[int], Workload]] = {
    **{name: partial(public, name) for name in PUBLIC},
    "500x30": partial(numeric, 500, 30, 2),
    "100,000x20": partial(numeric, 100_000, 20, 2),
    "1,000,000x20": partial(numeric, 1_000_000, 20, 2),
    "50,000x20 ten classes": partial(numeric, 50_000, 20, 10),
    "2,000x2,000": partial(numeric, 2000, 2000, 2),
    "500,000x30 categorical": partial(categorical, 500_000, 30, 1000),
}
