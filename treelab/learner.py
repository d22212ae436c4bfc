"""From names and presets to choices, and from choices to a grown and pruned tree."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np

from treelab.core.branching import Branching
from treelab.core.builder import Progress, grow
from treelab.core.criterion import Criterion
from treelab.core.dataset import Dataset, Task
from treelab.core.errors import NotApplicable, TreelabError, unknown
from treelab.core.pruner import Pruner, Training
from treelab.core.rules import Missing, Rules
from treelab.core.tree import Tree
from treelab.presets import AUTO, DEFAULT_CRITERIA, preset_choices
from treelab.registry import get_registry

KINDS = {"criterion": Criterion, "branching": Branching, "pruning": Pruner}
BATCH_CELLS = 1_000_000  # small trees grow together, as roots of one level, up to this much data


@dataclass(frozen=True)
class Learner:
    """Every choice that makes a tree. The defaults grow the textbook tree."""

    criterion: str | Criterion | None = None  # None: id3, or variance in regression
    branching: str | Branching = "multiway"
    pruning: str | Pruner = "none"
    missing: Missing = "learned"
    criterion_params: Mapping[str, Any] | None = None
    branching_params: Mapping[str, Any] | None = None
    pruning_params: Mapping[str, Any] | None = None
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_gain: float | None = None
    max_leaf_nodes: int | None = None
    merge_leaves: bool = False
    class_weight: Mapping[Any, float] | str | None = None
    seed: int = 0
    n_jobs: int | None = None
    plugins: Sequence[str] = ()

    @classmethod
    def from_preset(cls, name: str, task: Task = "classification", **overrides: Any) -> Self:
        return cls(**preset_choices(name, task, overrides))

    def option(self, kind: str, task: Task) -> Any:
        """The criterion, branching or pruner, with its parameters set."""
        choice = getattr(self, kind)
        if kind == "criterion" and choice is None:
            choice = DEFAULT_CRITERIA[task]
        if isinstance(choice, str):
            choice = get_registry(self.plugins).get(kind, choice)
        if not isinstance(choice, KINDS[kind]):
            raise TreelabError(f"{kind} takes a name or a {KINDS[kind].__name__}, not {choice!r}.")
        seed = {"seed": self.seed} if "seed" in choice.params.keys() - choice.overrides else {}
        return choice.with_params(**seed | dict(getattr(self, f"{kind}_params") or {}))

    def check(self, task: Task) -> None:
        """Refuse bad or ill-matched choices, before any work starts."""
        self._resolve(task)

    def fit(self, dataset: Dataset, trace: bool = False, progress: Progress | None = None) -> Tree:
        """Grow and prune a tree on all rows. With `trace`, it keeps its working."""
        return next(self._fit(dataset, [np.arange(len(dataset))], trace, progress, alone=True))

    def fit_many(self, dataset: Dataset, samples: Sequence[np.ndarray]) -> Iterator[Tree]:
        """A tree for each sample of ascending rows, as if the other rows did not exist."""
        return self._fit(dataset, samples, False, None, alone=False)

    def _fit(
        self,
        dataset: Dataset,
        samples: Sequence[np.ndarray],
        trace: bool,
        progress: Progress | None,
        alone: bool,
    ) -> Iterator[Tree]:
        rules, pruner = self._resolve(dataset.task)
        if dataset.weights is not None:
            samples = [rows[dataset.weights[rows] > 0] for rows in samples]
        regrow = partial(self._grow, dataset, rules, share_ranks=True)
        grown = self._grow(
            dataset, rules, samples, trace=trace, progress=progress, share_ranks=not alone
        )
        for rows, tree in zip(samples, grown, strict=True):
            yield pruner.bound(pruner.prune)(tree, Training(dataset, rows, self.seed, regrow))

    def _grow(
        self, dataset: Dataset, rules: Rules, samples: Sequence[np.ndarray], **how: Any
    ) -> Iterator[Tree]:
        step = max(BATCH_CELLS // dataset.X.size, 1)
        for start in range(0, len(samples), step):
            yield from grow(
                dataset, rules, samples[start : start + step], n_threads=self.n_jobs or 1, **how
            )

    def _resolve(self, task: Task) -> tuple[Rules, Pruner]:
        criterion, branching, pruner = (self.option(kind, task) for kind in KINDS)
        limits = self.max_depth, self.min_samples_split, self.min_samples_leaf, self.min_gain
        return Rules(criterion, branching, self.missing, *limits), pruner
