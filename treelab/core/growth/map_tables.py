"""Count tables for candidates that map each value to a branch."""

from typing import NamedTuple

import numpy as np

from treelab.core.branching import Maps
from treelab.core.growth.cut_tables import INADMISSIBLE, holds_any, is_large, weight_in
from treelab.core.growth.sums import Nodes, Sums, unit_of
from treelab.core.jit import at, kernel


class MapTables(NamedTuple):
    """Tables of any branch count, side by side. A map that divides nothing is inadmissible."""

    counts: np.ndarray  # [class, branch of any candidate]
    starts: np.ndarray  # candidate k has branches starts[k]:starts[k + 1]
    segment: np.ndarray
    rank: np.ndarray

    def by_branch_count(self, chosen: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """The chosen candidates in groups, each with its table[branch, class, candidate]."""
        sizes = self.starts[chosen + 1] - self.starts[chosen]
        groups = []
        for size in np.unique(sizes):
            group = chosen[sizes == size]
            branches = self.starts[group] + np.arange(size)[:, None]
            groups.append((group, self.counts.take(branches, axis=1).swapaxes(0, 1)))
        return groups


@kernel
def map_tables(sums: Sums, nodes: Nodes, maps: Maps, first_map: int, room: int) -> MapTables:
    """The tables of the maps from `first_map` on, until they have about `room` branches."""
    starts, counts, missing, branches = sums.starts, sums.counts, sums.missing, maps.branches
    width, first = counts.shape[1], nodes.first
    n_maps = n_branches = widest = 0
    tops = np.zeros(min(room, len(maps.segment) - first_map), np.int64)
    while n_maps < len(tops) and n_branches < room:
        segment, offset, top = maps.segment[first_map + n_maps], maps.offset[first_map + n_maps], 0
        for e in range(starts[segment + 1] - starts[segment]):
            top = max(top, branches[at(offset + e)] + 1)
        tops[n_maps] = top
        widest = max(widest, top + 1)
        n_branches += top + 1
        n_maps += 1
    tables = np.empty((width - first, n_branches))
    table_starts, rank = np.zeros(n_maps + 1, np.int64), np.zeros(n_maps, np.int64)
    bins = np.zeros((widest, width), np.int64)  # all zero between maps
    n = 0
    for m in range(n_maps):
        segment, offset, top = maps.segment[first_map + m], maps.offset[first_map + m], tops[m]
        node, start = sums.node[segment], starts[segment]
        for e in range(starts[segment + 1] - start):
            into = at(branches[at(offset + e)])
            for k in range(width):
                bins[into, k] += counts[at(start + e), k]
        if not nodes.fractional:
            for k in range(width):
                bins[top, k] = missing[segment, k]
        known, shared_rows = 0, missing[segment, 0] * nodes.fractional
        for branch in range(top + 1 if first else 0):
            known += weight_in(bins, branch, nodes)
        rank[m] = first_map + m
        for branch in range(top + 1):
            if not holds_any(bins, branch):
                continue
            if first:
                share = weight_in(bins, branch, nodes) / known
                if not is_large(nodes, node, bins[branch, 0], share, shared_rows):
                    rank[m] = INADMISSIBLE
                bins[branch, 0] = 0
            for k in range(first, width):
                tables[at(k - first), at(n)] = bins[branch, at(k)] * unit_of(nodes.unit, node, k)
                bins[branch, at(k)] = 0
            n += 1
        table_starts[m + 1] = n
        if n - table_starts[m] < 2:
            rank[m] = INADMISSIBLE
    return MapTables(
        tables[:, :n], table_starts, maps.segment[first_map : first_map + n_maps], rank
    )
