"""The result of one learner on one data set: what a sweep makes and a comparison reads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Status = Literal["done", "failed", "not_applicable"]


@dataclass(frozen=True)
class Cell:
    """One data set, one learner, and what came of it.

    Attributes:
        data: Name of the data set.
        learner: Label made from the swept keys that are not about the data.
        task: "classification" or "regression"; empty if the data could not be read.
        status: Whether the cell finished.
        message: Why it failed or does not apply.
        folds_id: Hash of the data and the exact folds. Cells are paired only if it is equal.
        folds: Each metric's value in each fold, with `train_rows` and `test_rows`.
        metrics: The numbers of metrics.json.
        tree_path: The saved tree, grown on all the training rows.
        run_id: The cell's run in MLflow.
    """

    data: str
    learner: str
    task: str = ""
    status: Status = "done"
    message: str = ""
    folds_id: str = ""
    folds: dict[str, list[float]] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    tree_path: Path | None = None
    run_id: str | None = None
