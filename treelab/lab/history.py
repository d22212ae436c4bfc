"""Sweeps in MLflow, and reading results back from it."""

import json
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from treelab.core.errors import TreelabError, unknown
from treelab.lab.cell import Cell
from treelab.lab.plan import learner_labels
from treelab.lab.records import FILES, RECORD, Record, clear
from treelab.lab.settings import flattened
from treelab.lab.tracking import Store, artifacts_of, client_for, existing_store, guarded, shown

if TYPE_CHECKING:
    import pandas as pd

IS_RUN = "tags.`treelab.kind` = 'run'"
IS_SWEEP = "tags.`treelab.kind` = 'sweep'"
FOR_REPORTS = ("tree.json", "confusion.json", RECORD)
MEMBERS = "treelab.members"  # on a sweep: the name of the tag that its cells carry


@dataclass(frozen=True)
class Parent:
    """A sweep's run. Its cells are marked by a tag, since a reused one has an earlier parent."""

    store: Store
    run_id: str
    tag: str

    @classmethod
    def start(cls, store: Store, name: str, key: str, resume: bool) -> Self:
        """Begin a sweep, or take up the unfinished one that has this key."""
        tag = f"treelab.in.{uuid.uuid4().hex[:12]}"
        with guarded(store.uri):
            same = f"{IS_SWEEP} and tags.`treelab.key` = '{key}'"
            last = next(_search(store.uri, [store.experiment_id], same), None) if resume else None
            if last and last.info.status != "FINISHED":
                run_id = last.info.run_id
                store.client.update_run(run_id, status="RUNNING")
            else:
                run_id = store.start(name, {"treelab.kind": "sweep", "treelab.key": key})
            store.client.set_tag(run_id, MEMBERS, tag)
        return cls(store, run_id, tag)

    def finished(self) -> dict[str, str]:
        """The id of each finished run in the experiment, by its key."""
        runs = self._search(f"{IS_RUN} and attributes.status = 'FINISHED'")
        return {run.data.tags["treelab.key"]: run.info.run_id for run in runs}

    def count_cells(self) -> int:
        return len(self._search(f"tags.`{self.tag}` LIKE '%'"))

    def end(self, status: str, files: Sequence[Path] = ()) -> None:
        """Keep the report, and close any cell whose worker died while it was logging."""
        own = f"tags.`mlflow.parentRunId` = '{self.run_id}' and attributes.status = 'RUNNING'"
        with guarded(self.store.uri):
            for run in self._search(own):
                self.store.client.set_terminated(run.info.run_id, "KILLED")
            for file in files:
                artifacts_of(self.store.uri, self.run_id).log_artifact(str(file))
            self.store.client.set_terminated(self.run_id, status)

    def _search(self, condition: str) -> list[Any]:
        with guarded(self.store.uri):
            return list(_search(self.store.uri, [self.store.experiment_id], condition))


class Results(NamedTuple):
    description: str
    cells: list[Cell]


def fetch(uri: str, run_id: str, folder: Path, names: Sequence[str] = FILES) -> Record:
    """Copy a recorded run's files to a folder."""
    with guarded(uri):
        artifacts = artifacts_of(uri, run_id)
        stored = {file.path for file in artifacts.list_artifacts(None)}
        if RECORD not in stored:
            raise FileNotFoundError(f"run {run_id} has no {RECORD}; were its artifacts moved?")
        clear(folder)
        for name in filter(stored.__contains__, names):
            artifacts.download_artifacts(name, str(folder))
        return Record.read(folder).with_cell(run_id=run_id)


def read_results(
    folder: Path,
    experiment: str | None = None,
    uri: str | None = None,
    sweep: str | None = None,
    pooled: bool = False,
) -> Results:
    """The cells of a sweep, by default the latest, with their trees copied into `folder`.

    If `pooled`, or if there is no sweep, the latest run of each learner on each data set instead.
    """
    uri = existing_store(uri)
    with guarded(uri):
        names = {each.name: each.experiment_id for each in client_for(uri).search_experiments()}
        if experiment is not None and experiment not in names:
            raise unknown("MLflow experiment", experiment, sorted(names.keys() - {"Default"}))
        ids = list(names.values()) if experiment is None else [names[experiment]]
        sweeps = (run for run in _search(uri, ids, IS_SWEEP) if sweep in (None, run.info.run_id))
        parent = None if pooled else next(sweeps, None)
        if parent is None and sweep is not None:
            raise TreelabError(f"There is no sweep with the run id {sweep!r} at {shown(uri)}.")
        if parent is None:
            return Results("The latest run of each learner on each set", _pool(uri, ids, folder))
        tag = parent.data.tags[MEMBERS]
        runs = _whole(uri, [parent.info.experiment_id], f"tags.`{tag}` LIKE '%'")
        places = {tuple(json.loads(run.data.tags[tag])): run for run in runs}
        cells = [
            _fetch_cell(uri, places[number, data, learner], folder)
            .with_cell(data=data, learner=learner)
            .cell
            for number, data, learner in sorted(places)
        ]
    note = " It did not finish." if parent.info.status in ("RUNNING", "KILLED") else ""
    return Results(f"Sweep {parent.info.run_id}: {parent.info.run_name}.{note}", cells)


def load_results(
    experiment: str | None = None,
    *,
    uri: str | None = None,
    sweep: str | None = None,
    pooled: bool = False,
    by_fold: bool = False,
) -> "pd.DataFrame":
    """What `treelab compare` compares: a row for each cell, or for each fold of each cell."""
    from treelab.lab.comparison import as_frame

    with tempfile.TemporaryDirectory() as folder:
        return as_frame(read_results(Path(folder), experiment, uri, sweep, pooled).cells, by_fold)


def _pool(uri: str, ids: list[str], folder: Path) -> list[Cell]:
    records = [_fetch_cell(uri, run, folder) for run in _whole(uri, ids, IS_RUN)]
    choices = [
        {
            key.removesuffix(".name"): value
            for key, value in flattened(record.settings).items()
            if value is not None and key not in ("trace", "units", "png", "plugins")
        }
        for record in records
    ]
    cells = [
        record.with_cell(learner=label or record.cell.learner).cell
        for record, label in zip(records, learner_labels(choices), strict=True)
    ]
    return list({(cell.data, cell.learner): cell for cell in cells}.values())


def _fetch_cell(uri: str, run: Any, folder: Path) -> Record:
    return fetch(uri, run.info.run_id, folder / run.info.run_id, FOR_REPORTS)


def _whole(uri: str, ids: list[str], condition: str) -> list[Any]:
    """The runs that were logged to their end, oldest first."""
    runs = [
        run for run in _search(uri, ids, condition) if run.info.status in ("FINISHED", "FAILED")
    ]
    return runs[::-1]


def _search(uri: str, ids: list[str], condition: str) -> Iterator[Any]:
    """Runs, newest first."""
    token = None
    while True:
        page = client_for(uri).search_runs(ids, condition, page_token=token)
        yield from page
        if not (token := page.token):
            return
