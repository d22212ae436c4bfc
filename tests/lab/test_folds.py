"""Each scheme, through the command, against scikit-learn on the same rows."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from tests.command import read

RUN = "criterion=gini tree.max_depth=1 tracking=none hydra.run.dir=o"
X = np.random.default_rng(1).normal(size=(45, 1))
Y = (X[:, 0] + np.random.default_rng(2).normal(size=45) > 0.5).astype(int)
PART = np.arange(45) // 15


def write(name, rows=slice(None), part=False):
    lines = [f"{x},{f'p{p},' * part}c{y}" for x, p, y in zip(X[:, 0], PART, Y, strict=True)]
    Path(name).write_text("\n".join([f"x,{'part,' * part}y", *lines[rows]]))


def folds():
    return read("o/run.json")["cell"]["folds"]


@pytest.mark.parametrize(
    ("scheme", "splitter"),
    [
        ("cv=loo", LeaveOneOut()),
        ("cv=index cv.folds=4", PredefinedSplit(np.arange(45) % 4)),
        ("cv.column=part", PredefinedSplit(PART)),
    ],
)
def test_given_folds_score_as_in_scikit_learn(treelab, scheme, splitter):
    write("d.csv", part="column" in scheme)
    treelab(f"data=d.csv {scheme} {RUN}")
    expected = cross_val_score(DecisionTreeClassifier(max_depth=1), X, Y, cv=splitter)
    assert folds()["accuracy"] == pytest.approx(expected)
    assert read("o/metrics.json")["accuracy"] == pytest.approx(expected.mean())
    assert read("o/metrics.json")["features"] == 1


def test_test_file_is_scored_by_the_tree_of_the_training_file(treelab):
    write("train.csv", slice(30))
    write("test.csv", slice(30, None))
    with open("test.csv", "a") as file:
        file.write("\n0.5,novel\n0.5,")
    treelab(f"data=train.csv cv.test_file=test.csv {RUN}")
    right = DecisionTreeClassifier(max_depth=1).fit(X[:30], Y[:30]).predict(X[30:]) == Y[30:]
    assert read("o/metrics.json")["accuracy"] == pytest.approx(right.sum() / 16)


@pytest.mark.parametrize(
    ("scheme", "each_class"), [("cv=holdout cv.test_share=0.2", 10), ("cv.repeats=2", 100)]
)
def test_shuffled_schemes_test_each_class_in_proportion(treelab, scheme, each_class):
    treelab(f"data=iris {scheme} {RUN}")
    assert [sum(row.values()) for row in read("o/confusion.json").values()] == [each_class] * 3


def test_folds_follow_the_seed_and_not_the_learner(treelab):
    def folds_id(settings):
        treelab(f"{RUN} {settings}")
        return read("o/run.json")["cell"]["folds_id"]

    assert folds_id("seed=0") == folds_id("branching=binary") != folds_id("seed=1")


def test_repeats_are_shuffled_anew(treelab):
    treelab(f"data=wine cv.repeats=2 {RUN}")
    assert folds()["accuracy"][:10] != folds()["accuracy"][10:]


def test_four_rows_with_a_class_of_one_make_four_folds(treelab):
    Path("d.csv").write_text("x,y\n1.5,a\n2.5,a\n3.5,a\n9.5,b")
    assert "4 folds" in treelab(f"data=d.csv {RUN}").out
    assert read("o/metrics.json")["accuracy"] == 0.75


def test_noise_is_learned_by_heart_but_scores_no_better_than_chance(treelab):
    rows = np.random.default_rng(0).random((400, 2))
    Path("d.csv").write_text("x,y\n" + "\n".join(f"{x},{y > 0.5}" for x, y in rows))
    treelab("data=d.csv criterion=id3 tracking=none hydra.run.dir=o")
    metrics = read("o/metrics.json")
    assert metrics["train_accuracy"] == 1 and metrics["accuracy"] < 0.6
