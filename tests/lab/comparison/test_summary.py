import math

import numpy as np
import pytest
from rich.cells import cell_len

from tests.lab.comparison.cells import cell, grown, table
from treelab import TreelabError
from treelab.data import load_dataset
from treelab.lab.cell import Cell
from treelab.lab.comparison import compare, summary, write_report

RISING = np.linspace(0.5, 0.6, 8)[:, None] * [1, 1.2]  # b wins on each of eight sets
NOISE = np.random.default_rng(0).normal(0, 0.01, (2, 10))


@pytest.fixture
def told(tmp_path):
    """The summary on one line. Whatever can be summarised must make a report too."""

    def tell(cells, metric=None):
        comparison = compare(cells, metric)
        page = write_report(comparison, tmp_path / "report").read_text()
        assert "nan" not in page.replace("nant", "")
        return " ".join(summary(comparison, 120).split())

    return tell


def test_a_clean_sweep_names_the_winner(told):
    text = told(table(RISING))
    assert "In accuracy across 8 data sets, b is significantly better than a." in text
    assert "8/0/0, p = 0.008" in text


def test_learners_that_beat_the_same_others_share_a_sentence(told):
    text = told(table(RISING[:, [0, 1, 1]]))
    assert "b and c are significantly better than a. 1 of the 3 pairs cannot be told" in text


def test_lower_is_better_in_regression(told):
    assert "a is significantly better than b" in told(table(RISING, metric="rmse"))


def test_five_sets_are_too_little_data(told):
    text = told(table(RISING[:5]))
    assert "Too little data to conclude" in text
    assert "at least 6 sets" in text


def test_no_significance_is_not_called_equality(told):
    assert "does not show that they are equally good" in told(table([*RISING, *RISING[:, ::-1]]))


def test_an_overall_difference_is_told_when_no_pair_shows_one(told):
    scores = [[0.5, 0.6, 0.7]] * 7 + [[0.9, 0.5, 0.1]]
    assert "The learners differ in accuracy across these 8 data sets, but" in told(table(scores))


def test_equal_scores_everywhere_are_called_no_difference(told):
    assert "No difference" in told(table(np.ones((7, 3))))
    assert "No difference" in told(table(np.zeros((20, 3)), metric="rmse"))
    assert "No difference" in told([cell("d", each, [1, 0.5]) for each in "ab"])


def test_one_set_is_judged_by_the_corrected_t_test(told):
    text = told([cell("d", "a", 0.7 + NOISE[0]), cell("d", "b", 0.9 + NOISE[1])])
    assert "on d, b is significantly better than a" in text
    assert "corrected t-test" in text


def test_a_tiny_set_is_too_little_data(told):
    cells = [cell("d", "a", [0, 1, 1], rows=24), cell("d", "b", [1, 0, 0.5], rows=24)]
    assert "Too little data to conclude: d has only 24 rows" in told(cells)


def test_one_fold_gives_no_test(told):
    assert "one test set of d gives no measure" in told([cell("d", "a", 0.1), cell("d", "b", 0.9)])


def test_a_score_that_single_folds_lack_gives_no_test(told):
    cells = [cell("d", x, [math.nan] * 3, "auc", metrics={"auc": 0.5}) for x in "ab"]
    assert "too small to give AUC" in told(cells, "auc")


def test_folds_that_lack_a_score_are_passed_over():
    def p(gaps):
        scores = [[*NOISE[0], *gaps], [*NOISE[1], *gaps]]
        cells = [cell("d", x, row, metrics={}) for x, row in zip("ab", scores, strict=True)]
        return compare(cells).contests[0].pairs_on["d"][0].p

    assert p([math.nan]) == pytest.approx(p([]))


def test_leave_one_out_errors_are_not_tested_as_if_they_were_rmse(told):
    cells = [cell("d", "a", 1 + NOISE[0], "rmse", 10), cell("d", "b", 2 + NOISE[1], "rmse", 10)]
    assert "too small to give RMSE" in told(cells)


