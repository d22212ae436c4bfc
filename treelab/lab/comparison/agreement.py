"""Which trees of one data set are identical, and where the others first part."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from treelab.core.errors import TreelabError
from treelab.core.tree import Tree
from treelab.core.tree_file import load_tree
from treelab.lab.cell import Cell


class Fork(NamedTuple):
    """Groups of learners whose trees match before `node`, breadth first, and differ at it."""

    node: int
    sides: list[list[str]]


class Agreement(NamedTuple):
    trees: Mapping[str, Tree]  # by learner
    alike: list[list[str]]  # the learners, grouped by identical trees
    forks: list[Fork]  # two learners are on different sides of one fork at most


def read_trees(cells: Iterable[Cell]) -> dict[str, Tree]:
    """Each learner's tree. One that cannot be read is left out: its scores still count."""
    trees = {}
    for cell in cells:
        if cell.status == "done" and cell.tree_path:
            with suppress(OSError, TreelabError):
                trees[cell.learner] = load_tree(cell.tree_path)
    return trees


def agreement(trees: Mapping[str, Tree]) -> Agreement:
    """Walk all the trees in step, dividing the group wherever its members differ."""
    walks = {learner: _decisions(tree) for learner, tree in trees.items()}
    alike, forks = [], []
    groups = [(list(trees), 0)] if trees else []
    while groups:
        group, start = groups.pop()
        steps = zip(*(walks[learner] for learner in group), strict=False) if group[1:] else ()
        for node, decisions in enumerate(steps, start):
            if len(set(decisions)) > 1:
                sides = defaultdict(list)
                for learner, decision in zip(group, decisions, strict=True):
                    sides[decision].append(learner)
                forks.append(Fork(node, list(sides.values())))
                groups += [(side, node + 1) for side in reversed(sides.values())]
                break
        else:
            alike.append(group)
    return Agreement(trees, alike, sorted(forks))


def _decisions(tree: Tree) -> Iterator[Hashable]:
    """Each node's test, or at a leaf its prediction."""
    splits = tree.splits
    keys = np.column_stack([splits.keys, splits.branches])
    for node, column in enumerate(splits.column.tolist()):
        if column < 0:
            yield f"{tree.outcomes[node]:.12g}"
        else:
            own = keys[splits.starts[node] : splits.starts[node + 1]]
            yield tree.columns[column].name, splits.missing_branch[node], own.tobytes()
