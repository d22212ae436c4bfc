"""From what the user named to a table."""

from os import PathLike, fspath

from treelab.core.errors import TreelabError
from treelab.data.bundled import bundled_name, open_bundled
from treelab.data.layout import Layout
from treelab.data.table import Table

Source = str | PathLike[str]


def open_table(source: Source, layout: Layout) -> Table:
    """Open a bundled set, `openml:ID` or a file."""
    name = bundled_name(source)
    if not name and not fspath(source).startswith("openml:"):
        from treelab.data.formats.files import open_file

        return open_file(fspath(source), layout)
    if layout.columns:
        raise TreelabError(f"data.columns names a file's columns; {source} has its own names.")
    if name:
        return open_bundled(name)
    from treelab.data.formats.typed import open_openml

    return open_openml(fspath(source))
