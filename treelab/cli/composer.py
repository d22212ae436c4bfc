"""Hydra's side of the command: its config groups, and a config for each set of values."""

import os
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from treelab import data
from treelab.cli.arguments import written
from treelab.core.errors import TreelabError, unknown
from treelab.lab.settings import KINDS, Settings, absolute, escaped
from treelab.lab.sources import located
from treelab.presets import AUTO, PRESETS
from treelab.registry import get_registry

DEFAULT = "default"  # the option of a group that leaves the choice open
# Mappings of Hydra's that take keys of any name.
OPEN_KEYS = ("hydra.launcher.ray.", "hydra.job.env_set", "hydra.callbacks", "hydra.sweeper.params")


class _SharedStore:
    """Stands for the ConfigStore, which Hydra would copy whole, thrice, for every config."""

    def __getattr__(self, name: str) -> Any:
        return getattr(ConfigStore.instance(), name)


class Composer:
    def __init__(self, flags: Namespace, searched: Iterable[str] = ()) -> None:
        version.setbase("1.3")
        self.config_name = flags.config_name or "config"
        own = absolute(flags.config_path) if flags.config_path else "pkg://treelab.conf"
        search_path = create_config_search_path(own)
        if flags.config_dir:
            if not os.path.isdir(flags.config_dir):
                raise TreelabError(f"--config-dir {flags.config_dir}: there is no such folder.")
            # The user's experiments come before ours, but a config.yaml of theirs must not.
            is_app = Path(flags.config_dir, "config.yaml").exists()
            add = search_path.append if is_app else search_path.prepend
            add("command-line", f"file://{absolute(flags.config_dir)}")
        for path in searched:
            search_path.append("command-line", path)
        GlobalHydra.instance().clear()
        self.hydra = Hydra.create_main_hydra2("treelab", search_path)
        GlobalHydra.instance().clear()
        self.loader = cast(Any, self.hydra.config_loader)
        self.loader.repository.get_schema_source().store = _SharedStore()
        self.plugins: list[str] = []

        self._store = ConfigStore.instance().store
        for group in ("data", "preset", "experiment", "weights", *KINDS):
            ConfigStore.instance().repo.pop(group, None)
        for name in data.BUNDLED:
            self._store(name, {"source": name}, group="data")
        for name in PRESETS:
            self._store(name, {"name": name}, group="preset")
        for kind in ("preset", *KINDS):
            self._store(DEFAULT, {"name": None}, group=kind)

    def offer(self, plugins: Iterable[str]) -> None:
        """Make an option of every name that the installed plugins and these files offer."""
        self.plugins = list(map(absolute, plugins))
        for kind in KINDS:
            for entry in get_registry(self.plugins).entries(kind):
                for name in (entry.option.name, *entry.option.aliases):
                    self._store(name, {"name": entry.option.name}, group=kind)

    def add_experiment(self, name: str, config: Any) -> None:
        self._store(name, config, "experiment", package="_global_")

    def options(self, group: str) -> list[str]:
        """What glob(*) stands for: no aliases."""
        if group in KINDS:
            return [each.option.name for each in get_registry(self.plugins).entries(group)]
        return [name for name in self.loader.repository.get_group_options(group) if name != DEFAULT]

    def overrides(self, values: Mapping[str, Any]) -> list[str]:
        groups_first = sorted(values, key=lambda key: "." in key)
        insist = "experiment" in values
        return [line for key in groups_first for line in self._lines(key, values[key], insist)]

    def compose(self, values: Mapping[str, Any]) -> DictConfig:
        with short_errors():
            return self.loader.load_configuration(
                self.config_name, self.overrides(values), RunMode.RUN
            )

    def settings(self, points: Iterable[Mapping[str, Any]]) -> Iterator[Settings]:
        """Each point's settings. Composing is slow, so points that differ in a file share one."""
        named, configs = {None, *self.options("data")}, {}
        for point in points:
            is_file = point.get("data") not in named and "data.source" not in point
            key = repr({k: v for k, v in point.items() if k != "data" or not is_file})
            if key not in configs:
                configs[key] = self.compose(point)
            if is_file:
                configs[key].data.source = escaped(point["data"])
            yield settings_of(configs[key])

    def context(self, config: DictConfig) -> HydraContext:
        return HydraContext(config_loader=self.loader, callbacks=Callbacks(config))

    def _lines(self, key: str, value: Any, insist: bool) -> list[str]:
        if key.startswith("hydra"):
            add = "++" if key.startswith(OPEN_KEYS) else ""
            return [f"{add}{key}={written(value, literal=False)}"]
        if key == "tree.class_weight" and isinstance(value, dict):
            # Hydra's grammar has no quoted keys, so the mapping goes in as a config of its own.
            name = f"weights_{abs(hash(repr(value)))}"
            self._store(name, {"class_weight": value}, "weights", package="tree")
            return [f"+weights={name}"]
        if key == "experiment" and str(value).endswith((".yaml", ".yml")):
            with short_errors():
                node = OmegaConf.load(absolute(value))
            value = re.sub(r"\W", "_", Path(value).stem)
            self.add_experiment(value, node)
        options = [] if "." in key else self.loader.repository.get_group_options(key)
        if not options:
            return [f"++{key}={written(value)}"]
        name = DEFAULT if value is None else str(value)
        if name in options:
            return [f"{key}={written(name)}", *(self._contents(key, name) if insist else ())]
        if key in KINDS:
            name = name if name == AUTO else get_registry(self.plugins).get(key, name).name
            return [f"++{key}.name={written(name)}"]
        if key == "data":
            return [f"++data.source={written(name)}"]
        if key == "tracking" and ("://" in name or name.endswith(".db")):
            return [f"++tracking.uri={written(name)}", "++tracking.enabled=true"]
        raise unknown(key, name, self.options(key))

    def _contents(self, group: str, name: str) -> list[str]:
        """An option's keys as overrides, which win even where an experiment sets the same keys."""
        with short_errors():
            option = self.loader.repository.load_config(f"{group}/{name}")
        if group == "experiment" or option.header.get("package"):
            return []
        keys: Any = OmegaConf.to_container(option.config)
        return [f"++{group}.{key}={written(value, literal=False)}" for key, value in keys.items()]


def settings_of(config: DictConfig) -> Settings:
    with short_errors():
        task = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        plain: Any = OmegaConf.to_container(task, resolve=True)
    experiment = config.hydra.runtime.choices.get("experiment")
    if experiment and isinstance(plain.get("tracking"), dict):
        plain["tracking"]["experiment"] = plain["tracking"].get("experiment") or experiment
    return located(Settings.from_config(plain))


@contextmanager
def short_errors() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        raise unknown(group or "config", name, error.options or ()) from error
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        lines = f"{error}\n{error.__cause__ or ''}".strip().splitlines()
        lines = [line for line in lines if not line.startswith("To append")]  # misleading advice
        raise TreelabError(f"Bad configuration: {' '.join(map(str.strip, lines[:4]))}") from error
