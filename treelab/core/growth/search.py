"""Searching every column of every open node: tally, propose, score."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from treelab.core.branching import Maps, Tally
from treelab.core.growth.counted_columns import CountedColumns
from treelab.core.growth.cut_tables import ALL_CUTS
from treelab.core.growth.leaders import Leaders
from treelab.core.growth.level import Level
from treelab.core.growth.partition import Moves
from treelab.core.growth.proposals import RANK_BITS, propose
from treelab.core.growth.ranking import FewValues, rank_columns
from treelab.core.growth.scoring import try_cuts, try_maps
from treelab.core.growth.sorted_columns import SortedColumns
from treelab.core.growth.thresholds import ThresholdSearch

Columns = CountedColumns | SortedColumns
Map = Callable[..., Iterable[Any]]

GROUP_COLUMNS = 256  # codes of counted columns must fit 16 bits
THREADED_CELLS = 200_000  # a smaller level is not worth handing to threads


class Search:
    """Holds the columns in groups of one kind, which threads can work on apart."""

    def __init__(self, level: Level, threads: Map, n_threads: int, share_ranks: bool) -> None:
        self.threads = threads
        dataset = level.dataset
        ranked = dataset.cache.get("ranks")
        if ranked is None:
            ranked = rank_columns(
                dataset, _groups(dataset.categorical, n_threads), self._map(level)
            )
            if share_ranks:
                dataset.cache["ranks"] = ranked
        self.groups: list[Columns] = [
            CountedColumns(each, level)
            if isinstance(each, FewValues)
            else SortedColumns(each, level, may_overwrite="ranks" not in dataset.cache)
            for each in ranked
        ]
        # The cheap columns go first, since a good score spares work on the sorted ones.
        self.groups.sort(key=lambda group: isinstance(group, SortedColumns))

    def run(self, level: Level, moves: Moves | None, wants_every_column: bool) -> Leaders:
        """Find the best candidates of a level that `moves` has just filled."""
        leaders = Leaders(level, wants_every_column)
        batches = level.batches()

        def search(columns: Columns) -> None:
            if moves is not None and isinstance(columns, SortedColumns):
                columns.sorted.follow(moves, level)
            with np.errstate(all="ignore"):  # a score that is not finite gets its own error
                for batch, width in batches:
                    _search(leaders, columns, batch, width)

        for _ in self._map(level)(search, self.groups):
            pass
        return leaders

    def _map(self, level: Level) -> Map:
        cells = len(level.instances.row) * len(level.dataset.columns)
        return self.threads if cells >= THREADED_CELLS else map


def _groups(categorical: np.ndarray, n_threads: int) -> list[np.ndarray]:
    groups = []
    for columns in (categorical.nonzero()[0], (~categorical).nonzero()[0]):
        count = min(max(n_threads, -(-len(columns) // GROUP_COLUMNS)), len(columns))
        groups += [
            columns[i * len(columns) // count : (i + 1) * len(columns) // count]
            for i in range(count)
        ]
    return groups


def _search(leaders: Leaders, columns: Columns, batch: np.ndarray, width: int) -> None:
    level, categorical = leaders.level, columns.categorical
    branching = level.rules.branching
    proposer = branching.categorical if categorical else branching.numeric
    if not callable(proposer) and isinstance(columns, SortedColumns):
        search = ThresholdSearch(leaders, columns, width)
        search.search(columns.whole(level, batch, width))
        return
    for sums in columns.tallies(level, batch, width):
        if not callable(proposer):
            try_cuts(leaders, sums, ALL_CUTS, categorical)
            continue
        proposals = propose(branching, branching.bound(proposer), Tally(sums, level), categorical)
        for number, proposal in enumerate(proposals):
            if isinstance(proposal, Maps):
                try_maps(leaders, sums, proposal, categorical, number << RANK_BITS)
            else:
                try_cuts(leaders, sums, proposal, categorical, number << RANK_BITS)
