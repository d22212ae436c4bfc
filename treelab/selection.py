"""Choosing among recipes by cross-validation on the training rows alone."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from treelab.core.builder import Progress
from treelab.core.dataset import Dataset
from treelab.core.folds import Fold, make_folds
from treelab.core.recipe import Recipe
from treelab.core.tree import Tree

MOST_FOLDS, FEWEST_FOLDS = 10, 3
ENOUGH_ROWS = 20_000  # folds are used until this many rows have been held out


class Selection(NamedTuple):
    index: int  # type: ignore[assignment]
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
    folds = [_inner_folds(dataset, rows, recipes[0].seed) for rows in samples]
    every_fold = [fold for own in folds for fold in own]
    # [recipe, fold] held-out loss, its weight, and leaves
    results = np.zeros((len(recipes), len(every_fold), 3))
    for _, group in groupby(enumerate(recipes), key=lambda each: _growth(each[1])):
        numbers = [number for number, _ in group]  # these differ only in pruning
        trees = recipes[numbers[0]].grow(dataset, [train for train, _ in every_fold])
        for k, (tree, (train, test)) in enumerate(zip(trees, every_fold, strict=True)):
            for number in numbers:
                pruned = recipes[number].finish(tree, dataset, train)
                results[number, k] = *_loss(pruned, dataset, test), pruned.n_leaves
            if progress:
                progress((numbers[0] + len(numbers) * k / len(every_fold)) / len(recipes))
    ends = np.cumsum([len(own) for own in folds])[:-1]
    return [_settle(recipes, dataset, own) for own in np.split(results, ends, axis=1)]


def _inner_folds(dataset: Dataset, rows: np.ndarray, seed: int) -> list[Fold]:
    return make_folds(dataset, rows, 10 if len(rows) < 5000 else 3, seed)


def _growth(recipe: Recipe) -> object:
    return {key: value for key, value in recipe.describe().items() if "pruning" not in key}


def _loss(tree: Tree, dataset: Dataset, rows: np.ndarray) -> tuple[float, float]:
    """Weighted errors, or squared errors, on `rows`; and their weight."""
    gap = tree.outcomes_for(dataset.X[rows]) - dataset.y[rows]
    weights = dataset.weights_of(rows)
    return weights @ (gap != 0 if dataset.task == "classification" else gap**2), weights.sum()


def _settle(recipes: list[Recipe], dataset: Dataset, results: np.ndarray) -> Selection:
    if not results.shape[1]:  # a single row
        return Selection(0, {})
    loss, weight, leaves = results.mean(axis=1).T
    loss = loss / weight
    scores = 1 - loss if dataset.task == "classification" else np.sqrt(loss)
    tried = [
        {key: value for key, value in recipe.describe().items() if key.startswith(KINDS)}
        | {"score": score, "leaves": size}
        for recipe, score, size in zip(recipes, scores.tolist(), leaves.tolist(), strict=True)
    ]
    best = int(np.lexsort((leaves, loss))[0])
    return Selection(best, {"auto": {"tried": tried, "folds": results.shape[1]}})


KINDS = "criterion", "branching", "pruning"
