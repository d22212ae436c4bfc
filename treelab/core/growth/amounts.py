"""What each instance adds to a count table, and what each node holds in all.

Amounts are whole numbers of a small unit chosen for each node. Sums of them are exact, so they do
not depend on row order, and a total less one side is exactly the other side.

A row of sums has dense places first, to which every instance adds (its share of a row, if leaf
sizes are limited; in regression w, wy and wy²), then one place for each class.
"""

import math
from typing import NamedTuple

import numpy as np

from treelab.core.jit import at, fixed_kernel, helper

ROW_UNIT = 2.0**-32


class Instances(NamedTuple):
    """Rows, or fractions of them, grouped by node."""

    starts: np.ndarray
    row: np.ndarray
    share: np.ndarray  # of its row; empty if all are whole


class Amounts(NamedTuple):
    place: np.ndarray  # [instance] where its class is summed; empty in regression
    weight: np.ndarray  # [instance] what it adds there; empty if that is always 1
    dense: np.ndarray  # [instance, dense place]


class Contents(NamedTuple):
    """What each node holds."""

    value: np.ndarray  # [node, class] weights; in regression [node, 0] is the mean
    weight: np.ndarray
    rows: np.ndarray
    variance: np.ndarray  # zero in classification
    pure: np.ndarray


@helper
def _unit_for(total: float) -> float:
    """The smallest power of two in which `total` can safely be counted."""
    # The nudge keeps rounding in a total near 1, or any power of two, from changing the answer.
    return math.ldexp(1.0, max(math.frexp(total * 1.001)[1] - 62, -1022))


@helper
def _whole(units: float) -> int:
    return int(np.rint(units))


@fixed_kernel
def weigh(
    instances: Instances, weights: np.ndarray, amounts: Amounts, rows: np.ndarray, unit: np.ndarray
) -> None:
    """Fill in `amounts.weight`, each node's `unit` for it and its `rows`, and dense place 0."""
    starts, row, share = instances
    amount, dense = amounts.weight, amounts.dense
    for node in range(len(rows)):
        start, end = starts[node], starts[node + 1]
        whole_rows, total = 0, 0.0
        for i in range(start, end):
            part = share[at(i)] if len(share) else 1.0
            total += part * weights[at(row[at(i)])] if len(weights) else part
            whole_rows += _whole(part / ROW_UNIT)
            if dense.shape[1]:
                dense[at(i), 0] = _whole(part / ROW_UNIT)
        rows[node] = whole_rows * ROW_UNIT
        if len(amount):
            unit[node] = _unit_for(total)
            scale = 1 / unit[node]
            for i in range(start, end):
                part = share[at(i)] if len(share) else 1.0
                weight = part * weights[at(row[at(i)])] if len(weights) else part
                amount[at(i)] = max(_whole(weight * scale), 1)


@fixed_kernel
def count_classes(
    instances: Instances,
    y: np.ndarray,
    amounts: Amounts,
    listed: np.ndarray,
    contents: Contents,
    totals: np.ndarray,
    unit: np.ndarray,
) -> np.ndarray:
    """Fill in each node's class weights and `totals`, and return how many places it uses.

    A class gets a place if the node holds it, or if it is `listed[node]`.
    """
    starts, row, _ = instances
    place, amount, dense = amounts
    n_dense, n_classes = dense.shape[1], contents.value.shape[1]
    widths = np.zeros(len(totals), np.int64)
    counts, place_of = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    for node in range(len(totals)):
        start, end, label_sum = starts[node], starts[node + 1], 0
        for i in range(start, end):
            place[at(i)] = y[at(row[at(i)])]
            label_sum += place[at(i)]
        if n_classes == 2 and not len(amount):
            counts[0], counts[1] = end - start - label_sum, label_sum
        else:
            for i in range(start, end):
                counts[place[at(i)]] += amount[at(i)] if len(amount) else 1
        width, held, weight = n_dense, 0, 0
        for label in range(n_classes):
            contents.value[node, label] = counts[label] * unit[node, n_dense]
            if counts[label] or (len(listed) and listed[node, label]):
                place_of[label] = width
                totals[node, width] = counts[label]
                width += 1
            held += counts[label] > 0
            weight += counts[label]
            counts[label] = 0
        widths[node] = width
        contents.weight[node] = weight * unit[node, n_dense]
        contents.pure[node] = held == 1
        if n_dense:
            totals[node, 0] = _whole(contents.rows[node] / ROW_UNIT)
        if held > 1 and (n_dense or width < n_classes):
            for i in range(start, end):
                place[at(i)] = place_of[at(place[at(i)])]
    return widths


@fixed_kernel
def sum_moments(
    instances: Instances,
    y: np.ndarray,
    amounts: Amounts,
    contents: Contents,
    totals: np.ndarray,
    unit: np.ndarray,
) -> None:
    """Fill in each node's mean, variance and `totals`, and the last three dense places."""
    starts, row, _ = instances
    _, amount, dense = amounts
    first = dense.shape[1] - 3
    for node in range(len(totals)):
        start, end = starts[node], starts[node + 1]
        low, high, whole = np.inf, -np.inf, 0
        for i in range(start, end):
            low, high = min(low, y[at(row[at(i)])]), max(high, y[at(row[at(i)])])
            dense[at(i), first] = amount[at(i)] if len(amount) else 1
            whole += dense[at(i), first]
        weight_unit = unit[node, -1]
        weight = whole * weight_unit
        sum_unit = _unit_for(weight * (high - low))
        square_unit = _unit_for(weight * (high - low) ** 2)
        to_sum, to_square = weight_unit / sum_unit, weight_unit / square_unit
        above_low = 0
        for i in range(start, end):
            above_low += _whole(dense[at(i), first] * (y[at(row[at(i)])] - low) * to_sum)
        mean = low + above_low * sum_unit / weight
        sums, squares = 0, 0
        for i in range(start, end):
            gap = y[at(row[at(i)])] - mean
            dense[at(i), first + 1] = _whole(dense[at(i), first] * gap * to_sum)
            dense[at(i), first + 2] = _whole(dense[at(i), first] * gap * gap * to_square)
            sums += dense[at(i), first + 1]
            squares += dense[at(i), first + 2]
        totals[node, 0] = _whole(contents.rows[node] / ROW_UNIT)
        totals[node, first], unit[node, first] = whole, weight_unit
        totals[node, first + 1], unit[node, first + 1] = sums, sum_unit
        totals[node, first + 2], unit[node, first + 2] = squares, square_unit
        contents.value[node, 0] = mean
        contents.weight[node] = weight
        contents.variance[node] = squares * square_unit / weight
        contents.pure[node] = low == high
