"""Grow, explain and compare decision trees. Each public name loads when it is first used."""

from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.1.0"

# In a checkout, conf/ and plugins/ lie beside this package instead of inside it.
if not (Path(__file__).parent / "plugins").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

_HOMES = {
    "NO_BRANCH": "core.splits",
    "Node": "core.editing",
    "Splits": "core.splits",
    "branch_of": "core.splits",
    "from_nodes": "core.editing",
    "to_nodes": "core.editing",
    "Branching": "core.branching",
    "Criterion": "core.criterion",
    "Cuts": "core.branching",
    "Dataset": "core.dataset",
    "EVERY_CUT": "core.branching",
    "Finalists": "core.criterion",
    "Learner": "learner",
    "Maps": "core.branching",
    "Pruner": "core.pruner",
    "Singles": "core.branching",
    "Split": "core.splits",
    "Tally": "core.branching",
    "Training": "core.pruner",
    "Tree": "core.tree",
    "TreeClassifier": "estimators",
    "TreeRegressor": "estimators",
    "TreelabError": "core.errors",
    "conditional_entropy": "by_hand",
    "entropy": "by_hand",
    "gain_ratio": "by_hand",
    "gini": "by_hand",
    "export": "views.exports",
    "helper": "core.jit",
    "hookimpl": "hookspecs",
    "information_gain": "by_hand",
    "kernel": "core.jit",
    "load_results": "lab.history",
    "load_tree": "core.tree_file",
    "read_table": "data",
    "one_table_at_a_time": "slow",
    "predict_table": "predictions",
    "plot_impurity": "by_hand",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'treelab' has no attribute {name!r}")
    return getattr(import_module(f"treelab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
