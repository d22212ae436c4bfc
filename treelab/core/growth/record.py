"""What the builder writes down at each level, and the trees made from it."""

from dataclasses import replace

import numpy as np

from treelab.core.branching import Branching
from treelab.core.growth.amounts import Contents
from treelab.core.growth.leaders import Choice, Leaders
from treelab.core.growth.level import Level
from treelab.core.splits import Splits
from treelab.core.tree import Tree
from treelab.core.working import LevelWorking, Working


class Record:
    def __init__(self, first: Level, trace: bool) -> None:
        self.roots, self.rules = first.roots, first.rules
        self.contents: list[Contents] = []
        self.root_of: list[np.ndarray] = []
        self.searched: list[np.ndarray] = [np.empty(0, np.int64)]  # numbered through all levels
        self.splits, self.scores = [Splits.of([None])], [np.array([np.nan])]  # a leaf comes first
        self.working: list[LevelWorking] | None = [] if trace else None
        self.n_nodes = 0

    def add(self, level: Level, leaders: Leaders | None, choice: Choice | None) -> None:
        self.contents.append(level.contents)
        self.root_of.append(level.root_of)
        if choice is not None:
            self.searched.append(level.open + self.n_nodes)
            self.splits.append(choice.splits)
            self.scores.append(choice.score)
        if self.working is not None:
            self.working.append(LevelWorking(level, leaders, choice))
        self.n_nodes += len(level.root_of)

    def trees(self) -> list[Tree]:
        """One tree for each root. Its nodes are those of the levels, in order."""
        dataset, rules = self.roots.dataset, self.rules
        contents = Contents(*map(np.concatenate, zip(*self.contents, strict=True)))
        splits, searched = Splits.join(self.splits), np.concatenate(self.searched)
        scores = np.where(splits.column >= 0, np.concatenate(self.scores), np.nan)
        split_of = np.zeros(self.n_nodes, np.int64)
        split_of[searched] = np.arange(1, len(searched) + 1)
        root_of, trees = np.concatenate(self.root_of), []
        for root, sample in enumerate(self.roots.samples):
            nodes = (root_of == root).nonzero()[0] if len(self.roots.samples) > 1 else slice(None)
            tree = Tree(
                columns=dataset.columns,
                target=dataset.target,
                splits=splits.take(split_of[nodes]),
                value=contents.value[nodes],
                weight=contents.weight[nodes],
                rows=contents.rows[nodes],
                variance=contents.variance[nodes],
                score=scores[split_of[nodes]],
                missing=rules.missing,
            )
            _place_edges(tree.splits, rules.branching, dataset.X, sample)
            if self.working is not None:
                working = Working(rules.criterion, tree, self.working)
                tree = replace(tree, working=working, origin=np.arange(tree.n_nodes))
            trees.append(tree)
        return trees


def _place_edges(splits: Splits, branching: Branching, X: np.ndarray, rows: np.ndarray) -> None:
    """Let the branching move the edges from halfway."""
    if branching.place_edges is None:
        return
    column_of = np.where(splits.branches < 0, splits.column.repeat(np.diff(splits.starts)), -1)
    for column in np.unique(column_of[column_of >= 0]):
        values, own = X[rows, column], column_of == column
        values = np.sort(values[~np.isnan(values)])
        splits.keys[own] = branching.bound(branching.place_edges)(splits.keys[own], values)
