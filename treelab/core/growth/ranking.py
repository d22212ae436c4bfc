"""Turning each column's values into ranks, once for all the trees grown on a data set."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from treelab.core.dataset import Dataset
from treelab.core.errors import TreelabError
from treelab.core.jit import at, frozen, helper, kernel

FEW_VALUES = 64  # a column with no more than this is counted; one with more is kept sorted
MISSING_RANK = 2**31 - 1
LOW_HALF = 2**32 - 1

_SLOTS = 1024  # of the hash table that finds few values
_MISSING_KEY = 2**63 - 1
_INFINITY = 0x7FF0_0000_0000_0000


class FewValues(NamedTuple):
    """Columns with few distinct values."""

    columns: np.ndarray
    starts: np.ndarray  # column j owns codes starts[j]:starts[j + 1]; the last is for missing
    codes: np.ndarray  # [row, j]
    example: np.ndarray  # [code] a row that has it


class ManyValues(NamedTuple):
    """Columns with many distinct values."""

    columns: np.ndarray
    lists: np.ndarray  # [j, place] rank << 32 | row, ascending; missing values come last


def rank_columns(
    dataset: Dataset, groups: Iterable[np.ndarray], apply: Callable[..., Iterable[Any]]
) -> list[FewValues | ManyValues]:
    """Rank each group of columns, through a function like `map`."""
    ranked = apply(lambda columns: _rank_group(dataset, columns), groups)
    return [part for parts in ranked for part in parts if len(part.columns)]


def _rank_group(dataset: Dataset, columns: np.ndarray) -> tuple[FewValues, ManyValues]:
    bits, n_rows = frozen(dataset.X.view(np.int64)), len(dataset)
    is_few, few = _code_few_values(bits, columns)
    if not is_few.all():
        few = few._replace(codes=np.ascontiguousarray(few.codes[:, : is_few.sum()]))
    many = ManyValues(columns[~is_few], _order_keys(bits, columns[~is_few]))
    row_bits = (n_rows - 1).bit_length()
    many.lists.sort()  # far faster than argsort, and right unless values agree in their high bits
    for j in np.flatnonzero(~_rank_sorted(bits, many, row_bits)):
        exact = np.argsort(dataset.X[:, many.columns[j]], kind="stable")
        many.lists[j] = exact
        _rank_sorted(bits, ManyValues(many.columns[j : j + 1], many.lists[j : j + 1]), row_bits)
    _refuse_infinity(dataset, few, many)
    return few, many


def _refuse_infinity(dataset: Dataset, few: FewValues, many: ManyValues) -> None:
    columns = np.append(few.columns.repeat(np.diff(few.starts)), [many.columns, many.columns])
    highest = many.lists[:, -1].copy()
    for j in np.flatnonzero(highest >> 32 == MISSING_RANK):
        highest[j] = many.lists[j, many.lists[j].searchsorted(MISSING_RANK << 32) - 1]
    rows = np.concatenate([few.example, many.lists[:, 0] & LOW_HALF, highest & LOW_HALF])
    for column in columns[np.isinf(dataset.X[rows, columns])]:
        raise TreelabError(
            f"Column {dataset.columns[column].name!r} contains infinity. "
            "Replace it with a number, or with a missing value."
        )


@helper
def _key(bits: int) -> int:
    """An integer that orders as the float with these bits does. Zeros are one, and NaN is last."""
    size = bits & _MISSING_KEY
    if size > _INFINITY:
        return _MISSING_KEY
    sign = bits >> 63
    return (size ^ sign) - sign


@kernel
def _code_few_values(bits: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, FewValues]:
    n_rows = len(bits)
    is_few = np.zeros(len(columns), np.bool_)
    kept, starts = np.zeros(len(columns), np.int64), np.zeros(len(columns) + 1, np.int64)
    codes = np.empty((n_rows, len(columns)), np.uint16)
    example = np.empty(len(columns) * (FEW_VALUES + 1), np.int32)
    found = np.empty(n_rows, np.uint16)  # each row's value, numbered as first met
    keys, first_row = np.zeros(FEW_VALUES + 2, np.int64), np.zeros(FEW_VALUES + 2, np.int64)
    code_of = np.zeros(FEW_VALUES + 2, np.int64)
    keys[1], n_kept = _MISSING_KEY, 0  # number 0 marks a free slot, and 1 is missing
    for j in range(len(columns)):
        slots, count = np.zeros(_SLOTS, np.int64), 2
        for row in range(n_rows):
            key = _key(bits[row, at(columns[j])])
            slot = (key ^ key >> 32) * 0x2545F4914F6CDD1D >> 54 & _SLOTS - 1
            while slots[slot] and keys[at(slots[slot])] != key:
                slot = slot + 1 & _SLOTS - 1
            if not slots[slot]:
                if key == _MISSING_KEY:
                    slots[slot], first_row[1] = 1, row
                elif count == len(keys):
                    break
                else:
                    slots[slot], keys[count], first_row[count] = count, key, row
                    count += 1
            found[row] = slots[slot]
        else:
            for value in range(1, count):
                code_of[value] = starts[n_kept]
                for other in range(1, count):
                    code_of[value] += keys[other] < keys[value]
                example[code_of[value]] = first_row[value]
            for row in range(n_rows):
                codes[row, at(n_kept)] = code_of[found[row]]
            is_few[j], kept[n_kept] = True, columns[j]
            starts[n_kept + 1] = starts[n_kept] + count - 1
            n_kept += 1
    return is_few, FewValues(kept[:n_kept], starts[: n_kept + 1], codes, example[: starts[n_kept]])


@kernel
def _order_keys(bits: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each value's key, with its row in place of the low bits."""
    n_rows, row_mask = len(bits), 0
    while row_mask < n_rows - 1:
        row_mask = 2 * row_mask + 1
    keys = np.empty((len(columns), n_rows), np.int64)
    for block in range(0, n_rows, 256):  # a block of rows stays in cache for all the columns
        for j in range(len(columns)):
            for row in range(block, min(block + 256, n_rows)):
                keys[j, at(row)] = _key(bits[at(row), at(columns[j])]) & ~row_mask | row
    return keys


