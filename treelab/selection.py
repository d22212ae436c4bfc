"""Choosing among recipes by cross-validation on the training rows alone.

The first recipe is the favourite. Another displaces it only by beating it, row for row, by more
than a standard error: with so many close contenders, the plain winner is mostly luck.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from treelab.core.builder import Progress
from treelab.core.dataset import Dataset
from treelab.core.folds import make_folds
from treelab.core.recipe import Recipe
from treelab.core.tree import Tree

FOLDS_BELOW = {1000: 10, 5000: 5, np.inf: 3}  # more rows need fewer folds
REPORTED = "criterion", "branching", "pruning"


class Selection(NamedTuple):
    number: int
    report: dict[str, Any]  # for `Tree.learner`


def choose_recipes(
    recipes: list[Recipe],
    dataset: Dataset,
    samples: Sequence[np.ndarray],
    progress: Progress | None,
) -> list[Selection]:
    """The recipe that does best on each sample."""
    if len(recipes) == 1:
        return [Selection(0, {})] * len(samples)
    folds = [make_folds(dataset, rows, _n_folds(len(rows)), recipes[0].seed) for rows in samples]
    every_fold = [fold for own in folds for fold in own]
    favourite: list[np.ndarray] = []  # its loss on each test row of each fold
    # [recipe, fold] loss, squared difference from the favourite's, weight, leaves
    results = np.zeros((len(recipes), len(every_fold), 4))
    for _, group in groupby(range(len(recipes)), key=lambda number: _growth(recipes[number])):
        numbers = list(group)  # these differ only in pruning, so they share grown trees
        trees = recipes[numbers[0]].grow(dataset, [train for train, _ in every_fold])
        for k, (tree, (train, test)) in enumerate(zip(trees, every_fold, strict=True)):
            weights = dataset.weights_of(test)
            for number in numbers:
                pruned = recipes[number].finish(tree, dataset, train)
                losses = weights * _losses(pruned, dataset, test)
                if number == 0:
                    favourite.append(losses)
                apart = ((losses - favourite[k]) ** 2).sum()
                results[number, k] = losses.sum(), apart, weights.sum(), pruned.n_leaves
            if progress:
                progress((numbers[0] + len(numbers) * k / len(every_fold)) / len(recipes))
    ends = np.cumsum([len(own) for own in folds])[:-1]
    return [_settle(recipes, dataset, own) for own in np.split(results, ends, axis=1)]


def _n_folds(n_rows: int) -> int:
    return next(count for limit, count in FOLDS_BELOW.items() if n_rows < limit)


def _growth(recipe: Recipe) -> object:
    return {key: value for key, value in recipe.describe().items() if "pruning" not in key}


def _losses(tree: Tree, dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    gap = tree.outcomes_for(dataset.X[rows]) - dataset.y[rows]
    return gap != 0 if dataset.task == "classification" else gap**2


def _settle(recipes: list[Recipe], dataset: Dataset, results: np.ndarray) -> Selection:
    n_folds = results.shape[1]
    if not n_folds:  # a single row
        return Selection(0, {})
    loss, apart, weight, leaves = results.sum(axis=1).T
    best = int(np.lexsort((leaves, loss + np.sqrt(apart)))[0])
    scores = 1 - loss / weight if dataset.task == "classification" else np.sqrt(loss / weight)
    tried = [
        {key: value for key, value in recipe.describe().items() if key.startswith(REPORTED)}
        | {"score": score, "leaves": size / n_folds}
        for recipe, score, size in zip(recipes, scores.tolist(), leaves.tolist(), strict=True)
    ]
    return Selection(best, {"auto": {"tried": tried, "folds": n_folds}})