def test_one_learner_is_tabled_but_not_compared(told):
    text = told(table(RISING[:, :1]))
    assert "only one learner" in text
    assert "mean 0.550" in text


def test_cells_without_held_out_scores_are_not_compared(told):
    cells = [Cell("d", each, "classification", metrics={"leaves": 3}) for each in "ab"]
    assert "no cell has a score for accuracy" in told(cells)


def test_a_set_with_a_gap_is_left_out_of_every_average_and_named(told):
    gap = [cell("odd", "a", 1.0), Cell("odd", "b", status="failed", message="Out of memory.")]
    text = told(table([[0.5, 0.6], [0.7, 0.8]]) + gap)
    assert "odd 1.000 failed" in text
    assert "mean (2 of 3 sets) 0.600 *0.700" in text
    assert "not every learner has a score there: odd." in text
    assert "Failed: b on odd. Out of memory." in text


def test_a_learner_that_seldom_applies_does_not_cost_the_others_their_sets(told):
    rare = [Cell(f"set{i}", "c", status="not_applicable", message="Why.") for i in range(1, 8)]
    text = told([*table(RISING), cell("set0", "c", 0.9), *rare])
    assert "across 8 data sets, b is significantly better than a" in text
    assert "on most sets: c." in text
    assert text.count("n/a") == 7


def test_learners_that_share_no_set_get_no_verdict(told):
    text = told([cell("x", "a", 0.5), cell("y", "b", 0.6)])
    assert "No overall verdict" in text
    assert "not run" in text


def test_a_sweep_in_which_everything_failed_says_why(told):
    assert "Failed: a on d. No file." in told([Cell("d", "a", status="failed", message="No file.")])


def test_unlike_folds_are_never_paired(told):
    cells = [cell("d", "a", 0.7 + NOISE[0]), cell("d", "b", 0.9 + NOISE[1], folds_id="other")]
    assert compare(cells).contests[0].pairs_on == {"d": []}
    assert "different folds" in told(cells)
    assert "different folds or data on d" in told(cells + table(RISING))


def test_tasks_are_compared_apart(told):
    cells = table(RISING, metric="auc") + [cell("r", x, 1 + NOISE[0], "rmse") for x in "ab"]
    contests = compare(cells, "auc").contests
    assert [(each.measure.name, len(each.sets)) for each in contests] == [("auc", 8), ("rmse", 1)]
    assert "compared apart" in told(cells, "auc")


def test_a_repeated_cell_counts_once_and_is_mentioned(told):
    text = told([cell("d", "a", 0.111), cell("d", "a", 0.222)])
    assert "0.222" in text and "0.111" not in text
    assert "1 earlier result left out" in text


def test_criteria_that_grow_identical_trees_are_named(told, tmp_path):
    cells = [
        grown(tmp_path, load_dataset(data).dataset, data, name, criterion=name)
        for data in ("iris", "wine")
        for name in ("id3", "entropy", "gini")
    ]
    text = told(cells)
    assert "id3 and entropy grew identical trees on all 2 data sets" in text
    assert "id3, entropy and gini grew identical trees on iris." in text


def test_equal_scores_alone_are_not_identical_trees(told):
    assert "identical" not in told(table(np.ones((3, 2))))


def test_a_wide_sweep_fits_the_terminal():
    scores = np.random.default_rng(0).random((30, 25))
    text = summary(compare(table(scores, [f"criterion_{i}" for i in range(25)])), 80)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert all(f"criterion_{i} " in text for i in range(25))


def test_names_cannot_act_on_the_terminal(told):
    text = told([cell("\x1b[2J", name, 0.5) for name in ("[bold]", "a\x07")])
    assert "[bold]" in text and "\\x1b[2J" in text
    assert not {"\x1b", "\x07"} & set(text)


def test_bad_requests_name_the_way_out():
    with pytest.raises(TreelabError, match="Did you mean 'accuracy'"):
        compare(table(RISING), "acuracy")
    with pytest.raises(TreelabError, match="metric for classification: 'rmse'"):
        compare(table(RISING), "rmse")
    with pytest.raises(TreelabError, match="no results"):
        compare([])
