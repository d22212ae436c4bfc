"""A tree as an MLflow model: its Python export and a loader, with no pickle and no treelab."""

import os
import warnings
from importlib.metadata import version
from importlib.resources import files
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from treelab.core.tree import Tree
from treelab.views.exports.python import as_python

if TYPE_CHECKING:
    from mlflow import MlflowClient

ARTIFACT, LOADER = "model", "treelab_pyfunc"
REQUIREMENTS = ("mlflow", "pandas")  # not treelab: that name on PyPI is not ours


def log_model(tree: Tree, client: "MlflowClient", run_id: str) -> str:
    """Add the model to a run's artifacts, and return its URI."""
    with TemporaryDirectory() as scratch:
        save_model(tree, Path(scratch, ARTIFACT))
        client.log_artifacts(run_id, str(Path(scratch, ARTIFACT)), ARTIFACT)
    return f"runs:/{run_id}/{ARTIFACT}"


def save_model(tree: Tree, folder: str | PathLike[str]) -> None:
    """Write a new folder that `mlflow.pyfunc.load_model` and `mlflow models serve` take."""
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow.pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ParamSchema, ParamSpec

    names = [column.name for column in tree.columns]
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        code = Path(scratch, "tree_model.py")
        code.write_text(f"{as_python(tree)}NAMES = {names!r}\n", encoding="utf-8")
        mlflow.pyfunc.save_model(
            os.fspath(folder),
            loader_module=LOADER,
            code_paths=[str(files("treelab.views.exports") / f"{LOADER}.py")],
            data_path=str(code),
            # No input schema: MLflow would refuse integers for a float column, or gaps in integers.
            signature=ModelSignature(params=ParamSchema([ParamSpec("proba", "boolean", False)])),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
