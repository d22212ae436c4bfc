"""From the cells below a header to a table: its names, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treelab.core.encoding import default_names
from treelab.core.errors import TreelabError
from treelab.data.cells.numbers import find_decimal_mark
from treelab.data.formats.arrow_table import ArrowTable
from treelab.data.formats.header import Header
from treelab.data.layout import Layout
from treelab.data.table import UNNAMED, counted, quoted, tidy

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|合计|总计|合計):?", re.IGNORECASE)


def table_from_grid(
    source: str,
    columns: list[pa.ChunkedArray],
    header: Header,
    layout: Layout,
    line_of: Callable[[int], str],
    usual_mark: str | None,
) -> ArrowTable:
    """`usual_mark` is the decimal mark to assume if no number shows it."""
    notes, own = list(header.notes), [tidy(cell) for cell in header.cells or [""] * header.width]
    used = [j for j, cells in enumerate(columns) if own[j] or not _is_blank(cells)]
    if not header.cells:  # only the margins go, so that positions keep their meaning
        used = list(range(used[0], max(used[-1] + 1, min(header.width, len(layout.columns or ())))))
    columns, own = [columns[j] for j in used], [own[j] for j in used]
    if header.cells:
        own = [name or f"{UNNAMED}{j}" for j, name in enumerate(own)]
    else:
        own = default_names(len(own))
    names = column_names(f"{source}, line {header.line}", own, layout)
    if not header.cells and not layout.columns:
        notes.append(
            f"No header, so the columns are {names[0]} to {names[-1]}. data.columns=[...] names "
            f"them; data.header=true takes line {header.line} as the header."
        )
    elif header.cells and layout.columns:
        notes.append(f"data.columns replaces the header on line {header.line}; see data.header.")

    is_data = np.ones(len(columns[0]), bool)
    if not layout.expected:  # every row to predict gets its answer
        is_data[_rows_equal_to(columns, [""] * len(columns))] = False
        if header.cells and len(again := _rows_equal_to(columns, [header.cells[j] for j in used])):
            is_data[again] = False
            notes.append(f"Left out {counted(len(again), 'repeat')} of the header.")
        if is_data.any() and _is_total(columns, last := int(np.flatnonzero(is_data)[-1])):
            is_data[last] = False
            notes.append(f"Left out the totals on {line_of(last)}.")
    rows = np.flatnonzero(is_data)
    if not is_data.all():
        columns = [cells.take(rows) for cells in columns]
    return ArrowTable(
        source=source,
        names=names,
        row_numbers=np.arange(len(rows)),
        notes=notes,
        has_header=bool(header.cells or layout.columns),
        cells=dict(zip(names, columns, strict=True)),
        line_of=lambda row: line_of(int(rows[row])),
        decimal_mark=find_decimal_mark(columns, usual_mark),
    )


def column_names(place: str, own: Sequence[str], layout: Layout) -> list[str]:
    """The user's names if there are any, or else the file's own."""
    names = [tidy(str(name)) for name in layout.columns or own]
    if len(names) != len(own):
        raise TreelabError(
            f"{place}: the table has {counted(len(own), 'column')}, but data.columns has "
            f"{counted(len(names), 'name')}. Name every column, the target too."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise TreelabError(
            f"{place}: more than one column is named {quoted(repeated[0])}. Rename one, or give "
            "all the names as data.columns=[...]; data.header=false says that there is no header."
        )
    return names


def _is_blank(cells: pa.ChunkedArray) -> bool:
    return all(not len(_rows_equal_to([part], [""], False)) for part in (cells[:10], cells))


def _rows_equal_to(
    columns: list[pa.ChunkedArray], row: list[str], equal: bool = True
) -> np.ndarray:
    """The rows whose cells all equal those of `row`, or all differ from them."""
    rows = np.arange(len(columns[0]))
    compare = pc.equal if equal else pc.not_equal
    for cells, wanted in zip(columns, row, strict=True):
        if len(rows):
            left = cells if len(rows) == len(cells) else cells.take(rows)
            rows = rows[compare(pc.utf8_trim_whitespace(left), wanted.strip()).to_numpy()]
    return rows


def _is_total(columns: list[pa.ChunkedArray], row: int) -> bool:
    """Whether the row has a label such as Total, found nowhere above, and otherwise numbers."""
    texts = [(cells, text) for cells in columns if (text := cells[row].as_py().strip())]
    (labels, label), *others = texts
    return (
        bool(_TOTAL.fullmatch(label))
        and all(re.search(r"\d", text) for _, text in others)
        and len(_rows_equal_to([labels], [label])) == 1
    )
