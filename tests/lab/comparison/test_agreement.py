from itertools import combinations

import numpy as np
import pytest

from treelab import Dataset, Learner
from treelab.lab.comparison.agreement import agreement


def first_difference(a, b):
    for node in range(a.n_nodes):
        if a.split(node) != b.split(node):
            return node
        if a.is_leaf[node] and a.outcomes[node] != b.outcomes[node]:
            return node
    return None


@pytest.mark.parametrize("seed", range(8))
def test_forks_give_each_pairs_first_difference(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 4, (60, 4)).astype(float)
    X[rng.random(X.shape) < 0.05] = np.nan
    dataset = Dataset.from_table(X, rng.integers(0, 3, 60), categorical=[0, 1])
    trees = {
        f"{criterion} {branching} {depth}": Learner(criterion, branching, max_depth=depth).fit(
            dataset
        )
        for criterion in ("id3", "entropy", "gini", "gain_ratio")
        for branching in ("multiway", "binary")
        for depth in (2, None)
    }
    _, alike, forks = agreement(trees)
    for a, b in combinations(trees, 2):
        parted = [
            fork.node for fork in forks if sum(a in side or b in side for side in fork.sides) == 2
        ]
        expected = first_difference(trees[a], trees[b])
        assert parted == ([] if expected is None else [expected])
        assert any({a, b} <= set(group) for group in alike) == (expected is None)
