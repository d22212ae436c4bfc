"""Tallies of columns with few values, counted straight from their codes."""

from collections.abc import Iterator

import numpy as np

from treelab.core.growth import sums as chunks
from treelab.core.growth.amounts import Amounts
from treelab.core.growth.level import Level
from treelab.core.growth.ranking import FewValues
from treelab.core.growth.sums import Nodes, Sums, empty_sums, filled
from treelab.core.jit import at, fixed_kernel, helper, prefetch

AHEAD = 12  # rows


class CountedColumns:
    def __init__(self, ranked: FewValues, level: Level) -> None:
        self.ranked = ranked
        self.categorical = bool(level.dataset.categorical[ranked.columns[0]])

    def tallies(self, level: Level, batch: np.ndarray, width: int) -> Iterator[Sums]:
        """Chunks that hold each column that divides each node of the batch."""
        missing_is_entry = self.categorical and not level.rules.fractional
        rows, room = level.instances.row, chunks.CHUNK_CELLS // width
        while len(batch):
            sums, n_done = _count(
                self.ranked, rows, level.amounts, level.nodes, batch, width, room, missing_is_entry
            )
            batch = batch[n_done:]
            if len(sums.node):
                yield sums


@helper
def _add(
    codes: np.ndarray, row: np.ndarray, amounts: Amounts, start: int, end: int, bins: np.ndarray
) -> None:
    """Add instances start:end to bins[place, code]."""
    place, amount, dense = amounts
    n_columns = codes.shape[1]
    for i in range(start, end if len(place) else start):
        ahead = row[at(min(i + AHEAD, len(row) - 1))] * n_columns
        prefetch(codes, ahead)
        prefetch(codes, ahead + n_columns - 1)
        own, into = codes[at(row[at(i)])], bins[place[at(i)]]
        weight = amount[at(i)] if len(amount) else 1
        for j in range(n_columns):
            into[own[j]] += weight
    for k in range(dense.shape[1]):
        into = bins[k]
        for i in range(start, end):
            own, weight = codes[at(row[at(i)])], dense[at(i), k]
            for j in range(n_columns):
                into[own[j]] += weight


@fixed_kernel
def _count(
    ranked: FewValues,
    row: np.ndarray,
    amounts: Amounts,
    nodes: Nodes,
    batch: np.ndarray,
    width: int,
    room: int,
    missing_is_entry: bool,
) -> tuple[Sums, int]:
    """Tally nodes until about `room` entries are written; also say how many nodes."""
    columns, code_starts, codes, example = ranked
    n_columns, n_codes = len(columns), len(example)
    room = min(room, (len(batch) - 1) * n_codes + 1)
    sums = empty_sums(min(room + n_columns, len(batch) * n_columns), room + n_codes, width)
    counts, missing, starts = sums.counts, sums.missing, sums.starts
    lowest, highest, mark = sums.lowest, sums.highest, sums.mark
    bins = np.zeros((width, n_codes), np.int64)  # all zero between nodes
    held = np.zeros(n_codes, np.int64)
    segment = entry = n_done = 0
    while n_done < len(batch) and entry < room:
        node = batch[n_done]
        n_done += 1
        _add(codes, row, amounts, nodes.start[node], nodes.end[node], bins)
        for k in range(width):
            for code in range(n_codes):
                held[code] |= bins[k, code]
        for j in range(n_columns):
            last = code_starts[j + 1] - 1
            for code in range(code_starts[j], last + missing_is_entry):
                mark[at(entry)] = code
                entry += held[at(code)] != 0
            has_missing = held[last] != 0 and not missing_is_entry
            if entry - starts[segment] + (has_missing and not nodes.fractional) < 2:
                entry = starts[segment]
                continue
            for e in range(starts[segment], entry):
                code = at(mark[at(e)])
                lowest[at(e)] = highest[at(e)] = example[code]
                sums.is_block[at(e)] = False
                for k in range(width):
                    counts[at(e), k] = bins[k, code]
            for k in range(width):
                sums.below[segment, k], missing[segment, k] = 0, bins[k, last] * has_missing
            sums.node[segment], sums.column[segment] = node, columns[j]
            segment += 1
            starts[segment] = entry
        for k in range(width):
            for code in range(n_codes):
                bins[k, code] = 0
        for code in range(n_codes):
            held[code] = 0
    return filled(sums, segment), n_done
