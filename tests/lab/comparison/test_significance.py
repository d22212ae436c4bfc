import numpy as np
import pytest
from scipy import stats

from tests.lab.comparison.cells import DEMSAR, DEMSAR_LEARNERS, cell, table
from treelab.lab.comparison import compare, significance
from treelab.lab.comparison.charts import cliques


def test_demsars_example_is_reproduced():
    (contest,) = compare(table(DEMSAR, DEMSAR_LEARNERS, metric="auc"), "auc").contests
    mean_ranks = [contest.mean_ranks[learner] for learner in DEMSAR_LEARNERS]
    assert mean_ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    published = significance.friedman(contest.ranks, correct_ties=False)
    assert published[:2] == pytest.approx((9.28, 3.69), abs=5e-3)
    assert contest.friedman.chi_square == pytest.approx(10.2283, abs=5e-5)
    assert contest.critical_difference == pytest.approx(1.25, abs=5e-3)
    test = significance.wilcoxon(DEMSAR.T[1:2] - DEMSAR.T[:1])
    assert (test.r_plus[0], test.r_minus[0]) == (93, 12)
    (pair,) = [each for each in contest.pairs if each[:2] == ("C4.5+m", "C4.5")]
    assert (pair.wins, pair.ties, pair.losses) == (10, 2, 2)
    assert pair.p < 0.05


@pytest.mark.parametrize("n_sets", [2, 5, 9, 14, 30, 60])
def test_a_batch_of_wilcoxon_tests_equals_scipy_on_each_pair(n_sets):
    rng = np.random.default_rng(n_sets)
    with_ties = rng.integers(-2, 5, (3, n_sets)) / 8
    differences = np.vstack([rng.normal(0.3, 1, (3, n_sets)), with_ties])
    expected = [stats.wilcoxon(row, zero_method="zsplit").pvalue for row in differences]
    assert significance.wilcoxon(differences).p == pytest.approx(expected)


def test_rounding_noise_is_a_tie():
    (contest,) = compare(table([[0.1 + 0.2, 0.3], [0.3, 0.1 + 0.2]])).contests
    assert contest.pairs[0].record == "0/2/0"
    assert contest.ranks.tolist() == [[1.5, 1.5]] * 2


def test_holm_matches_a_worked_example():
    adjusted = significance.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.6]))
    assert adjusted == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_corrected_t_test_is_the_paired_test_with_a_wider_variance():
    a, b = np.random.default_rng(0).normal([[0.82], [0.8]], 0.02, (2, 20))
    (contest,) = compare([cell("d", "a", a), cell("d", "b", b)]).contests
    t = stats.ttest_rel(a, b).statistic / np.sqrt(1 + 20 / 9)
    (pair,) = contest.pairs_on["d"]
    assert pair[:2] == ("a", "b")
    assert pair.p == pytest.approx(2 * stats.t.sf(t, 19))


def test_a_constant_difference_counts_only_over_enough_folds():
    p = [significance.corrected_t_test(np.full((1, n), 0.1), 1 / 9)[0] for n in (2, 10)]
    assert p == pytest.approx([1 / 2, 1 / 512])


def test_friedman_on_two_agreeing_sets_is_no_surer_than_chance_allows():
    assert significance.friedman(np.array([[1.0, 2, 3]] * 2)).p == pytest.approx(1 / 6)


@pytest.mark.parametrize("n_learners", [2, 3, 5, 25])
def test_sets_needed_is_where_a_clean_sweep_turns_significant(n_learners):
    needed = significance.sets_needed(n_learners * (n_learners - 1) // 2)
    scores = np.sort(np.random.default_rng(0).random((needed, n_learners)))
    names = list(map(str, range(n_learners)))
    enough, too_few = (compare(table(rows, names)).contests[0] for rows in (scores, scores[1:]))
    assert enough.pairs[0].is_significant
    assert not too_few.pairs[0].is_significant


def test_equal_learners_are_seldom_called_different():
    rng = np.random.default_rng(1)
    contests = [compare(table(rng.random((16, 4)))).contests[0] for _ in range(200)]
    assert sum(contest.pairs[0].is_significant for contest in contests) <= 15


def test_the_units_of_one_regression_set_change_no_test():
    errors = np.random.default_rng(2).uniform(1, 2, (8, 3))
    rescaled = errors * 10.0 ** np.arange(-20, 20, 5)[:, None]
    first, second = (compare(table(e, metric="rmse")).contests[0] for e in (errors, rescaled))
    assert first.pairs == second.pairs
    assert first.mean_ranks == second.mean_ranks


def test_bars_join_the_longest_runs_within_the_critical_difference():
    assert cliques(np.array([1.0, 1.5, 1.9, 2.6, 4.0]), 1.0) == [(0, 2), (2, 3)]
