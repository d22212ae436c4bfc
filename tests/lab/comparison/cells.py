"""Cells for tests: made from given scores, or grown for real."""

import json
from collections import Counter

import numpy as np

from treelab import Learner
from treelab.lab.cell import Cell

# Table 6 of Demšar (2006), Statistical Comparisons of Classifiers over Multiple Data Sets.
# The paper prints a tie on voting that it ranks apart, hence the fourth decimal.
DEMSAR_LEARNERS = ["C4.5", "C4.5+m", "C4.5+cf", "C4.5+m+cf"]
DEMSAR = np.array(
    [
        [0.763, 0.768, 0.771, 0.798],
        [0.599, 0.591, 0.590, 0.569],
        [0.954, 0.971, 0.968, 0.967],
        [0.628, 0.661, 0.654, 0.657],
        [0.882, 0.888, 0.886, 0.898],
        [0.936, 0.931, 0.916, 0.931],
        [0.661, 0.668, 0.609, 0.685],
        [0.583, 0.583, 0.563, 0.625],
        [0.775, 0.838, 0.866, 0.875],
        [1.000, 1.000, 1.000, 1.000],
        [0.940, 0.962, 0.965, 0.962],
        [0.619, 0.666, 0.614, 0.669],
        [0.972, 0.981, 0.9751, 0.975],
        [0.957, 0.978, 0.946, 0.970],
    ]
)


def cell(data, learner, scores, metric="accuracy", rows=1000, leaves=5, **fields):
    scores = np.atleast_1d(scores).tolist()
    n, test = len(scores), rows // 10
    usual = {
        "task": "regression" if metric == "rmse" else "classification",
        "folds_id": data,
        "folds": {metric: scores, "train_rows": [rows - test] * n, "test_rows": [test] * n},
        "metrics": {metric: float(np.mean(scores)), "leaves": leaves},
    }
    return Cell(data, learner, **usual | fields)


def table(scores, learners="abcdefgh", **how):
    """A cell for each of scores[set, learner]."""
    return [
        cell(f"set{i}", learner, score, **how)
        for i, row in enumerate(scores)
        for learner, score in zip(learners, row, strict=False)
    ]


def grown(folder, dataset, data, learner, scores=(0.7, 0.8), **choices):
    """A cell with a real tree on disk, and that tree's confusion on its own rows."""
    tree = Learner(**choices).fit(dataset)
    path = folder / str(len(list(folder.iterdir()))) / "tree.json"
    path.parent.mkdir()
    tree.save(path)
    predicted = tree.label(tree.outcomes_for(dataset.X)).astype(object)
    confusion = {name: Counter(predicted[dataset.y == k]) for k, name in enumerate(dataset.classes)}
    path.with_name("confusion.json").write_text(json.dumps(confusion))
    return cell(data, learner, scores, leaves=tree.n_leaves, tree_path=path)
