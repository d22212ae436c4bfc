"""One run: read the data, grow a tree, test the learner, and fill a folder."""

import json
import platform
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import treelab
from treelab import plugins
from treelab.core.blame import blame
from treelab.core.errors import NotApplicable, TreelabError
from treelab.core.tree import Tree
from treelab.lab import sources
from treelab.lab.cell import Cell
from treelab.lab.choices import learner_for, options_of, preset_of
from treelab.lab.evaluation import Evaluation, evaluate
from treelab.lab.folds import plan_folds
from treelab.lab.records import Record, clear
from treelab.lab.settings import Settings
from treelab.registry import get_registry
from treelab.views.picture import as_png, as_svg
from treelab.views.text import as_text
from treelab.views.thresholds import shortened
from treelab.views.trace import as_trace

Progress = Callable[[float], None]
LIBRARIES = ("numpy", "numba", "hydra-core", "mlflow")
RIVALS_CELLS = 1_000_000
SAVED_LINES = 100_000  # of tree.txt
SAVED_NODES, SAVED_COLUMNS = 1000, 100  # of trace.txt


class Run:
    """Making one reads the data and checks the choices. Then call grow, test and save in turn."""

    tree: Tree
    seconds: float
    evaluation: Evaluation

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loaded = sources.load(settings)
        self.dataset = self.loaded.dataset
        self.options = options_of(settings, self.dataset.task)
        criterion = self.options.get("criterion")
        if criterion and criterion.task != self.dataset.task:
            is_text = any(isinstance(label, str) for label in self.dataset.classes)
            or_task = "" if is_text else f", or add task={criterion.task}"
            raise NotApplicable(
                f"Criterion {criterion.name!r} is for {criterion.task}, but the target "
                f"{self.dataset.target.name!r} was read for {self.dataset.task}. Choose another "
                f"criterion or none, or name another data.target{or_task}."
            )
        self.learner = learner_for(settings, self.dataset)
        self.folds = plan_folds(self.loaded, settings)

    def grow(self, progress: Progress | None = None, rivals: bool = False) -> None:
        """With `rivals`, a tree from modest data keeps its competing splits, for the viewer."""
        trace = self.settings.trace or (rivals and self.dataset.X.size <= RIVALS_CELLS)
        start = time.perf_counter()
        self.tree = self.learner.fit(self.dataset, trace=trace, progress=progress)
        self.seconds = time.perf_counter() - start

    @cached_property
    def shown(self) -> Tree:
        """The tree for the screen and the picture."""
        return shortened(self.tree, self.dataset)

    def test(self, progress: Progress = lambda share: None) -> None:
        self.evaluation = evaluate(
            self.learner, self.dataset, self.folds, self.tree, self.seconds, progress
        )

    def save(self, folder: Path, data: str, learner: str) -> Record:
        """Write the results under these labels. The record comes last, and marks them whole."""
        tree, result = self.tree, self.evaluation
        settings = replace(self.settings, preset=preset_of(self.settings))
        texts = {
            "config.yaml": settings.as_yaml(),
            "tree.txt": as_text(
                tree, max_lines=SAVED_LINES if tree.n_nodes > SAVED_LINES else None
            ),
            "tree.svg": as_svg(self.shown),
            "metrics.json": json.dumps(result.metrics, indent=2),
        }
        if result.confusion:
            texts["confusion.json"] = json.dumps(result.confusion, indent=2, ensure_ascii=False)
        if settings.trace:
            texts["trace.txt"] = as_trace(tree, settings.units, SAVED_NODES, SAVED_COLUMNS)
        clear(folder)
        tree.save(folder / "tree.json")
        for name, text in texts.items():
            (folder / name).write_text(text.rstrip("\n") + "\n", encoding="utf-8")
        if settings.png:
            (folder / "tree.png").write_bytes(as_png(self.shown))
        cell = Cell(
            data,
            learner,
            self.dataset.task,
            folds_id=self.fingerprints["folds"],
            folds=result.folds,
            metrics=result.metrics,
            tree_path=folder / "tree.json",
        )
        record = Record(cell, settings.recorded(), self.key, self.fingerprints, _versions())
        record.write(folder)
        return record

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        registry = get_registry(self.settings.plugins)
        data = sources.fingerprint(self.dataset)
        code = sources.digest(_own_code(), *map(registry.fingerprint, self.options.values()))
        return {"data": data, "folds": self.folds.id(data), "code": code}

    @cached_property
    def key(self) -> str:
        """Equal for two runs only if their settings, data, folds and code are."""
        parts: Any = self.settings.recorded(), self.settings.tracking.model, self.fingerprints
        return sources.digest(repr(parts))


def explain(error: BaseException) -> str:
    """An error in one line. If it is a fault in code, that says where."""
    if isinstance(error, TreelabError | OSError):
        return str(error)
    return blame(error)


@cache
def _own_code() -> str:
    folders = Path(treelab.__file__).parent, Path(plugins.__file__).parent
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    return sources.digest(*(file.read_bytes() for file in files))


@cache
def _versions() -> dict[str, str]:
    own = {"treelab": treelab.__version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES}
