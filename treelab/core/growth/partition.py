"""Sending the instances of each split node to its children."""

from typing import NamedTuple

import numpy as np

from treelab.core.growth.amounts import Amounts, Instances
from treelab.core.growth.sums import Nodes
from treelab.core.jit import at, kernel
from treelab.core.splits import NO_BRANCH, Splits, branch_of


class Moves(NamedTuple):
    """Where the instances of the open nodes went."""

    first_child: np.ndarray  # open node i has children first_child[i]:first_child[i + 1]
    branch: np.ndarray  # [instance] NO_BRANCH if it went down every branch
    target: np.ndarray  # [instance] its new number; if in every branch, its rank among such
    spread: np.ndarray  # [open node] how many went down every branch; they end each child


def partition(
    X: np.ndarray, instances: Instances, amounts: Amounts, nodes: Nodes, splits: Splits
) -> tuple[Instances, Moves]:
    starts, moves = _route(X, instances.row, nodes, splits)
    has_shares = len(instances.share) or (nodes.fractional and moves.spread.any())
    size = starts[-1]
    children = Instances(starts, np.empty(size, np.int32), np.ones(size if has_shares else 0))
    _move(instances, amounts.weight, nodes, moves, children)
    return children, moves


@kernel
def _route(
    X: np.ndarray, row: np.ndarray, nodes: Nodes, splits: Splits
) -> tuple[np.ndarray, Moves]:
    """Find each instance's branch, and where each child starts."""
    n_nodes, keys, branches = len(nodes.start), splits.keys, splits.branches
    first_child, spread = np.zeros(n_nodes + 1, np.int64), np.zeros(n_nodes, np.int64)
    for node in range(n_nodes):
        first_child[node + 1] = first_child[node] + splits.n_branches[node]
    branch, target = np.empty(len(row), np.int32), np.empty(len(row), np.int32)
    starts = np.zeros(first_child[-1] + 1, np.int64)
    for node in range(n_nodes):
        column, start, end = splits.column[node], nodes.start[node], nodes.end[node]
        if column < 0:
            continue
        low, high = splits.starts[node], splits.starts[node + 1]
        missing_branch, first = splits.missing_branch[node], first_child[node]
        for i in range(start, end):
            x = X[at(row[at(i)]), at(column)]
            branch[at(i)] = branch_of(x, keys, branches, low, high, missing_branch)
        for i in range(start, end):  # starts[child + 1] counts the child's instances so far
            if branch[at(i)] == NO_BRANCH:
                target[at(i)] = spread[node]
                spread[node] += 1
            else:
                after = at(first + branch[at(i)] + 1)
                target[at(i)] = starts[after]
                starts[after] += 1
        for child in range(first, first_child[node + 1]):
            starts[child + 1] += starts[child] + spread[node]
    return starts, Moves(first_child, branch, target, spread)


@kernel
def _move(
    parents: Instances, amount: np.ndarray, nodes: Nodes, moves: Moves, children: Instances
) -> None:
    """Fill in `children`. A missing value's row is shared out as the known weight is."""
    first_child, branch, target, spread = moves
    _, old_row, old_share = parents
    starts, row, share = children
    known = np.zeros(len(starts), np.int64)
    for node in range(len(spread)):
        first, last = first_child[node], first_child[node + 1]
        start, end = nodes.start[node], nodes.end[node]
        if first == last:
            continue
        for i in range(start, end):
            if branch[at(i)] != NO_BRANCH:
                target[at(i)] += starts[at(first + branch[at(i)])]
                row[at(target[at(i)])] = old_row[at(i)]
                if len(old_share):
                    share[at(target[at(i)])] = old_share[at(i)]
        if not spread[node]:
            continue
        all_known = 0
        for i in range(start, end):
            if branch[i] != NO_BRANCH:
                known[first + branch[i]] += amount[i] if len(amount) else 1
                all_known += amount[i] if len(amount) else 1
        for i in range(start, end):
            if branch[i] == NO_BRANCH:
                for child in range(first, last):
                    copy = starts[child + 1] - spread[node] + target[i]
                    row[copy] = old_row[i]
                    share[copy] = known[child] / all_known * (old_share[i] if len(old_share) else 1)
