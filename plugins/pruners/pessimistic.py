"""C4.5's error-based pruning, with subtree raising (Quinlan 1993), as in Weka's J48."""

from dataclasses import replace
from numbers import Real
from statistics import NormalDist

import numpy as np

from treelab import Node, Training, Tree, TreelabError, from_nodes, kernel, to_nodes
from treelab.plugins.pruners.raising import (
    MARGIN,
    PRICE,
    PRUNE,
    Bound,
    Cases,
    Shape,
    Tallies,
    extra_errors,
    walk,
)

COLLAPSE_SLACK = 1e-3


def pessimistic(
    tree: Tree, training: Training, confidence: float = 0.25, subtree_raising: bool = True
) -> Tree:
    """Cut or raise subtrees by an upper bound on their errors; less confidence cuts more."""
    if not isinstance(confidence, Real) or not 0 < confidence <= 0.5:
        raise TreelabError(
            f"The pruning's confidence must be above 0 and at most 0.5, not {confidence!r}."
        )
    dataset, rows = training.dataset, training.rows
    case = dataset.case_weight(rows)
    errors = (tree.weight - tree.value.max(axis=1)) / case
    bound = Bound(float(confidence), NormalDist().inv_cdf(1 - confidence))
    is_cut = _no_better_than_a_leaf(errors, COLLAPSE_SLACK, tree.parents, tree.is_leaf)
    if not subtree_raising:  # the tree's own counts are then enough
        estimates = _estimated(tree.weight / case, errors, bound)
        return tree.cut(_no_better_than_a_leaf(estimates, MARGIN, tree.parents, is_cut))
    source = np.where(is_cut, -1, np.arange(tree.n_nodes))
    rules = training.rules
    shape = Shape(
        tree.splits, tree.first_child, source, rules.fractional, not rules.branching.two_way
    )
    weights = dataset.weights_of(rows) / case
    X = dataset.X.view()
    X.flags.writeable = False
    cases = Cases(X, dataset.y.astype(np.int32), weights, rows.astype(np.int64), np.ones(len(rows)))

    counted = Tallies.empty(tree.n_nodes, len(tree.classes))
    _, n_raised = walk(shape, cases, bound, counted, PRUNE)
    if not n_raised:
        return tree.rewired(source)
    return _recounted(tree, shape, cases, bound, case)


def _recounted(tree: Tree, shape: Shape, cases: Cases, bound: Bound, case: float) -> Tree:
    """Raised subtrees hold more rows than they grew on, and perhaps new categories."""
    pruned = tree.rewired(shape.source)
    source = np.where(pruned.is_leaf, -1, np.arange(pruned.n_nodes))
    shape = shape._replace(splits=pruned.splits, first_child=pruned.first_child, source=source)
    size, needed = 0, pruned.n_nodes
    while size < needed:
        size = needed
        counted = Tallies.empty(size, len(tree.classes))
        needed, _ = walk(shape, cases, bound, counted, PRICE)
    value, rows, old = counted.value * case, counted.rows, slice(pruned.n_nodes)
    pruned = replace(pruned, value=value[old], weight=value[old].sum(axis=1), rows=rows[old])
    if size == pruned.n_nodes:
        return pruned
    nodes = to_nodes(pruned)
    for new in range(pruned.n_nodes, size):
        parent = nodes[counted.parent[new]]
        leaf = Node(parent.number, value[new], value[new].sum(), rows[new])
        _add_branch(parent, int(counted.category[new]), leaf)
    return from_nodes(nodes[0], pruned)


def _add_branch(node: Node, category: int, leaf: Node) -> None:
    split = node.split
    assert split is not None
    place = sum(bool(group) and group[0] < category for group in split.groups)
    missing = split.missing_branch
    node.children.insert(place, leaf)
    node.split = split._replace(
        n_branches=split.n_branches + 1,
        missing_branch=None if missing is None else missing + (missing >= place),
        groups=(*split.groups[:place], (category,), *split.groups[place:]),
    )


@kernel
def _estimated(cases: np.ndarray, errors: np.ndarray, bound: Bound) -> np.ndarray:
    estimates = np.empty(len(cases))
    for node in range(len(cases)):
        estimates[node] = errors[node] + extra_errors(cases[node], errors[node], bound)
    return estimates


@kernel
def _no_better_than_a_leaf(
    cost: np.ndarray, margin: float, parents: np.ndarray, is_leaf: np.ndarray
) -> np.ndarray:
    """From the leaves up, the nodes whose subtrees save no more than `margin`."""
    below, is_cut = np.zeros(len(cost)), np.zeros(len(cost), np.bool_)
    for node in range(len(cost) - 1, -1, -1):
        is_cut[node] = is_leaf[node] or cost[node] <= below[node] + margin
        if node:
            below[parents[node]] += cost[node] if is_cut[node] else below[node]
    return is_cut
