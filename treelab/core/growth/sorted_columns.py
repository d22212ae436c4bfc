"""Tallies of columns with many values, read off their sorted lists as finely as is asked."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treelab.core.growth import sums as chunks
from treelab.core.growth.amounts import Amounts
from treelab.core.growth.level import Level
from treelab.core.growth.ranking import LOW_HALF, MISSING_RANK, ManyValues
from treelab.core.growth.sorted_lists import SortedLists
from treelab.core.growth.sums import Sums, empty_sums, filled
from treelab.core.jit import at, fixed_kernel, helper, kernel


class Grain(NamedTuple):
    """Which neighbouring values may share an entry."""

    # A stretch of more items than this is tallied in blocks of `block` * sqrt(its length) items,
    # but its first and last values stand alone, so each block lies between two cuts.
    fine_up_to: int = MISSING_RANK
    block: float = 1.0
    # If not negative, runs of one class are joined, except within this many items of a node's ends.
    margin: int = -1


EACH_VALUE = Grain()


class Stretches(NamedTuple):
    """Parts of the lists that are still to be tallied."""

    bounds: np.ndarray  # [stretch] node, list, first item, end
    below: np.ndarray  # as in `Sums`
    missing: np.ndarray


class SortedColumns:
    def __init__(self, ranked: ManyValues, level: Level, may_overwrite: bool) -> None:
        self.columns = ranked.columns
        self.categorical = bool(level.dataset.categorical[ranked.columns[0]])
        self.sorted = SortedLists(ranked.lists, level, may_overwrite)

    def tallies(self, level: Level, batch: np.ndarray, width: int) -> Iterator[Sums]:
        """Chunks that hold each column that divides each node of the batch."""
        return self.tally(level, self.whole(level, batch, width), EACH_VALUE)

    def whole(self, level: Level, batch: np.ndarray, width: int) -> Stretches:
        lists, fractional = self.sorted, level.rules.fractional
        missing_is_entry = self.categorical and not fractional
        return _whole(
            lists.lists, lists.starts, level.amounts, batch, width, missing_is_entry, fractional
        )

    def count_values(self, stretches: Stretches) -> np.ndarray:
        return _count_values(self.sorted.lists, stretches.bounds)

    def tally(self, level: Level, stretches: Stretches, grain: Grain) -> Iterator[Sums]:
        lists, rows, done = self.sorted, level.instances.row, 0
        room = chunks.CHUNK_CELLS // stretches.below.shape[1]
        while done < len(stretches.bounds):
            sums = _tally(
                lists.lists,
                lists.starts,
                self.columns,
                rows,
                level.amounts,
                stretches,
                done,
                grain,
                room,
            )
            done += len(sums.node)
            yield sums


@helper
def _add(
    items: np.ndarray, j: int, start: int, end: int, amounts: Amounts, sums: np.ndarray, into: int
) -> None:
    """Add the instances of items[j, start:end] to sums[into]."""
    place, amount, dense = amounts
    n_dense, j, into = dense.shape[1], at(j), at(into)
    if sums.shape[1] == n_dense + 2 and not len(amount):  # two classes are counted in a register
        second = -n_dense * (end - start)
        for p in range(start, end):
            second += place[items[j, at(p)] & LOW_HALF]
        sums[into, at(n_dense)] += end - start - second
        sums[into, at(n_dense + 1)] += second
    elif len(place):
        for p in range(start, end):
            i = items[j, at(p)] & LOW_HALF
            sums[into, place[i]] += amount[i] if len(amount) else 1
    for k in range(n_dense):
        total = 0
        for p in range(start, end):
            total += dense[items[j, at(p)] & LOW_HALF, k]
        sums[into, k] += total


@helper
def _first_reaching(items: np.ndarray, j: int, start: int, end: int, rank: int) -> int:
    """The first place in start:end with at least this rank, or `end`."""
    while start < end:
        middle = start + end >> 1
        if items[at(j), at(middle)] >> 32 < rank:
            start = middle + 1
        else:
            end = middle
    return start


@helper
def _value_end(items: np.ndarray, j: int, place: int, end: int) -> int:
    """Where the value at `place` ends."""
    rank, step = items[at(j), at(place)] >> 32, 1
    while place + step < end and items[at(j), at(place + step)] >> 32 == rank:
        place += step
        step *= 2
    return _first_reaching(items, j, place + 1, min(place + step, end), rank + 1)


@fixed_kernel
def _whole(
    items: np.ndarray,
    starts: np.ndarray,
    amounts: Amounts,
    batch: np.ndarray,
    width: int,
    missing_is_entry: bool,
    fractional: bool,
) -> Stretches:
    """A stretch of all the values, for each node and column that has something to divide."""
    bounds = np.zeros((len(batch) * len(items), 4), np.int64)
    missing = np.zeros((len(bounds), width), np.int64)
    count = 0
    for node in batch:
        start, end = starts[node], starts[node + 1]
        for j in range(len(items)):
            known_end = end
            if items[j, end - 1] >> 32 == MISSING_RANK and not missing_is_entry:
                known_end = _first_reaching(items, j, start, end, MISSING_RANK)
            last = end if not fractional else max(known_end, start + 1)
            if items[j, start] >> 32 != items[j, last - 1] >> 32:
                if known_end < end:
                    _add(items, j, known_end, end, amounts, missing, count)
                bounds[count, 0], bounds[count, 1] = node, j
                bounds[count, 2], bounds[count, 3] = start, known_end
                count += 1
    return Stretches(bounds[:count], np.zeros((count, width), np.int64), missing[:count])


@kernel
def _count_values(items: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(bounds), np.int64)
    for i in range(len(bounds)):
        j, count = at(bounds[i, 1]), 1
        for p in range(bounds[i, 2] + 1, bounds[i, 3]):
            count += items[j, at(p)] ^ items[j, at(p - 1)] > LOW_HALF
        counts[i] = count
    return counts


@helper
def _block_size(size: int, grain: Grain) -> int:
    return 1 if size <= grain.fine_up_to else max(int(grain.block * math.sqrt(size)), 2)


@helper
def _most_entries(items: np.ndarray, bounds: np.ndarray, stretch: int, grain: Grain) -> int:
    j, start, end = bounds[stretch, 1], bounds[stretch, 2], bounds[stretch, 3]
    ranks = (items[j, end - 1] >> 32) - (items[j, start] >> 32) + 1
    return min(ranks, (end - start) // _block_size(end - start, grain) + 3)


@fixed_kernel
def _tally(
    items: np.ndarray,
    node_starts: np.ndarray,
    columns: np.ndarray,
    row: np.ndarray,
    amounts: Amounts,
    stretches: Stretches,
    first: int,
    grain: Grain,
    room: int,
) -> Sums:
    """Tally stretches from `first` on, until `room` entries are written."""
    bounds, width = stretches.bounds, stretches.below.shape[1]
    place, amount, dense = amounts
    wanted, last = 0, first
    while last < len(bounds) and wanted < room:
        wanted += _most_entries(items, bounds, last, grain)
        last += 1
    room = min(wanted, max(room, _most_entries(items, bounds, first, grain)))
    sums = empty_sums(min(room, len(bounds) - first), room, width)
    counts, mark, lowest, highest = sums.counts, sums.mark, sums.lowest, sums.highest
    for e in range(room):
        sums.is_block[e] = False
    for cell in range(room * width):
        counts.flat[cell] = 0
    segment = entry = 0
    for stretch in range(first, len(bounds)):
        if entry + _most_entries(items, bounds, stretch, grain) > room:
            break
        node, j = bounds[stretch, 0], bounds[stretch, 1]
        start, end = bounds[stretch, 2], bounds[stretch, 3]
        block, p = _block_size(end - start, grain), start
        if block > 1:
            last_value = _first_reaching(items, j, start, end, items[j, end - 1] >> 32)
            while p < end:
                reach = p if p == start or p >= last_value else min(p + block, last_value) - 1
                mark[at(entry)] = _value_end(items, j, reach, end)
                _add(items, j, p, mark[at(entry)], amounts, counts, entry)
                sums.is_block[at(entry)] = items[at(j), at(p)] ^ items[at(j), at(reach)] > LOW_HALF
                p = mark[at(entry)]
                entry += 1
        else:
            # Cuts that may be the first or last to leave a large enough leaf must stay.
            known_end = node_starts[node + 1]
            if grain.margin > 0:
                known_end = _first_reaching(items, j, end, known_end, MISSING_RANK)
            join_from, join_to = node_starts[node] + grain.margin, known_end - grain.margin
            run, entry = -1, entry - 1  # `run` is the one class of the open entry, or -1
            while p < end:
                i, value_end = items[at(j), at(p)] & LOW_HALF, p + 1
                only = place[i] if grain.margin >= 0 else -1
                while (
                    value_end < end
                    and items[at(j), at(value_end)] ^ items[at(j), at(p)] <= LOW_HALF
                ):
                    if only >= 0 and place[items[at(j), at(value_end)] & LOW_HALF] != only:
                        only = -1
                    value_end += 1
                entry += (only < 0) | (only != run) | (value_end > join_to)
                run = only if p >= join_from else -1
                mark[at(entry)] = value_end
                if value_end == p + 1:
                    if len(place):
                        counts[at(entry), place[i]] += amount[i] if len(amount) else 1
                    for k in range(dense.shape[1]):
                        counts[at(entry), k] += dense[i, k]
                else:
                    _add(items, j, p, value_end, amounts, counts, entry)
                p = value_end
            entry += 1
        for e in range(sums.starts[segment], entry):
            lowest[at(e)] = row[items[at(j), at(start)] & LOW_HALF]
            start = mark[at(e)]
            highest[at(e)] = row[items[at(j), at(start - 1)] & LOW_HALF]
        for k in range(width):
            sums.below[segment, k] = stretches.below[stretch, k]
            sums.missing[segment, k] = stretches.missing[stretch, k]
        sums.node[segment], sums.column[segment] = node, columns[j]
        segment += 1
        sums.starts[segment] = entry
    return filled(sums, segment)
