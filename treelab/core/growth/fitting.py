"""From a branch for each entry of a tally to a fitted split."""

import numpy as np

from treelab.core.growth.cut_tables import holds_any
from treelab.core.growth.sums import Sums
from treelab.core.jit import helper, kernel
from treelab.core.splits import NO_BRANCH, Splits

OWN_BRANCH = -2


@helper
def _halfway(low: float, high: float) -> float:
    """An edge with low <= edge < high, even for neighbouring floats or near overflow."""
    edge = low / 2 + high / 2
    return edge if low <= edge < high else low


@kernel
def fit_splits(
    X: np.ndarray,
    sums: Sums,
    categorical: bool,
    segments: np.ndarray,
    offsets: np.ndarray,
    branches: np.ndarray,
    missing_branch: np.ndarray,
) -> Splits:
    """A split for each of `segments`, whose entries take `branches[offset:]`.

    Branches are renumbered in the order of their first values. Missing values that are no entry
    take `missing_branch`, which may be OWN_BRANCH. A numeric branch in two pieces gives a split
    of no branches.
    """
    n_keys = top = 0
    for i in range(len(segments)):
        size = sums.starts[segments[i] + 1] - sums.starts[segments[i]]
        n_keys += size
        for e in range(size):
            top = max(top, branches[offsets[i] + e] + 1)
    column, n_branches = np.zeros(len(segments), np.int64), np.zeros(len(segments), np.int64)
    missing, starts = np.zeros(len(segments), np.int64), np.zeros(len(segments) + 1, np.int64)
    keys, key_branches = np.empty(n_keys), np.zeros(n_keys, np.int64)
    number, numbered_in = np.zeros(top, np.int64), np.zeros(top, np.int64)
    n = 0
    for i in range(len(segments)):
        segment, count, is_sound = segments[i], 0, True
        start, column[i], missing[i] = sums.starts[segment], sums.column[segment], missing_branch[i]
        if missing[i] == OWN_BRANCH and not holds_any(sums.missing, segment):
            missing[i] = NO_BRANCH
        for e in range(start, sums.starts[segment + 1]):
            branch = branches[offsets[i] + e - start]
            is_new = numbered_in[branch] != i + 1
            if is_new:
                number[branch], numbered_in[branch] = count, i + 1
                count += 1
            if categorical:
                keys[n], key_branches[n] = X[sums.lowest[e], column[i]], number[branch]
                if keys[n] == keys[n]:
                    n += 1
                else:
                    missing[i] = number[branch]
            elif is_new and e > start:
                low, high = X[sums.highest[e - 1], column[i]], X[sums.lowest[e], column[i]]
                keys[n], key_branches[n] = _halfway(low, high), NO_BRANCH
                n += 1
            elif number[branch] != count - 1:
                is_sound = False
        if missing[i] == OWN_BRANCH:
            missing[i] = count
        n_branches[i] = max(count, missing[i] + 1) * is_sound
        starts[i + 1] = n
    return Splits(column, n_branches, missing, starts, keys[:n], key_branches[:n])
