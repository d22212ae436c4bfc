"""Handing a sweep's jobs to Hydra's launcher, with a progress bar."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from joblib import cpu_count, effective_n_jobs
from omegaconf import DictConfig, OmegaConf
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from treelab.cli.composer import Composer, short_errors
from treelab.cli.terminal import compilation_notice
from treelab.core.errors import TreelabError
from treelab.lab import cluster
from treelab.lab.plan import Job
from treelab.lab.records import RECORD
from treelab.lab.run import explain
from treelab.lab.sweep import Outcome, Sweep

RESUME = "Finished cells are kept: add resume=true to run the rest."


def workers(config: DictConfig, uri: str | None) -> AbstractContextManager[bool]:
    """Get the launcher's workers ready. Gives whether they are on other machines."""
    if "ray" not in config.hydra.launcher:
        return nullcontext(False)
    ray: Any = OmegaConf.to_container(config.hydra.launcher.ray, resolve=True)
    return cluster.joined(ray["init"], ray["remote"].get("num_cpus", 1), uri)


def sharing_cores(config: DictConfig, jobs: list[Job]) -> list[Job]:
    """The jobs, with no more threads each than a worker's share of the cores."""
    launcher = config.hydra.launcher
    if "ray" in launcher:
        share = int(launcher.ray.remote.get("num_cpus", 1))
    elif "n_jobs" in launcher:
        share = cpu_count() // min(effective_n_jobs(launcher.n_jobs), len(jobs))
    else:
        return jobs

    def limited(threads: int | None) -> int | None:
        return threads and max(share if threads < 0 else min(threads, share), 1)

    return [
        replace(job, settings=replace(job.settings, n_jobs=limited(job.settings.n_jobs)))
        for job in jobs
    ]


def launch(
    composer: Composer, config: DictConfig, sweep: Sweep, folder: Path, is_remote: bool
) -> list[Outcome]:
    # Hydra adds its own keys to each job's.
    points = [{k: v for k, v in j.point.items() if not k.startswith("hydra")} for j in sweep.jobs]
    with short_errors():
        context = composer.context(config)
        context.callbacks.on_multirun_start(config=config, config_name=composer.config_name)
        launcher = Plugins.instance().instantiate_launcher(context, partial(_work, sweep), config)
    count = partial(_count_records, folder, time.time())
    try:
        with _progress(sweep.parent.count_cells if is_remote and sweep.parent else count, points):
            returns = launcher.launch(list(map(composer.overrides, points)), initial_job_idx=0)
        outcomes = [each.return_value for each in returns]
    except Exception as error:  # cells report their own faults, so a worker or disk is lost
        raise TreelabError(f"The sweep stopped. {explain(error)}\n{RESUME}") from error
    context.callbacks.on_multirun_end(config=config, config_name=composer.config_name)
    return outcomes


def _work(sweep: Sweep, _: DictConfig) -> Outcome:
    hydra = HydraConfig.get()
    with compilation_notice():
        return sweep.work(hydra.job.num, Path(hydra.runtime.output_dir))


def _count_records(folder: Path, since: float) -> int:
    return sum(file.stat().st_mtime >= since for file in folder.glob(f"*/{RECORD}"))


@contextmanager
def _progress(count: Callable[[], int], jobs: list[Any]) -> Iterator[None]:
    """Launchers report only at their end, so a thread counts the results as they land."""
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    over = threading.Event()

    def watch() -> None:
        pause = 0.25
        while not over.wait(pause):
            start = time.monotonic()
            with suppress(OSError, TreelabError):
                bar.update(task, completed=count())
            pause = max(0.25, 20 * (time.monotonic() - start))

    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("Cells", total=len(jobs))
        watcher = threading.Thread(target=watch, daemon=True)
        if bar.console.is_terminal:
            watcher.start()
        try:
            yield
        finally:
            over.set()
        if watcher.is_alive():
            watcher.join()
        bar.update(task, completed=len(jobs))
