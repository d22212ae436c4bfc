"""Two subsets of a column's categories."""

from functools import cache

import numpy as np

from treelab import Cuts, Maps, Tally, helper, kernel

EXACT_LEVELS = 12  # up to here every pair of subsets is tried, unless an order is known to do
FEW_SUBSETS = 2**EXACT_LEVELS  # listing so few for all is quicker than a second proposal
POWER_STEPS = 20
ALIKE = 1e-12  # shares or means this close, for their scale, differ only by rounding


def two_subsets(tally: Tally) -> list[Cuts | Maps]:
    """The best two subsets of the categories; the best threshold for a number."""
    is_regression = tally.criterion.task == "regression"
    cuts, listed = _order(tally.counts, tally.starts, is_regression, tally.can_order_levels)
    if not len(listed):
        return [cuts]
    if len(tally.sizes) << int(tally.sizes.max()) <= FEW_SUBSETS:
        listed = np.arange(len(tally.sizes))
    maps = _list_subsets(listed, tally.starts, _subset_maps())
    return [cuts, maps] if len(listed) < len(tally.starts) - 1 else [maps]


@cache
def _subset_maps() -> np.ndarray:
    """For 2, 3, ... levels, each proper subset that holds the first level, in sorted order.

    Its members take branch 0. The maps for m levels begin at (m - 2) * 2 ** (m - 1) + 2.
    """
    tails = np.zeros((1, 0), np.int64)  # every subset of the levels after the first, sorted
    maps = [np.zeros(2, np.int64)]
    for _ in range(EXACT_LEVELS - 1):
        nothing = np.ones((1, tails.shape[1] + 1), np.int64)
        with_next, without_next = np.insert(tails, 0, 0, axis=1), np.insert(tails, 0, 1, axis=1)
        tails = np.concatenate([nothing, with_next, without_next[1:]])
        maps.append(np.insert(tails, 0, 0, axis=1).ravel())
    return np.concatenate(maps)


@kernel
def _list_subsets(listed: np.ndarray, starts: np.ndarray, subset_maps: np.ndarray) -> Maps:
    n = 0
    for s in listed:
        n += (1 << starts[s + 1] - starts[s] - 1) - 1
    segment, offset = np.empty(n, np.int64), np.empty(n, np.int64)
    n = used = 0
    for s in listed:
        size = starts[s + 1] - starts[s]
        first = ((size - 2) << size - 1) + 2
        for subset in range(1 << size - 1):
            if subset != size - 1:  # that one holds every level
                segment[n], offset[n] = s, first + subset * size
                n += 1
        used = max(used, first + (size << size - 1))
    return Maps(segment, offset, subset_maps[:used])


@kernel
def _order(
    counts: np.ndarray, starts: np.ndarray, is_regression: bool, can_order: bool
) -> tuple[Cuts, np.ndarray]:
    """Cuts along an order of each segment's levels, and the segments to search in full instead.

    The order is by mean, by class share, or with more classes by the first principal component
    of the class shares (Coppersmith, Hong and Hosking 1999), which is a heuristic.
    """
    n_classes, n_entries = counts.shape
    allowed, order = np.zeros(n_entries, np.bool_), np.empty(n_entries, np.int64)
    rank, key = np.zeros(n_entries, np.int64), np.zeros(n_entries)
    listed, n_listed = np.empty(len(starts), np.int64), 0
    weight, total = np.zeros(n_entries), np.zeros(n_classes)
    for s in range(len(starts) - 1):
        start, end = starts[s], starts[s + 1]
        held = last_held = 0
        for c in range(1 if is_regression else n_classes):
            total[c] = 0
            for e in range(start, end):
                order[e] = e
                weight[e] += counts[c, e]
                total[c] += counts[c, e]
            if total[c] > 0:
                held, last_held = held + 1, c
        if 2 < end - start <= EXACT_LEVELS and not (can_order and held <= 2):
            listed[n_listed] = s
            n_listed += 1
            continue
        if held > 2 and end - start > 2:
            _project(counts, weight, total, start, end, key)
        else:
            widest = 0.0
            for e in range(start, end):
                key[e] = counts[1 if is_regression else last_held, e] / weight[e]
                spread = np.sqrt(counts[2, e] / weight[e]) if is_regression else 1.0
                widest = max(widest, spread)
            if _all_alike(key, start, end, ALIKE * widest):  # every subset ties, so the first wins
                for e in range(start, end):
                    key[e] = 0
        _sort(order, key, start, end)
        members = 0
        for e in range(start, end - 1):
            allowed[e], rank[e] = True, e
            if end - start <= EXACT_LEVELS:  # break ties as the full search would
                members |= 1 << order[e] - start
                rank[e] = _sorted_place(members if members & 1 else ~members, end - start)
    return Cuts(allowed, order, rank), listed[:n_listed]


@helper
def _all_alike(key: np.ndarray, start: int, end: int, tolerance: float) -> bool:
    alike = True
    for e in range(start, end):
        alike &= abs(key[e] - key[start]) <= tolerance
    return alike


@helper
def _sorted_place(members: int, size: int) -> int:
    """Where the subset with these bits, which holds level 0, comes among such subsets."""
    place = skipped = 0
    for level in range(1, size):
        if members >> level & 1:
            place, skipped = place + skipped + 1, 0
        else:
            skipped += 1 << size - 1 - level
    return place


@kernel
def _project(
    counts: np.ndarray, weight: np.ndarray, total: np.ndarray, start: int, end: int, key: np.ndarray
) -> None:
    """Set `key` to each level's place along the first principal component, by power iteration."""
    all_weight, heaviest = 0.0, 0
    for c in range(len(total)):
        all_weight += total[c]
        heaviest = c if total[c] > total[heaviest] else heaviest
    for e in range(start, end):  # start from the heaviest class, nudged off any symmetry
        key[e] = counts[heaviest, e] / weight[e] + 1e-3 * (e - start) / (end - start)
    axis = np.zeros(len(total))
    for _ in range(POWER_STEPS):
        mean, longest = 0.0, 1e-300
        for e in range(start, end):
            mean += weight[e] * key[e] / all_weight
        for c in range(len(total)):
            axis[c] = 0
            for e in range(start, end):
                axis[c] += counts[c, e] * (key[e] - mean)
            longest = max(longest, abs(axis[c]))
        for e in range(start, end):
            key[e] = 0
        for c in range(len(total)):
            for e in range(start, end):
                key[e] += counts[c, e] * (axis[c] / longest)
        for e in range(start, end):
            key[e] /= weight[e]


@helper
def _sort(order: np.ndarray, key: np.ndarray, start: int, end: int) -> None:
    """Sort order[start:end] by key, then by entry. NumPy's sorts take seconds to compile."""
    gap = end - start
    while gap > 1:  # Shell's sort
        gap = max(gap * 4 // 11, 1) if gap > 8 else 1
        for i in range(start + gap, end):
            entry = order[i]
            while i >= start + gap:
                other = order[i - gap]
                if key[other] < key[entry] or (key[other] == key[entry] and other < entry):
                    break
                order[i], i = other, i - gap
            order[i] = entry
