"""Reduced-error pruning (Quinlan 1987)."""

import numpy as np

from treelab import Training, Tree
from treelab.plugins.pruners.held_out import check_folds, held_out


def reduced_error(tree: Tree, training: Training, folds: int = 3) -> Tree:
    """Grow again without one of `folds` parts, and cut what does not help on that part."""
    check_folds(folds)
    for grow_rows, prune_rows in training.folds(folds)[:1]:
        (tree,) = training.grow([grow_rows])
        loss = held_out(tree, training, prune_rows)
        saved, parents = loss.rise[:, 0].tolist(), tree.parents.tolist()
        for node in range(tree.n_nodes - 1, 0, -1):  # what a subtree saves, at its best
            saved[parents[node]] += max(saved[node], 0)
        tree = tree.cut(np.array(saved) <= 1e-12 * loss.total[0])
    return tree
