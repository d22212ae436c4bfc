"""Sending the instances of each split node to its children."""

from typing import NamedTuple

import numpy as np

from treelab.core.growth.amounts import Instances
from treelab.core.growth.sums import Nodes
from treelab.core.jit import at, fixed_kernel, helper
from treelab.core.splits import NO_BRANCH, Splits, branch_of


class Moves(NamedTuple):
    """Where the instances of the open nodes went."""

    first_child: np.ndarray  # open node i has children first_child[i]:first_child[i + 1]
    branch: np.ndarray  # [instance] NO_BRANCH if it went down every branch
    target: np.ndarray  # [instance] its new number; if in every branch, its rank among such
    spread: np.ndarray  # [open node] how many went down every branch; they end each child


@fixed_kernel
def partition(
    X: np.ndarray, parents: Instances, amount: np.ndarray, nodes: Nodes, splits: Splits
) -> tuple[Instances, Moves]:
    """`amount` is each instance's weight, or empty if all weigh alike."""
    n_nodes, n_instances, top_key = len(nodes.start), len(parents.row), 0.0
    first_child, spread = np.zeros(n_nodes + 1, np.int64), np.zeros(n_nodes, np.int64)
    for node in range(n_nodes):
        first_child[node + 1] = first_child[node] + splits.n_branches[node]
    for key in range(len(splits.keys)):
        top_key = max(top_key, splits.keys[key] * (splits.branches[key] >= 0))
    branch, target = np.empty(n_instances, np.int32), np.empty(n_instances, np.int32)
    moves, starts = (
        Moves(first_child, branch, target, spread),
        np.zeros(first_child[-1] + 1, np.int64),
    )
    by_category, n_spread = np.empty(int(top_key) + 2, np.int32), 0
    for node in range(n_nodes):
        if splits.column[node] >= 0:
            _route(
                X,
                parents.row,
                nodes.start[node],
                nodes.end[node],
                splits,
                node,
                by_category,
                branch,
            )
            _size_children(nodes, node, moves, starts)
            n_spread += spread[node]
    n_shares = starts[-1] if len(parents.share) or n_spread else 0
    children = Instances(starts, np.empty(starts[-1], np.int32), np.empty(n_shares))
    room = np.empty(len(starts), np.int64)
    for node in range(n_nodes):
        if splits.column[node] >= 0:
            _move(parents, nodes, node, moves, children, room)
        if spread[node]:
            _share_out(parents, amount, nodes, node, moves, children, room)
    return children, moves


@helper
def _route(
    X: np.ndarray,
    row: np.ndarray,
    start: int,
    end: int,
    splits: Splits,
    node: int,
    by_category: np.ndarray,
    branch: np.ndarray,
) -> None:
    """Fill in `branch_of` each instance. The two common kinds of split need no search."""
    column, missing_branch = at(splits.column[node]), splits.missing_branch[node]
    low, high = splits.starts[node], splits.starts[node + 1]
    if high > low and splits.branches[low] != NO_BRANCH:  # every category here has a key
        by_category[0] = missing_branch
        for key in range(low, high):
            by_category[int(splits.keys[key]) + 1] = splits.branches[key]
        for i in range(start, end):
            x = X[at(row[at(i)]), column]
            branch[at(i)] = by_category[at(int(x if x >= 0 else -1.0) + 1)]
    elif high == low + 1:
        edge = splits.keys[low]
        for i in range(start, end):
            x = X[at(row[at(i)]), column]
            branch[at(i)] = (x > edge) + (x != x) * missing_branch
    else:
        for i in range(start, end):
            x = X[at(row[at(i)]), column]
            branch[at(i)] = branch_of(x, splits.keys, splits.branches, low, high, missing_branch)


@helper
def _size_children(nodes: Nodes, node: int, moves: Moves, starts: np.ndarray) -> None:
    """Count the node's `spread`, and set where its children start."""
    first, last, branch = moves.first_child[node], moves.first_child[node + 1], moves.branch
    start, end, n_upper, n_spread = nodes.start[node], nodes.end[node], 0, 0
    for i in range(start, end):
        n_upper += branch[at(i)] == 1
        n_spread += branch[at(i)] == NO_BRANCH
    if last - first == 2:
        starts[first + 1], starts[first + 2] = end - start - n_upper - n_spread, n_upper
    else:
        for i in range(start, end):
            starts[at(first + branch[at(i)] + 1)] += branch[at(i)] != NO_BRANCH
    moves.spread[node] = n_spread
    for child in range(first, last):
        starts[child + 1] += starts[child] + n_spread


@helper
def _move(
    parents: Instances,
    nodes: Nodes,
    node: int,
    moves: Moves,
    children: Instances,
    cursor: np.ndarray,
) -> None:
    """Fill in the node's `target`s, and move the instances that take one branch."""
    first_child, branch, target, spread = moves
    first, last, start, end = (
        first_child[node],
        first_child[node + 1],
        nodes.start[node],
        nodes.end[node],
    )
    if last - first == 2 and not spread[node]:
        lower, upper = children.starts[first], children.starts[first + 1]
        for i in range(start, end):
            side = branch[at(i)]
            target[at(i)] = place = lower + (upper - lower & -side)
            children.row[at(place)] = parents.row[at(i)]
            lower, upper = lower + 1 - side, upper + side
    else:
        n_spread = 0
        for child in range(first, last):
            cursor[child] = children.starts[child]
        for i in range(start, end):
            if branch[at(i)] == NO_BRANCH:
                target[at(i)], n_spread = n_spread, n_spread + 1
            else:
                target[at(i)] = place = cursor[at(first + branch[at(i)])]
                children.row[at(place)], cursor[at(first + branch[at(i)])] = (
                    parents.row[at(i)],
                    place + 1,
                )
    for i in range(start, end if len(children.share) else start):
        if branch[at(i)] != NO_BRANCH:
            children.share[at(target[at(i)])] = parents.share[at(i)] if len(parents.share) else 1.0


@helper
def _share_out(
    parents: Instances,
    amount: np.ndarray,
    nodes: Nodes,
    node: int,
    moves: Moves,
    children: Instances,
    known: np.ndarray,
) -> None:
    """Copy each instance with a missing value to every child, as the known weight divides."""
    first_child, branch, target, spread = moves
    first, last, all_known = first_child[node], first_child[node + 1], 0
    for child in range(first, last):
        known[child] = 0
    for i in range(nodes.start[node], nodes.end[node]):
        if branch[i] != NO_BRANCH:
            known[first + branch[i]] += amount[i] if len(amount) else 1
            all_known += amount[i] if len(amount) else 1
    for i in range(nodes.start[node], nodes.end[node]):
        if branch[i] == NO_BRANCH:
            share = parents.share[i] if len(parents.share) else 1.0
            for child in range(first, last):
                copy = children.starts[child + 1] - spread[node] + target[i]
                children.row[copy] = parents.row[i]
                children.share[copy] = known[child] / all_known * share
