"""Lets MLflow load a tree's Python export. It is copied into each model, and imports no treelab."""

import runpy
from typing import Any

import numpy as np
import pandas as pd


class Model:
    def __init__(self, tree: Any, names: list[str]) -> None:
        """`names` are all the training columns, for rows that come without any."""
        self.tree, self.names = tree, names

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> Any:
        """Each row's prediction; or, given the parameter `proba`, a column for each class."""
        frame = _as_frame(data)
        if list(frame) == list(range(len(self.names))):
            frame = frame.set_axis(self.names, axis=1)
        rows = frame.rename(columns=str).to_dict("records")
        if params and params.get("proba"):
            return pd.DataFrame(map(self.tree.predict_proba, rows), index=frame.index)
        return pd.Series(map(self.tree.predict, rows)).to_numpy()


def _load_pyfunc(path: str) -> Model:
    module = runpy.run_path(path)
    return Model(module["TREE"], module["NAMES"])


def _as_frame(data: Any) -> pd.DataFrame:
    """MLflow's server may wrap any value in an array, and a dict is one row or whole columns."""
    if isinstance(data, dict):
        columns = {name: np.atleast_1d(np.asarray(v, dtype=object)) for name, v in data.items()}
        return pd.DataFrame(columns)
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return pd.DataFrame(data).map(lambda v: v.item() if isinstance(v, np.ndarray) else v)
    return pd.DataFrame(data)
