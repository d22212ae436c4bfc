"""Each open node's instances in the order of a column, kept so from level to level.

`lists[j]` holds rank << 32 | instance for column j; open node i owns `starts[i]:starts[i + 1]`.
"""

import numpy as np

from treelab.core.growth.amounts import Instances
from treelab.core.growth.level import Level
from treelab.core.growth.partition import Moves
from treelab.core.growth.ranking import LOW_HALF
from treelab.core.growth.sums import Nodes
from treelab.core.jit import at, fixed_kernel, kernel
from treelab.core.splits import NO_BRANCH


class SortedLists:
    def __init__(self, by_row: np.ndarray, level: Level, may_overwrite: bool) -> None:
        self.starts = level.opened.list_starts
        if may_overwrite and len(level.root_of) == 1 and self.starts[-1] == by_row.shape[1]:
            self.lists = by_row  # one root holds every row, so instances are rows
        else:
            self.lists = np.empty((len(by_row), self.starts[-1] + 1), np.int64)
            _pick_rows(by_row, level.instances, level.nodes, self.lists)

    def follow(self, moves: Moves, level: Level) -> None:
        """Rearrange the lists for the next level."""
        starts, start_of_child = level.opened.list_starts, level.opened.list_start_of
        lists = self.lists
        if level.rules.fractional and moves.spread.any():  # copies could overtake unread items
            lists = np.empty((len(lists), starts[-1] + 1), np.int64)
        _follow(self.lists, self.starts, moves, level.instances.starts, start_of_child, lists)
        self.lists, self.starts = lists, starts


@kernel
def _pick_rows(by_row: np.ndarray, instances: Instances, nodes: Nodes, lists: np.ndarray) -> None:
    n_rows, start = by_row.shape[1], 0
    for node in range(len(nodes.start)):
        instance_after = np.zeros(n_rows, np.int32)  # 0 for a row outside this root
        for i in range(nodes.start[node], nodes.end[node]):
            instance_after[instances.row[i]] = i + 1
        for j in range(len(by_row)):
            end = start
            for p in range(n_rows):
                after = instance_after[by_row[j, p] & LOW_HALF]
                lists[j, at(end)] = by_row[j, p] & ~LOW_HALF | after - 1
                end += after > 0
        start += nodes.end[node] - nodes.start[node]


@fixed_kernel
def _follow(
    old: np.ndarray,
    old_starts: np.ndarray,
    moves: Moves,
    child_starts: np.ndarray,
    start_of_child: np.ndarray,
    new: np.ndarray,
) -> None:
    """Partition each node's items stably among its open children. `new` may be `old`."""
    first_child, branch, target, spread = moves
    largest = 0
    for node in range(len(spread)):
        largest = max(largest, old_starts[node + 1] - old_starts[node])
    aside, cursor = np.empty(largest + 1, np.int64), np.empty(len(start_of_child), np.int64)
    for node in range(len(spread)):
        first, last = first_child[node], first_child[node + 1]
        start, end = old_starts[node], old_starts[node + 1]
        n_open = 0
        for child in range(first, last):
            n_open += start_of_child[child] >= 0
        if n_open == 0:
            continue
        two_way = last - first == 2 and not spread[node]
        middle = child_starts[first + 1]
        for j in range(len(old)):
            if two_way and n_open == 1:
                keeps_upper = start_of_child[first] < 0
                place = start_of_child[first + keeps_upper]
                for p in range(start, end):  # every item is written; only the kept advance
                    moved = target[old[j, at(p)] & LOW_HALF]
                    new[j, at(place)] = old[j, at(p)] & ~LOW_HALF | moved
                    place += (moved >= middle) == keeps_upper
            elif two_way:
                place, n_aside = start_of_child[first], 0
                for p in range(start, end):
                    moved = target[old[j, at(p)] & LOW_HALF]
                    new[j, at(place)] = aside[at(n_aside)] = old[j, at(p)] & ~LOW_HALF | moved
                    n_aside += moved >= middle
                    place += moved < middle
                for p in range(n_aside):
                    new[j, at(place + p)] = aside[p]
            else:
                for child in range(first, last):
                    cursor[child] = start_of_child[child]
                for p in range(end - start):
                    aside[p] = old[j, at(start + p)]
                for p in range(end - start):
                    rank, i = aside[p] & ~LOW_HALF, aside[p] & LOW_HALF
                    everywhere = branch[i] == NO_BRANCH
                    child = first if everywhere else first + branch[i]
                    for each in range(child, last if everywhere else child + 1):
                        if cursor[at(each)] >= 0:
                            base = child_starts[each + 1] - spread[node] if everywhere else 0
                            new[j, at(cursor[at(each)])] = rank | base + target[i]
                            cursor[at(each)] += 1
