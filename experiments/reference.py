"""The public data sets that we check against, and the trees and results of peers on them."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from experiments.benchmarks.timing import SHARED
from treelab import Dataset, Learner, Tree

DATASETS = SHARED / "datasets"

Leaf = tuple[tuple[str, ...], str]  # the conditions on its path, and its class


def manifest() -> pd.DataFrame:
    return pd.read_csv(DATASETS / "manifest.csv", index_col="name", keep_default_na=False)


def peers() -> pd.DataFrame:
    return pd.read_csv(DATASETS / "reference.csv", index_col=["learner", "dataset"])


def read_frame(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A set's features and target, with the kinds that the manifest gives."""
    entry = manifest().loc[name]
    text = [column for column in entry.categorical_columns.split("|") if column]
    text += [entry.target] * (entry.task == "classification")
    frame = pd.read_csv(
        DATASETS / entry.file,
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
    ).astype(dict.fromkeys(text, "category"))
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def read_dataset(name: str) -> Dataset:
    return Dataset.from_table(*read_frame(name), task=manifest().task[name])


def held_out_outcomes(learner: Learner, dataset: Dataset, fold: np.ndarray) -> np.ndarray:
    """What the tree of the other folds says of each row."""
    tests = [fold == k for k in np.unique(fold)]
    outcomes = np.empty(len(dataset))
    trees = learner.fit_many(dataset, [np.flatnonzero(~test) for test in tests])
    for tree, test in zip(trees, tests, strict=True):
        outcomes[test] = tree.outcomes_for(dataset.X[test])
    return outcomes


def weka_leaves(name: str, learner: str) -> Counter[Leaf]:
    """The leaves of a tree that Weka printed, but for the empty ones."""
    leaves, path = Counter[Leaf](), list[str]()
    for line in (DATASETS / "trees" / f"{name}.{learner}.txt").read_text().splitlines():
        found = re.fullmatch(r"((?:\| +)*)(.+?) (=|<=|>) (.+?)(?:: (.+?)( \([\d./]+\))?)?", line)
        if found:
            bars, column, sign, value, label, counts = found.groups()
            path[bars.count("|") :] = [_condition(column, sign, value)]
            if label not in (None, "null") and counts != " (0.0)":
                leaves[tuple(path), label] += 1
    return leaves


def our_leaves(tree: Tree) -> Counter[Leaf]:
    """The leaves of a tree with thresholds and a branch for each category, in Weka's terms."""
    paths: list[tuple[str, ...]] = [()]
    for split in filter(None, map(tree.split, range(tree.n_nodes))):
        column, path = tree.columns[split.column], paths[tree.parents[len(paths)]]
        tests = [(sign, edge) for edge in split.edges for sign in ("<=", ">")]
        tests += [("=", column.categories[key]) for (key,) in split.groups]  # type: ignore[misc]
        paths += [(*path, _condition(column.name, sign, value)) for sign, value in tests]
    labels = tree.label(tree.outcomes)
    return Counter((paths[node], labels[node]) for node in np.flatnonzero(tree.is_leaf))


def _condition(column: str, sign: str, value: str | float) -> str:
    return f"{column} {sign} {value if sign == '=' else round(float(value), 6)}"
