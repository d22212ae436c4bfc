import numpy as np
import pytest
from sklearn import metrics

from treelab.lab.metrics import score_classes, score_numbers


@pytest.mark.parametrize("n_classes", [2, 3, 7])
@pytest.mark.parametrize("seed", range(4))
def test_class_scores_equal_scikit_learns_with_ties_and_weights(n_classes, seed):
    rng = np.random.default_rng(seed)
    leaves = np.vstack([rng.dirichlet(np.ones(n_classes), 5), np.eye(n_classes)[:1]])
    shares, y = leaves[rng.integers(6, size=90)], np.arange(90) % n_classes
    predicted, w = shares.argmax(axis=1), rng.uniform(0.1, 3, 90)
    ranking = shares[:, 1] if n_classes == 2 else shares
    assert score_classes(y, predicted, shares, w) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted, sample_weight=w),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted, sample_weight=w),
            "macro_f1": metrics.f1_score(y, predicted, average="macro", sample_weight=w),
            "auc": metrics.roc_auc_score(y, ranking, multi_class="ovr", sample_weight=w),
            "log_loss": metrics.log_loss(y, shares, sample_weight=w),
        }
    )


def test_number_scores_equal_scikit_learns():
    y, predicted, w = np.random.default_rng(0).uniform(1, 5, (3, 40))
    assert score_numbers(y, predicted, w) == pytest.approx(
        {
            "rmse": metrics.root_mean_squared_error(y, predicted, sample_weight=w),
            "mae": metrics.mean_absolute_error(y, predicted, sample_weight=w),
            "r2": metrics.r2_score(y, predicted, sample_weight=w),
        }
    )


def test_auc_of_one_class_and_r2_of_one_value_are_undefined():
    zeros, ones = np.zeros(3, int), np.ones(3)
    assert np.isnan(score_classes(zeros, zeros, np.full((3, 2), 0.5), ones)["auc"])
    assert np.isnan(score_numbers(ones / 10, ones, ones)["r2"])
