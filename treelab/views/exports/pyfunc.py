"""The end of an MLflow model's code file, which starts with the tree's Python export."""

from typing import Any

import pandas as pd
from mlflow.pyfunc import PythonModel


class TreeModel(PythonModel):
    def __init__(self, tree: Any, names: list[str]) -> None:
        """`names` are all the training columns, for rows that come without any."""
        self.tree, self.names = tree, names

    # Annotating `model_input` would make MLflow refuse every other type of input.
    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        """Each row's prediction; or, given the parameter `proba`, a column for each class."""
        is_one_row = isinstance(model_input, dict) and all(
            getattr(value, "ndim", isinstance(value, list | tuple)) == 0
            for value in model_input.values()
        )
        if is_one_row:
            model_input = {name: pd.Series([v]).map(_item) for name, v in model_input.items()}
        frame = pd.DataFrame(model_input)
        if list(frame) == list(range(len(self.names))):
            frame = frame.set_axis(self.names, axis=1)
        rows = frame.rename(columns=str).to_dict("records")
        if params and params.get("proba"):
            return pd.DataFrame(map(self.tree.predict_proba, rows), index=frame.index)
        return pd.Series(map(self.tree.predict, rows)).to_numpy()


def _item(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else value
