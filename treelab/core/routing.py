"""Sending rows down a fitted tree."""

from typing import NamedTuple

import numpy as np

from treelab.core.jit import at, kernel
from treelab.core.splits import NO_BRANCH, Splits, branch_of

# All that a step through a plain threshold needs, in one cache line.
STEP = np.dtype([("edge", np.float64), ("column", np.int32), ("first_child", np.int32)])
BLOCK = 128


class Arrivals(NamedTuple):
    """Where rows, or shares of them, end. A row's arrivals are neighbours."""

    row: np.ndarray
    node: np.ndarray
    share: np.ndarray


def pack_steps(splits: Splits, first_child: np.ndarray) -> np.ndarray:
    """A step for each node: its edge is NaN unless it is a threshold, and a leaf has no child."""
    steps = np.zeros(len(splits.column), STEP)
    firsts = splits.starts[:-1]
    is_threshold = (np.diff(splits.starts) == 1) & (np.append(splits.branches, 0)[firsts] < 0)
    steps["edge"] = np.where(is_threshold, np.append(splits.keys, 0)[firsts], np.nan)
    steps["column"] = np.maximum(splits.column, 0)
    steps["first_child"] = first_child * (splits.column >= 0)
    return steps


@kernel
def descend(X: np.ndarray, steps: np.ndarray, splits: Splits) -> np.ndarray:
    """The node at which each row stops: a leaf, or a split with no branch for it.

    A block of rows advances in turns, so that the processor overlaps their memory reads.
    """
    _, _, missing_branch, starts, keys, branches = splits
    ends = np.zeros(len(X), np.int64)
    moving = np.empty(BLOCK, np.int64)
    for block in range(0, len(X) if len(steps) > 1 else 0, BLOCK):
        n_moving = min(BLOCK, len(X) - block)
        for i in range(n_moving):
            moving[i] = block + i
        while n_moving:
            n_left = 0
            for i in range(n_moving):
                row = moving[i]
                node = at(ends[at(row)])
                step = steps[node]
                x = X[at(row), at(step.column)]
                branch = int(x > step.edge)
                if x != x or step.edge != step.edge:
                    start, end = starts[node], starts[node + at(1)]
                    branch = branch_of(x, keys, branches, start, end, missing_branch[node])
                    if branch == NO_BRANCH:
                        continue
                child = step.first_child + branch
                ends[at(row)], moving[at(n_left)] = child, row
                n_left += steps[at(child)].first_child != 0
            n_moving = n_left
    return ends


@kernel
def spread(
    X: np.ndarray, ends: np.ndarray, splits: Splits, first_child: np.ndarray, weight: np.ndarray
) -> Arrivals:
    """Carry on from `ends`, sharing a row out by training weight wherever its value is missing."""
    column, n_branches, missing_branch, starts, keys, branches = splits
    pending, shares = np.empty(len(column), np.int64), np.empty(len(column))
    row_of, node_of, share_of = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    for is_writing in range(2):  # first count, then write
        n = 0
        for row in range(len(ends)):
            pending[0], shares[0], n_pending = ends[row], 1.0, 1
            while n_pending:
                n_pending -= 1
                node, share = pending[n_pending], shares[n_pending]
                if column[node] >= 0:
                    x, first = X[row, column[node]], first_child[node]
                    start, end = starts[node], starts[node + 1]
                    branch = branch_of(x, keys, branches, start, end, missing_branch[node])
                    if branch != NO_BRANCH:
                        pending[n_pending] = first + branch
                        n_pending += 1
                        continue
                    if x != x:
                        for child in range(first, first + n_branches[node]):
                            pending[n_pending] = child
                            shares[n_pending] = share * (weight[child] / weight[node])
                            n_pending += 1
                        continue
                if is_writing:
                    row_of[n], node_of[n], share_of[n] = row, node, share
                n += 1
        if not is_writing:
            row_of, node_of, share_of = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(n)
    return Arrivals(row_of, node_of, share_of)
