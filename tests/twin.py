"""A slow textbook grower, short enough to trust by eye. It shares only the criterion."""

from itertools import combinations, pairwise

import numpy as np


def grow(dataset, criterion, branching, missing="learned", min_leaf=1, min_split=2, max_depth=None):
    """The tree as nested (value, split, children); a split is (column, edges, groups, missing)."""
    X, y = dataset.X, dataset.y
    weights = np.ones(len(y)) if dataset.weights is None else dataset.weights
    regression = dataset.task == "regression"
    classes = np.unique(y[weights > 0])

    def stats(part, centre):
        """`part` is each row's share in a node."""
        w = part * weights
        if regression:
            return np.array([w.sum(), w @ (y - centre), w @ (y - centre) ** 2])
        return np.array([w[y == c].sum() for c in classes])

    def candidates(column, part):
        """(edges, groups, missing branch) in the order that settles ties."""
        x = X[part > 0, column]
        values = np.unique(x[~np.isnan(x)]).tolist()
        learned = missing == "learned" and np.isnan(x).any()
        if dataset.columns[column].is_categorical:
            levels = list(range(len(values) + learned))
            groupings = [[[level] for level in levels]]
            if branching == "binary":
                sizes = range(len(levels) - 1)
                subsets = sorted((0, *rest) for n in sizes for rest in combinations(levels[1:], n))
                groupings = [[s, [v for v in levels if v not in s]] for s in subsets]
            for grouping in groupings:
                groups = tuple(tuple(values[v] for v in g if v < len(values)) for g in grouping)
                yield (
                    (),
                    groups,
                    next((b for b, g in enumerate(grouping) if len(values) in g), None),
                )
            return
        edges = tuple(low / 2 + high / 2 for low, high in pairwise(values))
        if branching == "nearest":
            yield edges, (), len(values) if learned else None
            return
        for edge in edges:
            for side in (0, 1) if learned else (None,):
                yield (edge,), (), side
        if learned:
            yield (), (), 1

    def divide(part, column, edges, groups, missing_branch):
        x = X[:, column]
        if groups:
            masks = [np.isin(x, group) for group in groups]
        else:
            bounds = [-np.inf, *edges, np.inf]
            masks = [(low < x) & (x <= high) for low, high in pairwise(bounds)]
        if missing_branch == len(masks):
            masks.append(np.isnan(x))
        elif missing_branch is not None:
            masks[missing_branch] = masks[missing_branch] | np.isnan(x)
        return [part * mask for mask in masks]

    def node(part, depth):
        weight = part @ weights
        mean = part * weights @ y / weight
        value = [mean] if regression else np.bincount(y, part * weights, len(dataset.classes))
        if np.ptp(y[part > 0]) == 0 or depth == max_depth or part.sum() < min_split - 1e-6:
            return value, None, []
        found = []
        for column in range(X.shape[1]):
            for test in candidates(column, part):
                known = divide(part, column, *test)
                if len(known) < 2 or not all(each.any() for each in known):
                    continue
                known_weight = sum(known) @ weights
                unknown = part - sum(known)
                parts = [each + unknown * (each @ weights) / known_weight for each in known]
                if min(each.sum() for each in parts) < min_leaf - 1e-6:
                    continue
                table = np.array([stats(each, mean) for each in known])
                score = criterion.score(table[..., None])[0] * known_weight / weight
                if score > -np.inf:
                    found.append((score, (column, *test), parts))
        if not found:
            return value, None, []
        best = max(score for score, _, _ in found)
        scale = stats(part, mean)[2] / weight if regression else 1
        _, split, parts = next(f for f in found if f[0] >= best - 1e-12 * max(abs(best), scale))
        return value, split, [node(each, depth + 1) for each in parts]

    return node((weights > 0) * 1.0, 0)


def assert_same(tree, twin, node=0):
    value, split, children = twin
    ours = tree.split(node)
    assert (ours and (ours.column, ours.edges, ours.groups, ours.missing_branch)) == split
    np.testing.assert_allclose(tree.value[node], value, rtol=1e-9, atol=1e-12)
    for child, subtree in zip(tree.children(node), children, strict=True):
        assert_same(tree, subtree, child)
