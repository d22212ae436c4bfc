"""Count tables for two-way candidates."""

from typing import NamedTuple

import numpy as np

from treelab.core.growth.sums import Nodes, Sums, unit_of
from treelab.core.jit import at, helper, kernel
from treelab.core.splits import NO_BRANCH

INADMISSIBLE = -1


class CutPlan(NamedTuple):
    """A `Cuts` or `Singles` proposal, with an empty array for each default."""

    allowed: np.ndarray = np.empty(0, np.bool_)
    order: np.ndarray = np.empty(0, np.int64)
    rank: np.ndarray = np.empty(0, np.int64)
    singles: bool = False


class CutTables(NamedTuple):
    """Candidates in the order of segment, then side for missing values, then cut."""

    counts: np.ndarray  # [class, branch, candidate]
    segment: np.ndarray
    rank: np.ndarray  # the lowest wins a tie; INADMISSIBLE if a leaf would be too small
    entry: np.ndarray  # the cut lies after this place
    missing_branch: np.ndarray


@helper
def holds_any(sums: np.ndarray, i: int) -> bool:
    held = 0
    for k in range(sums.shape[1]):
        held |= sums[at(i), k]
    return held != 0


@helper
def weight_in(sums: np.ndarray, i: int, nodes: Nodes) -> int:
    """The weight in a row of sums."""
    is_regression = sums.shape[1] < nodes.unit.shape[1]  # it has no class places
    weight = 0
    for k in range(nodes.first, nodes.first + 1 if is_regression else sums.shape[1]):
        weight += sums[i, k]
    return weight


@helper
def is_large(nodes: Nodes, node: int, rows: int, share: float, shared_rows: int) -> bool:
    """Whether a branch meets the limits on leaves, given its share of the table's weight."""
    return rows + share * shared_rows >= nodes.min_rows and share >= nodes.min_share[at(node)]


@kernel
def _list_cuts(sums: Sums, plan: CutPlan, fractional: bool) -> np.ndarray:
    """How many sides missing values can take in each segment, and last, how many candidates."""
    starts, allowed = sums.starts, plan.allowed
    sides = np.zeros(len(starts), np.int64)
    for segment in range(len(starts) - 1):
        start, end = starts[segment], starts[segment + 1]
        sides[segment] = 1 + (not fractional and holds_any(sums.missing, segment))
        n_cuts = end - 1 + plan.singles - start
        if len(allowed):
            for e in range(start, end - 1 + plan.singles):
                n_cuts -= not allowed[e]
        sides[-1] += n_cuts * sides[segment] + (sides[segment] == 2)
    return sides


@kernel
def cut_tables(sums: Sums, nodes: Nodes, plan: CutPlan, is_whole: bool) -> CutTables:
    """The tables of a plan's cuts. In whole segments, missing against the rest is the last."""
    starts, counts, missing, mark = sums.starts, sums.counts, sums.missing, sums.mark
    allowed, order, given_rank, singles = plan
    width, first = counts.shape[1], nodes.first
    sides = _list_cuts(sums, plan, nodes.fractional)
    size = sides[-1]
    for segment in range(len(starts) - 1):
        size -= sides[segment] == 2 and not is_whole
    tables = np.empty((width - first, 2, size))
    segment_of, rank = np.empty(size, np.int64), np.empty(size, np.int64)
    entry_of, missing_branch = np.empty(size, np.int64), np.empty(size, np.int64)
    lower, total = np.zeros((1, width), np.int64), np.zeros((1, width), np.int64)
    unit = np.empty(width)
    n, node, known, shared_rows = 0, -1, 0, 0
    for segment in range(len(starts) - 1):
        start, end = starts[segment], starts[segment + 1]
        if node != sums.node[segment] or nodes.fractional:
            node = sums.node[segment]
            for k in range(width):
                total[0, k] = nodes.totals[node, k] - (missing[segment, k] * nodes.fractional)
                unit[k] = unit_of(nodes.unit, node, k)
            known, shared_rows = weight_in(total, 0, nodes), missing[segment, 0] * nodes.fractional
        for side in range(sides[segment]):
            branch = side if sides[segment] == 2 else NO_BRANCH
            for k in range(width):
                lower[0, k] = sums.below[segment, k] + missing[segment, k] * (branch == 0)
            for e in range(start, end - 1 + (singles or (branch == 1 and is_whole))):
                source = at(order[at(e)] if len(order) else e)
                for k in range(width):
                    lower[0, k] = counts[source, k] + (0 if singles else lower[0, k])
                if len(allowed) and not allowed[at(e)] and (singles or e < end - 1):
                    continue
                for k in range(width - first):
                    place = at(k + first)
                    tables[k, 0, at(n)] = lower[0, place] * unit[place]
                    tables[k, 1, at(n)] = (total[0, place] - lower[0, place]) * unit[place]
                rank[at(n)] = 2 * (given_rank[at(e)] if len(given_rank) else mark[at(e)]) + side
                if first:
                    share, rows = weight_in(lower, 0, nodes) / known, lower[0, 0]
                    if not (
                        is_large(nodes, node, rows, share, shared_rows)
                        and is_large(nodes, node, total[0, 0] - rows, 1 - share, shared_rows)
                    ):
                        rank[at(n)] = INADMISSIBLE
                segment_of[at(n)], entry_of[at(n)], missing_branch[at(n)] = segment, e, branch
                n += 1
    return CutTables(tables, segment_of, rank, entry_of, missing_branch)


@kernel
def cut_branches(sums: Sums, plan: CutPlan, cuts: CutTables, chosen: np.ndarray) -> np.ndarray:
    """Each entry's branch, in the segments of the chosen candidates."""
    branches = np.empty(len(sums.mark), np.int64)
    for candidate in chosen:
        segment, cut = cuts.segment[candidate], cuts.entry[candidate]
        for e in range(sums.starts[segment], sums.starts[segment + 1]):
            branches[plan.order[e] if len(plan.order) else e] = (
                e != cut if plan.singles else e > cut
            )
    return branches
