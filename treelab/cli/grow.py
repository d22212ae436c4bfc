"""The main command: one run, or with -m a sweep."""

import math
from argparse import Namespace
from collections.abc import Iterator
from itertools import product
from typing import Any

from hydra._internal.utils import get_args_parser
from hydra.types import RunMode

import treelab
from treelab.cli import arguments
from treelab.cli.composer import Composer, settings_of, short_errors
from treelab.cli.single import run_once
from treelab.cli.terminal import warn
from treelab.core.errors import TreelabError
from treelab.lab import sources
from treelab.lab.settings import KINDS
from treelab.registry import get_registry

Values = dict[str, Any]


def main(argv: list[str]) -> int:
    if argv == ["--version"]:
        print(f"treelab {treelab.__version__}")
        return 0
    parser = get_args_parser()
    parser.prog, parser.usage = "treelab", "treelab [-m] [KEY=VALUE ...]; see treelab --help"
    flags = parser.parse_intermixed_args(argv)
    typed = arguments.split(flags.overrides)
    composer = Composer(flags, arguments.listed(typed.pop("hydra.searchpath", "")))
    if "repeat" in typed:
        from treelab.cli.repeat import repeat

        repeat(composer, typed)
        return 0
    grid = Grid(composer, typed, flags)
    for problem in get_registry(composer.plugins).problems:
        warn(f"Warning: {problem}")
    if flags.help or flags.hydra_help or flags.cfg or flags.info or flags.shell_completion:
        flags.overrides = composer.overrides(grid.points[0])
        _describe(composer, parser, flags)
        return 0
    if grid.sweeping:
        from treelab.cli.sweep import sweep

        return sweep(composer, grid.points, grid.globbed)
    config = composer.compose(grid.points[0])
    run_once(composer, config, settings_of(config))
    return 0


class Grid:
    """Every combination of the values on the command line and in the experiment's file."""

    def __init__(self, composer: Composer, typed: dict[str, str], flags: Namespace) -> None:
        self.composer = composer
        self.sweeping = flags.multirun or typed.get("hydra.mode") == "MULTIRUN"
        self.globbed: set[str] = set()  # keys whose values came from glob()
        self.points: list[Values] = []
        has_own_config = flags.config_name or flags.config_path
        for first in self._combine({k: typed[k] for k in ("experiment", "plugins") if k in typed}):
            plugins = first.get("plugins") or []
            swept: dict[str, str] = {}
            if "experiment" in first or has_own_config:
                plugins, swept = self._peek(first, {} if has_own_config else dict.fromkeys(KINDS))
            composer.offer(plugins)
            rest = {key: text for key, text in (swept | typed).items() if key not in first}
            self.points += [first | each for each in self._combine(rest)]

    def _peek(self, first: Values, left_open: Values) -> tuple[list[str], dict[str, str]]:
        """An experiment's plugins and sweep, read before the options it names are on offer."""
        config = self.composer.compose(first | left_open)
        self.sweeping |= config.hydra.mode == RunMode.MULTIRUN
        params = config.hydra.sweeper.get("params") if self.sweeping else None
        lines = [f"{key}={value}" for key, value in (params or {}).items()]
        return settings_of(config).plugins, arguments.split(lines)

    def _combine(self, typed: dict[str, str]) -> Iterator[Values]:
        axes = {key: self._values(key, text) for key, text in typed.items()}
        if math.prod(map(len, axes.values())) > arguments.MAX_CELLS:
            raise TreelabError(f"Too many cells: a sweep's limit is {arguments.MAX_CELLS:,}.")
        return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))

    def _values(self, key: str, text: str) -> list[Any]:
        values = arguments.values(key, text, self.sweeping, self.composer.options)
        if arguments.is_glob(text):
            self.globbed.add(key)
        if key in ("data", "data.source"):
            values = [source for value in values for source in sources.expand(str(value))]
        if not values:
            raise TreelabError(f"{key}={text} has no values.")
        if len(values) > 1 and key.startswith(("hydra", "tracking", "resume", "metric")):
            raise TreelabError(f"{key} holds for a whole sweep, so it takes one value.")
        if len(values) > 1 and not self.sweeping:
            raise TreelabError(f"{key}={text} has {len(values)} values. Add -m to sweep over them.")
        return values


def _describe(composer: Composer, parser: Any, flags: Namespace) -> None:
    """Answer one of Hydra's own flags."""
    hydra, name = composer.hydra, composer.config_name
    with short_errors():
        if flags.help:
            hydra.app_help(name, parser, flags)
        elif flags.hydra_help:
            hydra.hydra_help(name, parser, flags)
        elif flags.cfg:
            hydra.show_cfg(name, flags.overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            hydra.show_info(flags.info, name, flags.overrides)
        else:
            raise TreelabError("treelab has no shell completion. See treelab --help.")
