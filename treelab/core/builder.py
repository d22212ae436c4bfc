"""The builder: the textbook recursion, taken a level at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np

from treelab.core.dataset import Dataset
from treelab.core.growth.level import Level
from treelab.core.growth.record import Record
from treelab.core.growth.search import Search
from treelab.core.rules import Rules
from treelab.core.tree import Tree

Progress = Callable[[float], None]


def grow(
    dataset: Dataset,
    rules: Rules,
    samples: Sequence[np.ndarray],
    *,
    n_threads: int = 1,
    trace: bool = False,
    share_ranks: bool = False,
    progress: Progress | None = None,
) -> list[Tree]:
    """Grow a tree on each sample of rows, all as roots of one level.

    A sample lists rows of positive weight, ascending, each once. `trace` keeps the working of a
    single tree. `share_ranks` leaves the sorted columns with the data set for later calls.
    `progress` hears what share of the rows has reached a leaf.
    """
    level, moves = Level.first(dataset, rules, samples), None
    record, n_rows = Record(level, trace), len(level.instances.row)
    with ThreadPoolExecutor(n_threads) if n_threads > 1 else nullcontext() as pool:
        search = Search(level, pool.map if pool else map, n_threads, share_ranks)
        while len(level.open):  # impure nodes, within the limits
            leaders = search.run(level, moves, wants_every_column=trace)  # tally, propose, score
            choice = leaders.choose()
            record.add(level, leaders, choice)
            level, moves = level.divide(choice.splits)
            if progress:
                progress(1 - level.contents.rows[level.open].sum() / n_rows)
    del search  # the sorted lists are as large as the data
    record.add(level, None, None)
    return record.trees()
