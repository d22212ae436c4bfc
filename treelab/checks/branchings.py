"""The checks of a branching or a pruner, which are tried by growing small trees."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np

from treelab.checks.trials import PLAIN_CRITERIA, TWO_WAY, datasets, describe, grow_one
from treelab.core.blame import blame
from treelab.core.branching import Branching, Proposer, Tally
from treelab.core.builder import grow
from treelab.core.dataset import Dataset
from treelab.core.errors import TreelabError
from treelab.core.pruner import Pruner
from treelab.core.recipe import Recipe
from treelab.core.rules import Rules


def branching_faults(branching: Branching) -> Iterator[str]:
    """The first fault, on the smallest data that shows one."""
    proposers = {kind: getattr(branching, kind) for kind in ("categorical", "numeric")}
    watched: dict[str, Any] = {k: _watched(each) for k, each in proposers.items() if callable(each)}
    task = branching.task or "classification"
    rules = Rules(PLAIN_CRITERIA[task], replace(branching, **watched))
    for dataset in datasets(task):
        try:
            _try_branching(dataset, rules)
            _try_branching(dataset, replace(rules, missing="fractional"))
        except Exception as error:
            text = blame(error).removeprefix(f"Branching {branching.name!r} ")
            text = text if isinstance(error, TreelabError) else f"failed: {text}"
            yield f"Branching {branching.name!r} {text}. It was tried on {describe(dataset)}."
            return


def _watched(proposer: Proposer) -> Proposer:
    @wraps(proposer)
    def propose(tally: Tally, **params: Any) -> Any:
        shared = tally.starts, tally.values, tally.counts
        before = [array.copy() for array in shared]
        proposals = proposer(tally, **params)
        if not all(map(partial(np.array_equal, equal_nan=True), shared, before)):
            raise TreelabError("changes its input. Work on a copy of the values and counts")
        return proposals

    return propose


def _try_branching(dataset: Dataset, rules: Rules) -> None:
    tree = grow_one(dataset, rules)
    widest = tree.splits.n_branches.max()
    if rules.branching.two_way and widest > 2:
        raise TreelabError(f"declares two_way, but makes a split of {widest} branches")
    rows = np.arange(len(dataset))
    *_, in_company = grow(dataset, rules, [rows[::2], rows])
    if not all(map(np.array_equal, tree.splits, in_company.splits)):
        raise TreelabError(
            "grows another tree when other nodes share its tally. A node's candidates must "
            "follow from its own values and counts alone"
        )


def pruner_faults(pruner: Pruner) -> Iterator[str]:
    """The first fault, on the smallest data that shows one."""
    for task in [pruner.task] if pruner.task else ("classification", "regression"):
        for dataset in datasets(task):
            try:
                _try_pruner(pruner, dataset, Rules(PLAIN_CRITERIA[task], TWO_WAY))
            except Exception as error:
                yield f"Pruner {pruner.name!r} failed on {describe(dataset)}: {blame(error)}."
                return


def _try_pruner(pruner: Pruner, dataset: Dataset, rules: Rules) -> None:
    tree, rows = grow_one(dataset, rules), np.arange(len(dataset))
    Recipe(rules, pruner).finish(tree, dataset, rows).estimates_for(dataset.X)
