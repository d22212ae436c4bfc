"""Presets: named sets of the ordinary choices."""

from collections.abc import Mapping
from typing import Any

from treelab.core.dataset import Task
from treelab.core.errors import unknown

AUTO = "auto"
DEFAULT_CRITERIA: dict[Task, str] = {"classification": "id3", "regression": "variance"}

PRESETS: dict[str, dict[Task, dict[str, Any]]] = {
    "id3": {"classification": {"criterion": "id3", "branching": "multiway", "pruning": "none"}},
    "auto": {
        "classification": {"criterion": "id3", "branching": "binary"},
        "regression": {"criterion": "variance", "branching": "binary"},
    },
}


def preset_choices(name: str, task: Task, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A preset's choices under overrides. Replacing a choice drops its parameters."""
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return PRESETS[name][task] | dict(overrides)
