"""The walk behind pessimistic pruning: C4.5's recursion, on a stack of its own.

    prune(node, cases):   prune each child on its cases; then keep the cheapest of this subtree,
                          a leaf, and the largest child's subtree priced on all these cases.
                          If that child is raised, prune the node again.
    price(node, cases):   the estimated errors of the leaves that the cases reach.
    add(node, cases):     the same, as a rise over what the leaves were pruned with, which spares
                          sending the largest child's own cases down again.

A node's cases are a range of one list, which is rearranged in place.
"""

from typing import Any, NamedTuple

import numpy as np

from treelab import NO_BRANCH, Splits, branch_of, helper, kernel

MARGIN = 0.1 + 1e-6  # the simpler tree wins unless it has this many more estimated errors
SMALL = 1e-6
PRUNE, PRICE, ADD = range(3)
ENTERING, DIVIDING, PRICING_LARGEST = range(3)

FRAME = np.dtype(
    [(name, np.int64) for name in ("node", "start", "end", "state", "task")]
    + [(name, np.int64) for name in ("largest", "largest_start", "largest_end")]
    # The child at work has cases[child_start:child_end], of which `n_shared` are shared out.
    + [(name, np.int64) for name in ("child_start", "child_end", "n_shared")]
    + [(name, np.float64) for name in ("as_leaf", "as_tree", "known", "share", "largest_weight")]
)


class Shape(NamedTuple):
    splits: Splits
    first_child: np.ndarray
    source: np.ndarray  # as for `Tree.rewired`
    fractional: bool
    may_add_branches: bool  # for categories that a raised split has not met


