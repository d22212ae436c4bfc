"""One level of the growing trees: its nodes, the rows in them, and how they divide."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from treelab.core.dataset import Dataset
from treelab.core.growth.amounts import (
    ROW_UNIT,
    Amounts,
    Contents,
    Instances,
    count_classes,
    sum_moments,
    weigh,
)
from treelab.core.growth.opening import Limits, open_nodes
from treelab.core.growth.partition import Moves, partition
from treelab.core.growth.sums import Nodes, in_floats
from treelab.core.jit import frozen
from treelab.core.rules import ROW_SLACK, TIE, Rules
from treelab.core.splits import Splits, starts_of


class Roots:
    """What stays fixed while some trees grow."""

    def __init__(self, dataset: Dataset, rules: Rules, samples: Sequence[np.ndarray]) -> None:
        self.dataset, self.samples = dataset, samples
        is_regression = dataset.task == "regression"
        # The last fields of `Nodes`.
        self.kinds = (
            int(rules.limits_leaves),
            rules.fractional,
            is_regression,
            bool(rules.criterion.is_impurity),
        )
        self.limits = Limits(
            max(rules.min_samples_split, 2 * rules.min_samples_leaf) - ROW_SLACK,
            -1 if rules.max_depth is None else rules.max_depth,
            is_regression,
            "absent_classes" in rules.criterion.declared,
            len(dataset.columns),
        )
        label_type = np.float64 if is_regression else np.int32
        self.X = frozen(dataset.X)
        self.y = frozen(np.ascontiguousarray(dataset.y, dtype=label_type))
        weights = np.empty(0) if dataset.weights is None else dataset.weights
        self.weights = frozen(np.ascontiguousarray(weights, dtype=np.float64))

    @cached_property
    def has_class(self) -> np.ndarray:
        """[root, class]"""
        n_classes = len(self.dataset.classes)
        return np.array([np.bincount(self.y[s], minlength=n_classes) > 0 for s in self.samples])

    @cached_property
    def n_classes(self) -> np.ndarray:
        if self.dataset.task == "regression":
            return np.ones(len(self.samples), np.int64)
        return self.has_class.sum(axis=1)

    @cached_property
    def weight(self) -> np.ndarray:
        weighted = len(self.weights)
        return np.array([self.weights[s].sum() if weighted else len(s) for s in self.samples])

    @cached_property
    def case_weight(self) -> np.ndarray:
        return np.array([self.dataset.case_weight(sample) for sample in self.samples])

    @cached_property
    def levels(self) -> np.ndarray:
        """[column, root] how many categories occur."""
        levels = np.zeros((len(self.dataset.columns), len(self.samples)), np.int64)
        for column in np.flatnonzero(self.dataset.categorical):
            codes = np.nan_to_num(self.X[:, column] + 1).astype(np.int64)
            levels[column] = [np.count_nonzero(np.bincount(codes[s])[1:]) for s in self.samples]
        return levels


class Level:
    """All nodes of one depth. Those still to be searched are `open`, and are numbered apart."""

    def __init__(
        self, roots: Roots, rules: Rules, instances: Instances, root_of: np.ndarray, depth: int
    ) -> None:
        self.roots, self.dataset, self.rules = roots, roots.dataset, rules
        self.instances, self.root_of, self.depth = instances, root_of, depth
        sums = self._sum_up()
        self.opened = open_nodes(instances.starts, self.contents, *sums, roots.limits, depth)
        self.open, self.scale = self.opened.open, self.opened.scale
        self.nodes = Nodes._make((*self.opened[:5], *self._leaf_limits(), *roots.kinds))

    @cached_property
    def root(self) -> np.ndarray:
        """Of each open node."""
        return self.root_of[self.open]

    @classmethod
    def first(cls, dataset: Dataset, rules: Rules, samples: Sequence[np.ndarray]) -> "Level":
        """A root for each sample of rows."""
        starts = starts_of(np.array([len(sample) for sample in samples]))
        instances = Instances(starts, np.concatenate(samples, dtype=np.int32), np.empty(0))
        return cls(
            Roots(dataset, rules, samples), rules, instances, np.arange(len(samples)), depth=0
        )

    def divide(self, splits: Splits) -> tuple["Level", Moves]:
        """The next level, given a split or a leaf for each open node."""
        roots = self.roots
        instances, moves = partition(
            roots.X, self.instances, self.amounts.weight, self.nodes, splits
        )
        root_of = self.root.repeat(splits.n_branches)
        return Level(roots, self.rules, instances, root_of, self.depth + 1), moves

    def batches(self) -> list[tuple[np.ndarray, int]]:
        """The open nodes, in groups whose tables share a width."""
        order = self.opened.by_width
        return [(order[start:end], width) for start, end, width in self.opened.batches.tolist()]

    def in_floats(
        self, sums: np.ndarray, node: np.ndarray, starts: np.ndarray | None = None
    ) -> np.ndarray:
        """Rows of sums as counts[class, row]. Rows starts[i]:starts[i + 1] belong to node[i]."""
        starts = np.arange(len(node) + 1) if starts is None else starts
        return in_floats(np.ascontiguousarray(sums), node, starts, self.nodes)

    def _leaf_limits(self) -> tuple[float, np.ndarray]:
        """`Nodes.min_rows` and `Nodes.min_share`."""
        rules, weight = self.rules, self.opened.weight
        if not rules.limits_leaves:
            return 0.0, weight  # never read
        least = rules.min_weight_fraction_leaf * (1 - TIE) * self.roots.weight[self.root]
        return (rules.min_samples_leaf - ROW_SLACK) / ROW_UNIT, least / weight

    def _sum_up(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Set `amounts` and `contents`; return each node's totals, their units and its width."""
        roots, instances = self.roots, self.instances
        n_nodes, size = len(self.root_of), len(instances.row)
        n_classes = len(self.dataset.classes)
        n_dense = self.rules.limits_leaves + (0 if n_classes else 3)
        weighted = len(roots.weights) or len(instances.share)
        self.amounts = amounts = Amounts(
            np.empty(size if n_classes else 0, np.uint16),
            np.empty(size if weighted else 0, np.int64),
            np.empty((size, n_dense), np.int64),
        )
        self.contents = contents = Contents(
            np.empty((n_nodes, n_classes or 1)),
            np.empty(n_nodes),
            np.subtract(instances.starts[1:], instances.starts[:-1], dtype=np.float64),
            np.zeros(n_nodes),
            np.empty(n_nodes, np.bool_),
        )
        totals = np.zeros((n_nodes, n_dense + n_classes), np.int64)
        unit = np.empty((n_nodes, n_dense + 1))
        unit.fill(1)
        if weighted or self.rules.limits_leaves:
            weight_unit = np.ones(n_nodes)
            weigh(instances, roots.weights, amounts, contents.rows, weight_unit)
            unit[:, -1] = weight_unit
        if not n_classes:
            sum_moments(instances, roots.y, amounts, contents, totals, unit)
            return totals, unit, np.full(n_nodes, n_dense)
        compact = roots.limits.may_pad
        listed = np.empty((0, 0), np.bool_) if compact else roots.has_class[self.root_of]
        widths = count_classes(instances, roots.y, amounts, listed, contents, totals, unit)
        return totals, unit, widths
