"""Which nodes of a level are still to be searched, and in which batches."""

from typing import NamedTuple

import numpy as np

from treelab.core.growth.amounts import Contents
from treelab.core.jit import fixed_kernel

# Narrower nodes are padded into a wider batch when that adds fewer cells than a batch's overhead.
PADDING_CELLS = 6_000


class Limits(NamedTuple):
    min_rows: float  # to be split
    max_depth: int  # or -1
    regression: bool
    may_pad: bool  # whether the criterion ignores absent classes
    n_columns: int


class Opened(NamedTuple):
    start: np.ndarray  # the first fields of `Nodes`
    end: np.ndarray
    totals: np.ndarray
    unit: np.ndarray
    weight: np.ndarray
    open: np.ndarray  # each one's number among all the level's nodes
    scale: np.ndarray  # of its scores, for telling ties
    list_starts: np.ndarray  # of their instances, laid end to end
    list_start_of: np.ndarray  # the same for each of the level's nodes, or -1
    by_width: np.ndarray
    batches: np.ndarray  # [batch] start and end in `by_width`, and width


@fixed_kernel
def open_nodes(
    starts: np.ndarray,
    contents: Contents,
    totals: np.ndarray,
    unit: np.ndarray,
    widths: np.ndarray,
    limits: Limits,
    depth: int,
) -> Opened:
    list_start_of, n, size, widest = np.empty(len(widths), np.int64), 0, 0, 0
    for node in range(len(widths)):
        list_start_of[node] = -1
        may_split = contents.rows[node] >= limits.min_rows and depth != limits.max_depth
        if may_split and not contents.pure[node]:
            list_start_of[node], widest = size, max(widest, widths[node])
            n, size = n + 1, size + starts[node + 1] - starts[node]
    whole, real = np.empty((4, n), np.int64), np.empty((2, n))
    start, end, open_, by_width = whole[0], whole[1], whole[2], whole[3]
    own_totals, own_unit = np.empty((n, totals.shape[1]), np.int64), np.empty((n, unit.shape[1]))
    list_starts, candidates = np.empty(n + 1, np.int64), np.zeros(widest + 1, np.int64)
    i, list_starts[n] = 0, size
    for node in range(len(widths)):
        if list_start_of[node] >= 0:
            start[i], end[i], open_[i] = starts[node], starts[node + 1], node
            real[0, i], list_starts[i] = contents.weight[node], list_start_of[node]
            real[1, i] = contents.variance[node] if limits.regression else 1.0
            for k in range(widest):
                own_totals[i, k] = totals[node, k]
            for k in range(unit.shape[1]):
                own_unit[i, k] = unit[node, k]
            # A rough count: enough to tell a batch that is worth its overhead from one that is not.
            candidates[widths[node]] += min(end[i] - start[i], 12) * limits.n_columns
            i += 1
    batches, n_batches, i = np.empty((widest, 3), np.int64), 0, 0
    while i < n:
        width, narrowest, padding = widest, widest, 0
        while widest > 0:
            widest -= 1
            padding += (width - widest) * candidates[widest]
            if candidates[widest] and not (limits.may_pad and padding < PADDING_CELLS):
                break
            narrowest = widest
        batches[n_batches, 0], batches[n_batches, 2] = i, width
        for node in range(n):
            if narrowest <= widths[open_[node]] <= width:
                by_width[i], i = node, i + 1
        batches[n_batches, 1], n_batches = i, n_batches + 1
    return Opened(
        start,
        end,
        own_totals,
        own_unit,
        real[0],
        open_,
        real[1],
        list_starts,
        list_start_of,
        by_width,
        batches[:n_batches],
    )