@kernel
def _rank_sorted(bits: np.ndarray, many: ManyValues, row_bits: int) -> np.ndarray:
    """Turn sorted keys into ranks, mending the order where only the low bits told values apart.

    Returns False for a column with so much to mend that sorting it again is quicker.
    """
    columns, lists = many
    n_rows, row_mask = len(bits), (1 << row_bits) - 1
    done = np.zeros(len(columns), np.bool_)
    exact = np.zeros(n_rows, np.int64)
    for j in range(len(columns)):
        start, rank, budget = 0, 0, 4 * n_rows
        while start < n_rows and budget >= 0:
            high, end = lists[j, at(start)] >> row_bits, start + 1
            while end < n_rows and lists[j, at(end)] >> row_bits == high:
                end += 1
            if end == start + 1 and high != _MISSING_KEY >> row_bits:
                rank += 1
                lists[j, at(start)] = rank << 32 | lists[j, at(start)] & row_mask
                start = end
                continue
            for i in range(start, end):  # an insertion sort
                row = lists[j, at(i)] & row_mask
                key = _key(bits[at(row), at(columns[j])])
                while i > start and exact[at(i - start - 1)] > key and budget >= 0:
                    exact[i - start], lists[j, i] = exact[i - start - 1], lists[j, i - 1]
                    i, budget = i - 1, budget - 1
                exact[at(i - start)], lists[j, at(i)] = key, row
            for i in range(end - start):
                rank += i == 0 or exact[i] != exact[at(i - 1)]
                lists[j, at(start + i)] |= (
                    MISSING_RANK if exact[i] == _MISSING_KEY else rank
                ) << 32
            start = end
        done[j] = budget >= 0
    return done
