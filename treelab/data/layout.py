"""What is known about a file before it is opened."""

from collections.abc import Sequence
from dataclasses import dataclass

from treelab.core.errors import TreelabError


@dataclass(frozen=True)
class Layout:
    """The user's options. None leaves the choice to the reader."""

    columns: Sequence[str] | None = None
    header: bool | int | None = None  # whether there is one, or its line
    sheet: str | int | None = None
    encoding: str | None = None
    expected: frozenset[str] = frozenset()  # at prediction, the name_key of each trained column

    def __post_init__(self) -> None:
        header = self.header
        if not (header is None or header is False or (isinstance(header, int) and header > 0)):
            raise TreelabError(
                f"data.header is true, false or the header's line, counting from 1; not {header!r}."
            )
        if isinstance(self.columns, str | int):
            raise TreelabError("data.columns is a list of names, such as [age,income,class].")