class Cases(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    weight: np.ndarray  # [case] of its whole row
    row: np.ndarray
    share: np.ndarray  # [case] of its row, at the node in hand


class Spare(NamedTuple):
    """Room for rearranging cases."""

    weight: np.ndarray
    row: np.ndarray
    share: np.ndarray
    group: np.ndarray
    places: np.ndarray


class Bound(NamedTuple):
    confidence: float
    z: float


class Tallies(NamedTuple):
    """What reached each node last. New leaves follow the tree's nodes, as far as there is room."""

    value: np.ndarray
    rows: np.ndarray
    parent: np.ndarray  # of a new leaf
    category: np.ndarray

    @classmethod
    def empty(cls, size: int, n_classes: int) -> "Tallies":
        size += 1  # the last place takes what there is no room for
        return cls(
            np.zeros((size, n_classes)), np.zeros(size), np.zeros(size, np.int64), np.zeros(size)
        )


@kernel
def extra_errors(n: float, errors: float, bound: Bound) -> float:
    """How far the upper confidence limit on the errors among n cases lies above those seen."""
    seen, z = max(errors, 1.0), bound.z
    extra = max(n - seen, 0.0)
    if seen + 0.5 < n:
        f = (seen + 0.5) / n
        limit = f + z * z / (2 * n) + z * np.sqrt(f / n - f * f / n + z * z / (4 * n * n))
        extra = limit / (1 + z * z / n) * n - seen
    if errors >= 1:
        return extra
    if_none = n * (1 - bound.confidence ** (1 / n))
    return if_none + errors * (extra - if_none)


@kernel
def walk(shape: Shape, cases: Cases, bound: Bound, tallies: Tallies, task: int) -> tuple[int, int]:
    """PRUNE or PRICE the root. Return the nodes met, with new leaves, and the subtrees raised."""
    splits, first_child, source, _, _ = shape
    X, row = cases.X, cases.row
    n, n_old = len(row), len(source)
    stack, branch = np.zeros(n_old + 2, FRAME), np.zeros(n, np.int64)
    places, pruned_to = np.empty(n_old + 3, np.int64), np.zeros(n_old)
    spare = Spare(np.empty(n), np.empty(n, np.int64), np.empty(n), np.empty(n, np.int64), places)
    stack[0].end, stack[0].task = n, task
    depth, n_nodes, n_raised, result = 0, n_old, 0, 0.0
    tallies_hold = not shape.fractional  # each node's are still those that it was pruned with
    while depth >= 0:
        frame, child = stack[depth], stack[depth + 1]
        node = frame.node
        split = source[node] if node < n_old else -1
        if frame.state == ENTERING:
            is_known = tallies_hold and node < n_old and pruned_to[node] > 0
            if is_known and frame.task == PRUNE and tallies.rows[node] == frame.end - frame.start:
                result, depth = pruned_to[node], depth - 1  # raising has brought it nothing new
                continue
            if frame.task == PRUNE and node < n_old:
                pruned_to[node] = 0
            tallies_hold &= node < n_old or frame.task != PRUNE
            if split < 0 or frame.task != ADD:
                result = frame.as_leaf = _as_leaf(frame, cases, bound, tallies, is_known)
            if split >= 0:
                frame.n_shared, frame.known = _arrange(
                    shape, split, cases, spare, branch, frame.start, frame.end
                )
            if split < 0 or frame.known <= 0:
                result = result if split < 0 else np.inf  # some case has nowhere to go
                if frame.task == PRUNE and node < n_old:
                    pruned_to[node] = result
                depth -= 1
                continue
            frame.child_end, frame.state = frame.start + frame.n_shared, DIVIDING
            frame.as_tree = frame.largest_weight = 0
        elif frame.state == DIVIDING:  # a child has just returned
            frame.as_tree += result
            _pass_on_shared(frame, cases, splits.column[split])
        if frame.state == DIVIDING and frame.child_end < frame.end:
            first, own = frame.child_end, _take_next_child(frame, cases, branch)
            child.node = first_child[split] + branch[first]
            if branch[first] >= splits.n_branches[split]:
                child.node, place = n_nodes, min(n_nodes, len(tallies.rows) - 1)
                tallies.parent[place] = node
                tallies.category[place] = X[row[first], splits.column[split]]
                n_nodes += 1
            if own >= frame.largest_weight - SMALL:
                frame.largest, frame.largest_weight = child.node, own
                frame.largest_start, frame.largest_end = first, frame.child_end
            child.start, child.end = frame.child_start, frame.child_end
            child.state, child.task, depth = ENTERING, frame.task, depth + 1
            continue
        largest_splits = frame.largest < n_old and source[frame.largest] >= 0
        if frame.state == DIVIDING and frame.task == PRUNE and largest_splits:
            child.node, child.start, child.end = frame.largest, frame.start, frame.end
            child.state, child.task, frame.state = ENTERING, PRICE, PRICING_LARGEST
            if tallies_hold:  # put its own cases first, and send down only the others
                size = frame.largest_end - frame.largest_start
                for i in range(min(size, frame.largest_start - frame.start)):
                    _swap(cases, frame.start + i, frame.largest_end - 1 - i)
                child.start, child.task = frame.start + size, ADD
            depth += 1
            continue
        as_largest = np.inf
        if frame.state == PRICING_LARGEST:
            as_largest = result + (pruned_to[frame.largest] if child.task == ADD else 0)
        result = frame.as_tree
        if frame.task == PRUNE:
            if frame.as_leaf <= min(frame.as_tree, as_largest) + MARGIN:
                source[node], result = -1, frame.as_leaf
            elif as_largest <= frame.as_tree + MARGIN:
                source[node], frame.state = source[frame.largest], ENTERING
                n_raised += 1
                continue
            pruned_to[node] = result
        depth -= 1
    return n_nodes, n_raised


@helper
def _as_leaf(frame: Any, cases: Cases, bound: Bound, tallies: Tallies, is_known: bool) -> float:
    """Tally a frame's cases, and estimate their errors; in ADD, what they add to a known leaf's."""
    value, spare = tallies.value, len(tallies.rows) - 1
    place = spare if frame.task == ADD else min(frame.node, spare)
    adds = frame.task == ADD and is_known
    for label in range(value.shape[1]):
        value[place, label] = value[frame.node, label] if adds else 0
    before, rows = _estimate(value, place, bound) if adds else 0.0, 0.0
    for i in range(frame.start, frame.end):
        value[place, cases.y[cases.row[i]]] += cases.weight[i] * cases.share[i]
        rows += cases.share[i]
    tallies.rows[place] = rows
    return _estimate(value, place, bound) - before


@helper
def _estimate(value: np.ndarray, place: int, bound: Bound) -> float:
    total = most = 0.0
    for label in range(value.shape[1]):
        total, most = total + value[place, label], max(most, value[place, label])
    return total - most + extra_errors(total, total - most, bound)


@helper
def _take_next_child(frame: Any, cases: Cases, branch: np.ndarray) -> float:
    """Move on to the next branch's cases, give it its part of the shared, and return its weight."""
    first, own = frame.child_end, 0.0
    frame.child_start = first - frame.n_shared
    while frame.child_end < frame.end and branch[frame.child_end] == branch[first]:
        own += cases.weight[frame.child_end] * cases.share[frame.child_end]
        frame.child_end += 1
    frame.share = own / frame.known
    for i in range(frame.child_start, first):
        cases.share[i] *= frame.share
    return own


@helper
def _pass_on_shared(frame: Any, cases: Cases, column: int) -> None:
    """Make the shared cases whole again, and put them just before the next child's."""
    place = frame.child_end
    for i in range(place - 1, frame.child_start - 1 if frame.n_shared else place, -1):
        if np.isnan(cases.X[cases.row[i], column]):
            place -= 1
            cases.share[i] /= frame.share
            _swap(cases, i, place)


@helper
def _swap(cases: Cases, i: int, j: int) -> None:
    _, _, weight, row, share = cases
    weight[i], weight[j] = weight[j], weight[i]
    row[i], row[j] = row[j], row[i]
    share[i], share[j] = share[j], share[i]


@helper
def _arrange(
    shape: Shape, split: int, cases: Cases, spare: Spare, branch: np.ndarray, start: int, end: int
) -> tuple[int, float]:
    """Group cases by `branch`: the shared first, and each new category last under a new number.

    Return how many are shared, and the weight of the others, or 0 if one has nowhere to go.
    """
    column, n_branches, missing_branch, starts, keys, branches = shape.splits
    X, _, weight, row, share = cases
    old_weight, old_row, old_share, groups, places = spare
    new, low, high = n_branches[split], starts[split], starts[split + 1]
    known = 0.0
    for group in range(new + 3):
        places[group] = 0  # group g will start at places[g + 1]
    for i in range(start, end):
        x = X[row[i], column[split]]
        group = branch_of(x, keys, branches, low, high, missing_branch[split])
        if group == NO_BRANCH and not (x != x and shape.fractional):
            if x != x or not shape.may_add_branches:
                return 0, 0.0
            group = new
        known += weight[i] * share[i] * (group >= 0)
        groups[i], old_weight[i], old_row[i], old_share[i] = (
            group,
            weight[i],
            row[i],
            share[i],
        )
        places[group + 2] += 1
    places[0] = start
    for group in range(1, new + 3):
        places[group] += places[group - 1]
    n_shared, first_new = places[1] - start, places[new + 1]
    for i in range(start, end):
        group = groups[i]
        place = places[group + 1]
        weight[place], row[place], share[place] = old_weight[i], old_row[i], old_share[i]
        branch[place], places[group + 1] = group, place + 1
    while first_new < end:
        category, new = X[row[first_new], column[split]], new + 1
        for i in range(first_new, end):
            if X[row[i], column[split]] == category:
                _swap(cases, i, first_new)
                branch[first_new] = new
                first_new += 1
    return n_shared, known
