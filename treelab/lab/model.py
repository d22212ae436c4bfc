"""A tree as an MLflow model: one Python file, which needs neither pickle nor treelab."""

import os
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

ARTIFACT = "model"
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

    wrapper = files("treelab.views.exports").joinpath("pyfunc.py").read_text("utf-8")
    names = [column.name for column in tree.columns]
    ending = f"from mlflow.models import set_model\n\nset_model(TreeModel(TREE, {names!r}))\n"
    with TemporaryDirectory() as scratch:
        code = Path(scratch, "tree_model.py")
        code.write_text("\n\n".join([as_python(tree), wrapper, ending]), encoding="utf-8")
        mlflow.pyfunc.save_model(
            os.fspath(folder),
            python_model=str(code),
            # No input schema: MLflow would refuse integers for a float column, or gaps in integers.
            signature=ModelSignature(params=ParamSchema([ParamSpec("proba", "boolean", False)])),
            pip_requirements=[f"{name}=={version(name)}" for name in REQUIREMENTS],
        )
