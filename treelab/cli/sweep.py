"""A sweep, from its points to its verdict."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from treelab.cli import launch
from treelab.cli.composer import Composer, settings_of, short_errors
from treelab.cli.terminal import say, warn
from treelab.cli.wording import place, tracked
from treelab.core.errors import TreelabError, unknown
from treelab.lab import cluster
from treelab.lab.cell import Cell
from treelab.lab.comparison import compare, summary, write_report
from treelab.lab.comparison.measures import MEASURES
from treelab.lab.history import Parent, fetch
from treelab.lab.plan import Job, Values, plan, varying
from treelab.lab.sources import digest
from treelab.lab.sweep import Outcome, Sweep, finished_in_folders
from treelab.lab.tracking import Store, TrackingError, store_uri

REPORT_FILE = re.compile(r"(report|results|folds|ranks|pairs)(-\w+)?\.(html|csv|tex|svg)")


def sweep(composer: Composer, points: Sequence[Values], globbed: Collection[str]) -> int:
    config = composer.compose(points[0])
    first = settings_of(config)
    if first.metric not in (None, *MEASURES):
        raise unknown("metric", first.metric, MEASURES)
    settings = list(composer.settings(points))
    jobs = launch.sharing_cores(config, plan(points, settings, globbed))
    with short_errors():
        folder = Path(config.hydra.sweep.dir).absolute()
    uri = store_uri(first.tracking.uri) if first.tracking.enabled else None

    with launch.workers(config, uri) as is_remote:
        say(f"Running {_counted(len(jobs))} in {place(folder)}")
        parent = _start(jobs, uri, is_remote) if uri else None
        with _ending_on_error(parent):
            finished = {}
            if first.resume:
                finished = parent.finished() if parent else finished_in_folders(folder)
            work = Sweep(jobs, parent, finished)
            outcomes = launch.launch(composer, config, work, folder, is_remote)

    with _ending_on_error(parent):
        cells = list(_gather(outcomes, folder, uri if is_remote else None))
        _remark(jobs, outcomes)
        if not cells:
            raise TreelabError("None of the options that glob() matched applies here.")
        show_comparison(cells, first.metric, folder)
    has_failed = any(cell.status == "failed" for cell in cells)
    if parent:
        with _warning_if_untracked():
            files = [file for file in folder.iterdir() if REPORT_FILE.fullmatch(file.name)]
            parent.end("FAILED" if has_failed else "FINISHED", files)
            say(tracked(parent.store, parent.run_id))
    return int(has_failed or all(cell.status != "done" for cell in cells))


def show_comparison(cells: list[Cell], metric: str | None, folder: Path) -> None:
    comparison = compare(cells, metric)
    say(f"\n{summary(comparison).rstrip()}")
    say(f"\nReport: {place(write_report(comparison, folder))}")


def _start(jobs: list[Job], uri: str, is_remote: bool) -> Parent | None:
    """The sweep's run in MLflow. Only a cluster cannot do without one."""
    settings = jobs[0].settings
    name = " x ".join(varying([job.point for job in jobs])) or "sweep"
    key = digest(repr([job.settings.recorded() for job in jobs]))
    try:
        store = Store.open(uri, settings.tracking.experiment)
        if is_remote:
            cluster.refuse_local_artifacts(store)
        return Parent.start(store, name, key, settings.resume)
    except TrackingError as error:
        if is_remote:
            raise
        warn(f"Warning: results will be saved, but tracking failed. {error}")
        return None


def _gather(outcomes: list[Outcome], folder: Path, remote: str | None) -> Iterator[Cell]:
    """The cells, after copying into `folder` the files that were written on other machines."""
    for number, (record, _, _) in enumerate(outcomes):
        if record and remote:
            record = record.with_cell(tree_path=None)
            if record.cell.run_id:
                with _warning_if_untracked():
                    copy = fetch(remote, record.cell.run_id, folder / str(number))
                    record = record.with_cell(tree_path=copy.cell.tree_path)
        if record:
            yield record.cell


def _remark(jobs: list[Job], outcomes: list[Outcome]) -> None:
    if jobs[0].settings.resume:
        reused = sum(each.reused for each in outcomes)
        say(f"Reused {_counted(reused)}, and ran {len(outcomes) - reused:,}.")
    if left_out := sum(each.record is None for each in outcomes):
        say(f"Left out {_counted(left_out)} from glob() that did not apply.")
    if errors := [each.tracking_error for each in outcomes if each.tracking_error]:
        warn(f"Warning: tracking failed for {_counted(len(errors))}. {errors[0]}")
    points = [job.point for job in jobs]
    if len({job.learner for job in jobs}) > 1:
        for key in filter(re.compile(r"(cv|seed)\b").match, varying(points)):
            say(
                f"Each value of {key} counts below as a data set. They share rows, so tests across "
                "them overstate the evidence. To repeat folds, use cv.repeats."
            )


@contextmanager
def _ending_on_error(parent: Parent | None) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        if parent:
            with suppress(TrackingError):
                parent.end("KILLED")
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt(launch.RESUME) from None
        raise


@contextmanager
def _warning_if_untracked() -> Iterator[None]:
    try:
        yield
    except TrackingError as error:
        warn(f"Warning: tracking failed. {error}")


def _counted(cells: int) -> str:
    return "1 cell" if cells == 1 else f"{cells:,} cells"
