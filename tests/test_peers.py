"""Our classics against Weka's and rpart's, on public data."""

import numpy as np
import pytest

from experiments import reference
from treelab import Learner

pytestmark = pytest.mark.usefixtures("shared")

ID3_SETS = [
    "lenses",
    "weather-nominal",
    "car",
    "nursery",
    "tic-tac-toe",
    "kr-vs-kp",
    "splice",
    "titanic",
]
SMALL_SETS = [
    "lenses",
    "weather-nominal",
    "weather-numeric",
    "iris",
    "vote",
    "soybean",
    "mushroom",
    "car",
    "nursery",
    "tic-tac-toe",
    "kr-vs-kp",
    "splice",
    "monks-1",
    "credit-g",
    "labor",
    "sick",
    "titanic",
    "glass",
    "pima",
    "spambase",
]


@pytest.mark.parametrize("name", ID3_SETS)
def test_id3_grows_wekas_tree(name):
    tree = Learner("id3").fit(reference.read_dataset(name))
    assert reference.our_leaves(tree) == reference.weka_leaves(name, "id3")


def test_id3_stopped_at_zero_gain_grows_wekas_monks_tree():
    tree = Learner("id3", min_gain=1e-6).fit(reference.read_dataset("monks-1"))
    assert reference.our_leaves(tree) == reference.weka_leaves("monks-1", "id3")


@pytest.mark.parametrize("name", [*SMALL_SETS, "letter", "bank-marketing", "shuttle"])
def test_c45_grows_j48s_tree(name):
    tree = Learner.from_preset("c45").fit(reference.read_dataset(name))
    assert reference.our_leaves(tree) == reference.weka_leaves(name, "j48")


@pytest.mark.parametrize("name", SMALL_SETS)
def test_c45_gets_as_many_held_out_rows_right_as_j48(name):
    dataset = reference.read_dataset(name)
    folds = np.arange(len(dataset)) % 10
    outcomes = reference.held_out_outcomes(Learner.from_preset("c45"), dataset, folds)
    assert (outcomes == dataset.y).sum() == reference.peers().cv_correct["weka_j48", name]
