"""New rows, with a tree's predictions beside them."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from treelab.core.errors import TreelabError
from treelab.core.tree import Tree
from treelab.views.paths import row_paths

if TYPE_CHECKING:
    import pandas as pd


def predict_table(
    tree: Tree, rows: Any, *, proba: bool = False, path: bool = False, **reader_options: Any
) -> "pd.DataFrame":
    """The rows, then `proba_CLASS` for each class and `path` if asked for, then `prediction`.

    `rows` is whatever `Tree.predict` takes, or the path of a file, whose cells are kept as text.
    """
    import pandas as pd

    if isinstance(rows, str | PathLike):
        from treelab.data import read_like

        read = read_like(rows, tree.columns, tree.used_columns, **reader_options)
        frame, matrix = read.cells.to_pandas(), read.X
    elif reader_options:
        raise TreelabError(f"{', '.join(reader_options)}: only a file takes the reader's options.")
    else:
        matrix = tree.encode(rows)
        if hasattr(rows, "__arrow_c_stream__") and not isinstance(rows, pd.DataFrame):
            frame = pd.DataFrame(rows.to_pandas())
        else:
            frame = pd.DataFrame(rows)
        if isinstance(frame.columns, pd.RangeIndex) and frame.shape[1] == len(tree.columns):
            frame = frame.set_axis([column.name for column in tree.columns], axis=1)
    added = added_columns(tree, matrix, proba, path)
    frame = frame.set_axis(kept_names(list(frame), list(added)), axis=1)
    return pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)


def added_columns(tree: Tree, matrix: np.ndarray, proba: bool, path: bool) -> dict[str, np.ndarray]:
    """What the tree says of encoded rows, by column name. `prediction` is last."""
    added = {}
    if proba:
        if not tree.target.is_categorical:
            raise TreelabError("A regression tree has no class probabilities. Leave out `proba`.")
        shares = tree.estimates_for(matrix).T
        added = {f"proba_{c}": p for c, p in zip(tree.target.categories, shares, strict=True)}
    if path:
        added["path"] = row_paths(tree, matrix)
    return added | {"prediction": tree.label(tree.outcomes_for(matrix))}


def kept_names(names: Sequence[Any], added: Sequence[str]) -> list[Any]:
    """The input's column names, with `input_` before each that an added column would repeat."""
    taken, kept = {*names, *added}, list(names)
    for j in (j for j, name in enumerate(names) if name in added):
        while kept[j] in taken:
            kept[j] = f"input_{kept[j]}"
        taken.add(kept[j])
    return kept
