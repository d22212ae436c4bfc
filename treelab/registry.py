"""Finding plugins and looking up what they offer. The one place that talks to pluggy."""

import runpy
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import pluggy

from treelab import hookspecs
from treelab.core.errors import unknown

HOOKS = {
    "criterion": "treelab_criteria",
    "branching": "treelab_branchings",
    "pruning": "treelab_pruners",
}
BUILT_IN = ("criteria", "branchings", "pruners")


class Entry(NamedTuple):
    option: Any
    source: str  # the package or file that offers it


class Registry:
    def __init__(self, files: tuple[str, ...]) -> None:
        manager = pluggy.PluginManager("treelab")
        manager.add_hookspecs(hookspecs)
        for name in BUILT_IN:
            manager.register(import_module(f"treelab.plugins.{name}"))
        for file in files:
            manager.register(type("Plugin", (), runpy.run_path(file)), name=file)
        self._entries = {
            kind: [
                Entry(option, each.plugin_name)
                for each in getattr(manager.hook, hook).get_hookimpls()
                for option in each.function()
            ]
            for kind, hook in HOOKS.items()
        }

    def entries(self, kind: str) -> list[Entry]:
        """Every option of a kind: "criterion", "branching" or "pruning"."""
        return self._entries[kind]

    def get(self, kind: str, name: str) -> Any:
        for option, _ in self._entries[kind]:
            if name == option.name or name in option.aliases:
                return option
        raise unknown(kind, name, [option.name for option, _ in self._entries[kind]])


def get_registry(files: Iterable[str] = ()) -> Registry:
    """The built-in and installed plugins, and those in `files`."""
    return _cached(tuple(map(str, files)))


_cached = cache(Registry)
