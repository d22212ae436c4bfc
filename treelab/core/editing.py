"""A tree as linked nodes, for changes of shape that go beyond cutting."""

from dataclasses import dataclass, field, replace

import numpy as np

from treelab.core.splits import Split, Splits
from treelab.core.tree import Tree


@dataclass(eq=False, repr=False)
class Node:
    number: int  # in the tree that it came from; a new leaf takes its parent's
    value: np.ndarray
    weight: float
    rows: float
    variance: float = 0.0
    split: Split | None = None
    children: list["Node"] = field(default_factory=list)


def to_nodes(tree: Tree) -> list[Node]:
    contents = zip(tree.value, tree.weight, tree.rows, tree.variance, strict=True)
    nodes = [Node(number, *each) for number, each in enumerate(contents)]
    for number in np.flatnonzero(~tree.is_leaf).tolist():
        nodes[number].split = tree.split(number)
        nodes[number].children = [nodes[child] for child in tree.children(number)]
    return nodes


def from_nodes(root: Node, like: Tree) -> Tree:
    """The tree under `root`, whose nodes came from `like`."""
    nodes = [root]
    for node in nodes:
        nodes += node.children
    numbers = np.array([node.number for node in nodes])
    splits = Splits.of([node.split for node in nodes])
    return replace(
        like,
        splits=splits,
        value=np.array([node.value for node in nodes]),
        weight=np.array([node.weight for node in nodes]),
        rows=np.array([node.rows for node in nodes]),
        variance=np.array([node.variance for node in nodes]),
        score=np.where(splits.column >= 0, like.score[numbers], np.nan),
        origin=None if like.origin is None else like.origin[numbers],
        rivals=like.rivals and like.rivals.take(np.where(splits.column >= 0, numbers, -1)),
    )
