"""The tree's JSON file."""

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path

import numpy as np

from treelab.core.dataset import Column
from treelab.core.splits import Split, Splits
from treelab.core.tree import Tree

FORMAT, VERSION = "treelab-tree", 1


def save_tree(tree: Tree, path: str | PathLike[str]) -> None:
    splits = map(tree.split, range(tree.n_nodes))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "learner": tree.learner,
        "missing": tree.missing,
        "columns": [asdict(column) for column in tree.columns],
        "target": asdict(tree.target),
        "splits": [split and split._asdict() for split in splits],
        "score": [None if np.isnan(score) else score for score in tree.score.tolist()],
        **{name: getattr(tree, name).tolist() for name in ("value", "weight", "rows", "variance")},
    }
    Path(path).write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")


def load_tree(path: str | PathLike[str]) -> Tree:
    document = json.loads(Path(path).read_bytes())
    *columns, target = (
        Column(each["name"], each["kind"], tuple(each["categories"]))
        for each in [*document["columns"], document["target"]]
    )
    splits = Splits.of([split and Split(**split) for split in document["splits"]])
    names = "value", "weight", "rows", "variance", "score"
    arrays = {name: np.array(document[name], dtype=np.float64) for name in names}
    return Tree(tuple(columns), target, splits, missing=document["missing"], **arrays)
