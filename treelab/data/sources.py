"""From what the user named to a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

from treelab.core.errors import TreelabError
from treelab.data.bundled import bundled_name, open_bundled
from treelab.data.table import Table

Source = str | PathLike[str]


@dataclass(frozen=True)
class Layout:
    """What the user says about a file. None leaves it to the reader."""

    columns: Sequence[str] | None = None
    header: bool | int | None = None  # whether there is one, or its line
    sheet: str | int | None = None
    encoding: str | None = None


def open_table(source: Source, layout: Layout) -> Table:
    if name := bundled_name(source):
        return open_bundled(name)
    import numpy as np
    import pandas as pd

    from treelab.data.bundled import BundledTable

    try:
        frame = pd.read_csv(source, keep_default_na=False, na_values=["", "?"])
    except ValueError as error:
        raise TreelabError(str(error)) from None
    arrays = {
        name: np.array(cells, float) if cells.dtype.kind in "if" else np.array(cells, str)
        for name, cells in frame.items()
    }
    return BundledTable(
        source=str(source), names=list(frame), row_numbers=np.arange(len(frame)), arrays=arrays
    )
