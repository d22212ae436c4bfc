"""Leading candidates as fitted splits, packed end to end in one array of floats.

An offer is its node, column, branch count, missing branch and key count, then a key and a branch
for each key. One array costs far less to hand between kernels and to join than a `Splits` does.
"""

import numpy as np

from treelab.core.growth.sums import Sums
from treelab.core.growth.tables import OWN_BRANCH
from treelab.core.jit import at, fixed_kernel, helper, kernel
from treelab.core.splits import NO_BRANCH, Splits

NODE, COLUMN, N_BRANCHES, MISSING_BRANCH, N_KEYS, HEAD = range(6)
IN_PIECES = -1


@helper
def _halfway(low: float, high: float) -> float:
    """An edge with low <= edge < high, even for neighbouring floats or near overflow."""
    edge = low / 2 + high / 2
    return edge if low <= edge < high else low


@helper
def write_offer(
    offers: np.ndarray,
    start: int,
    X: np.ndarray,
    sums: Sums,
    segment: int,
    branches: np.ndarray,
    missing_branch: int,
    categorical: bool,
) -> int:
    """Write the split in which a segment's entries take `branches`; return where it ends.

    Branches must be numbered in the order of their first values. If a numeric one is not a single
    interval, the result is IN_PIECES.
    """
    column, first, n, count = sums.column[segment], sums.starts[segment], start + HEAD, 0
    for e in range(first, sums.starts[segment + 1]):
        branch = branches[at(e - first)]
        if categorical:
            offers[n], offers[n + 1] = X[sums.lowest[e], column], branch
            if np.isnan(offers[n]):
                missing_branch = branch
            else:
                n += 2
        elif branch == count and e > first:
            offers[n] = _halfway(X[sums.highest[e - 1], column], X[sums.lowest[e], column])
            offers[n + 1] = NO_BRANCH
            n += 2
        elif branch < count - 1:
            return IN_PIECES
        count = max(count, branch + 1)
    if missing_branch == OWN_BRANCH:
        missing_branch = count
    offers[start + NODE], offers[start + COLUMN] = sums.node[segment], column
    offers[start + N_BRANCHES] = max(count, missing_branch + 1)
    offers[start + MISSING_BRANCH], offers[start + N_KEYS] = missing_branch, (n - start - HEAD) // 2
    return n


@helper
def next_offer(offers: np.ndarray, start: int) -> int:
    return start + HEAD + 2 * int(offers[start + N_KEYS])


@kernel
def offer_starts(offers: np.ndarray) -> np.ndarray:
    starts, n, start = np.empty(len(offers) // HEAD, np.int64), 0, 0
    while start < len(offers):
        starts[n], n, start = start, n + 1, next_offer(offers, start)
    return starts[:n]


@fixed_kernel
def unpack(offers: np.ndarray, chosen: np.ndarray) -> Splits:
    """The offers that start at `chosen`, with a leaf for each -1."""
    heads, starts = np.empty((3, len(chosen)), np.int64), np.empty(len(chosen) + 1, np.int64)
    starts[0] = 0
    for i in range(len(chosen)):
        heads[0, i], heads[1, i], heads[2, i], starts[i + 1] = -1, 0, NO_BRANCH, starts[i]
        if chosen[i] >= 0:
            for field in range(3):
                heads[field, i] = offers[chosen[i] + COLUMN + field]
            starts[i + 1] += int(offers[chosen[i] + N_KEYS])
    keys, branches = np.empty(starts[-1]), np.empty(starts[-1], np.int64)
    for i in range(len(chosen)):
        for key in range(starts[i], starts[i + 1]):
            place = chosen[i] + HEAD + 2 * (key - starts[i])
            keys[key], branches[key] = offers[place], offers[place + 1]
    return Splits(heads[0], heads[1], heads[2], starts, keys, branches)
