"""Rows to predict, with each column read as it was in training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from treelab.core.dataset import Column
from treelab.core.errors import TreelabError, unknown
from treelab.data.layout import Layout
from treelab.data.sources import Source, open_table
from treelab.data.table import name_key

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Rows:
    """New rows. In `X` and `y`, NaN is missing and -1 an unseen category."""

    cells: "pa.Table"  # the text as it came
    X: np.ndarray
    y: np.ndarray | None  # float64; None unless the target was asked for and is there
    notes: list[str]


def read_like(
    path: Source,
    columns: Sequence[Column],
    needed: Iterable[int],
    target: Column | None = None,
    **reader_options: Any,
) -> Rows:
    """Read the `needed` positions of `columns` by name; the others stay NaN.

    `reader_options` are `header`, `sheet`, `encoding`, and `names` for a file with no header.
    """
    import pyarrow as pa

    expected = frozenset(name_key(column.name) for column in (*columns, target) if column)
    layout = Layout(reader_options.pop("names", None), expected=expected, **reader_options)
    table = open_table(path, layout)
    X = np.full((len(table), len(columns)), np.nan, order="F")
    for j in needed:
        if (name := table.match(columns[j].name)) is None:
            cause = str(unknown("column", columns[j].name, table.names))
            advice = "" if table.has_header else " The file has no header: add one."
            raise TreelabError(
                f"The tree needs a column that {table.source} lacks. {cause}{advice}"
            )
        X[:, j] = table.read_as(name, columns[j])
    y = None
    if target and (name := table.match(target.name)) is not None:
        y = table.read_as(name, target)
    cells = pa.table({name: table.text(name) for name in table.names})
    return Rows(cells, X, y, table.notes)
