"""One value against the rest, merged categories and several intervals."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from tests.tables import assert_same_splits, assert_same_tree, random_dataset
from treelab import Dataset, Learner, TreelabError
from treelab.checks import check
from treelab.core.growth import sums
from treelab.registry import get_registry

NAMES = ["one_vs_rest", "chaid", "intervals"]


def from_counts(counts):
    """One categorical column with counts[level, class]."""
    level, label = np.repeat(np.indices(np.shape(counts)).reshape(2, -1), np.ravel(counts), axis=1)
    return Dataset.from_table(level[:, None], label, categorical=[0])


def root(dataset, branching, criterion=None, **options):
    return Learner(criterion, branching, max_depth=1, **options).fit(dataset).split(0)


@pytest.mark.parametrize("kind", ["branching", "pruning"])
def test_built_ins_pass_their_checks(kind):
    check(*(each for each, source in get_registry().entries(kind) if source == "treelab"))


def test_one_vs_rest_singles_out_the_best_category():
    dataset = from_counts([[4, 4], [5, 3], [0, 9], [4, 3]])
    assert root(dataset, "one_vs_rest").groups == ((0, 1, 3), (2,))


def merged_by_scipy(counts, alpha):
    def p(pair):
        table = np.array([counts[list(group)].sum(axis=0) for group in pair])
        return stats.chi2_contingency(table[:, table.any(axis=0)], correction=False).pvalue

    groups = [(level,) for level in range(len(counts))]
    while len(groups) > 2 and p(pair := max(combinations(groups, 2), key=p)) > alpha:
        groups = sorted([g for g in groups if g not in pair] + [tuple(sorted(sum(pair, ())))])
    return tuple(groups)


@pytest.mark.parametrize("alpha", [0.001, 0.05, 0.5])
def test_chaid_merges_as_a_slow_twin_does(alpha):
    for seed in range(8):
        counts = np.random.default_rng(seed).integers(1, 40, (3 + seed, 2 + seed % 3))
        split = root(from_counts(counts), "chaid", branching_params={"alpha": alpha})
        assert split.groups == merged_by_scipy(counts, alpha)


def test_chaid_merges_further_when_a_group_is_too_small_for_a_leaf():
    dataset = from_counts([[40, 0, 0], [0, 40, 0], [0, 0, 6]])
    assert root(dataset, "chaid").n_branches == 3
    assert root(dataset, "chaid", min_samples_leaf=10).n_branches == 2


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_chaid_finds_three_groups_among_thousands_of_categories(task):
    level = np.arange(12_800) % 3200
    y = np.array([0, 1, 2, 2])[level % 4]
    split = root(Dataset.from_table(level[:, None], y, task=task, categorical=[0]), "chaid")
    assert [set(y[list(group)]) for group in split.groups] == [{0}, {1}, {2}]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_intervals_cut_out_bands_at_once(task):
    x = np.arange(4000.0)
    dataset = Dataset.from_table(x[:, None], np.digitize(x, [500, 1700, 3900]) % 2, task=task)
    assert root(dataset, "intervals").edges == (499.5, 1699.5, 3899.5)
    assert len(root(dataset, "intervals", branching_params={"max_intervals": 3}).edges) == 2
    assert len(root(dataset, "intervals", branching_params={"max_intervals": 9}).edges) == 3


def test_intervals_are_the_leaves_of_a_best_first_gini_tree():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x, y, w = rng.permutation(300)[:, None], rng.integers(3, size=300), rng.random(300) + 0.1
        peer = DecisionTreeClassifier(max_leaf_nodes=6).fit(x, y, w).tree_
        params = {"max_intervals": 6}
        split = root(Dataset.from_table(x, y, w), "intervals", "gini", branching_params=params)
        assert list(split.edges) == sorted(peer.threshold[peer.feature == 0])


def test_two_intervals_are_the_ordinary_threshold():
    for seed in range(10):
        dataset = random_dataset(seed)
        two = Learner(branching="intervals", branching_params={"max_intervals": 2})
        assert_same_tree(two.fit(dataset), Learner().fit(dataset))


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("name", NAMES)
def test_trees_fit_exactly_whatever_the_row_order_and_chunks(name, task, monkeypatch):
    datasets = [random_dataset(s, rows=(50, 500), task=task, max_levels=90) for s in range(10)]
    trees = [Learner(branching=name).fit(dataset) for dataset in datasets]
    monkeypatch.setattr(sums, "CHUNK_CELLS", 200)
    for dataset, tree in zip(datasets, trees, strict=True):
        finest = Learner(branching="nearest").fit(dataset)
        seen = dataset.X if dataset.weights is None else dataset.X[dataset.weights > 0]
        np.testing.assert_allclose(tree.estimates_for(seen), finest.estimates_for(seen), atol=1e-9)
        weights = None if dataset.weights is None else dataset.weights[::-1]
        backwards = replace(dataset, X=dataset.X[::-1].copy(), y=dataset.y[::-1], weights=weights)
        assert_same_splits(Learner(branching=name).fit(backwards), tree)


@pytest.mark.parametrize(
    ("name", "params"),
    [("chaid", {"alpha": 0}), ("chaid", {"alpha": "x"}), ("intervals", {"max_intervals": 1})],
)
def test_bad_parameters_are_refused(name, params):
    dataset = Dataset.from_table([[1, "a"], [2, "b"]], ["p", "q"])
    with pytest.raises(TreelabError, match=next(iter(params))):
        Learner(branching=name, branching_params=params).fit(dataset)
