import json
import os
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.tables import assert_same_tree, random_dataset
from tests.views.examples import awkward, chain, example, fit
from treelab import Learner, TreelabError, load_tree
from treelab.views.viewer import as_html

VERSION_1 = Path(__file__).with_name("tree_version_1.json")  # never regenerate it
LEARNERS = [
    Learner(),
    Learner(branching="binary", missing="fractional"),
    Learner(branching="nearest", max_leaf_nodes=9),
    Learner.from_preset("c45"),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tree.json"


def reloaded(tree, file):
    tree.save(file)
    return load_tree(file)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("seed", range(24))
def test_a_tree_comes_back_exactly(seed, task, file):
    learner = LEARNERS[seed % (4 if task == "classification" else 3)]
    tree = learner.fit(random_dataset(seed, task=task), trace=True)
    loaded = reloaded(tree, file)
    assert_same_tree(loaded, tree)
    for name in "weight", "rows", "variance", "score":
        np.testing.assert_array_equal(getattr(loaded, name), getattr(tree, name))
    for name in "columns", "target", "missing", "learner":
        assert getattr(loaded, name) == getattr(tree, name)
    assert as_html(loaded) == as_html(tree)


@pytest.mark.parametrize(
    "make",
    [
        awkward,
        chain,
        lambda: fit({"x": [1, 2, 3]}, ["k"] * 3),
        lambda: fit({"x": [0, 1.2e308, 1.6e308]}, [3, 8, 9]),
        lambda: fit({"c": ["1,5 kg", ', {"node": ', '[{"name": ', "隐形"]}, [True, False] * 2),
        lambda: fit({"x": [1, 2]}, ["a", "b"], weights=[1e-300, 1e90]),
    ],
)
def test_hard_cases_come_back(make, file):
    tree = make()
    assert reloaded(tree, file).to_text() == tree.to_text()


def test_choices_that_json_lacks_are_kept_as_text(file):
    learner = {"class_weight": {np.int64(3): np.float32(2)}, "min_gain": -np.inf}
    loaded = reloaded(replace(example("loan"), learner=learner), file)
    assert loaded.learner == {"class_weight": {"3": 2.0}, "min_gain": "-inf"}


def test_a_version_1_file_still_loads_and_predicts():
    rows = pd.DataFrame({"colour": ["red", "red", "blue", None], "size": [1, 9, 1, 1]})
    tree = load_tree(VERSION_1)
    assert tree.predict(rows).tolist() == ["go", "stop", "stop", "wait"]
    assert tree.rivals.read(0)[0][0].column == 1


def test_a_file_cut_short_anywhere_is_refused(file):
    content = VERSION_1.read_bytes().rstrip()
    for length in range(0, len(content), 7):
        file.write_bytes(content[:length])
        with pytest.raises(TreelabError, match=r"truncated|not a treelab tree"):
            load_tree(file)


@pytest.mark.parametrize(
    "content", [b"a,b\n1,2", b"[{}]", b'{"a": 1}', b"{\xff\xfe", b'{"a":' + b"[" * 100_000]
)
def test_other_files_are_refused(content, file):
    file.write_bytes(content)
    with pytest.raises(TreelabError, match=r"not a treelab tree|not valid JSON"):
        load_tree(file)


def edit(document, place, value):
    for key in place[:-1]:
        document = document[key]
    document[place[-1]] = value


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["version"], 2, "version 2.*Upgrade"),
        (["nodes", 2, "children"], [0, 5], "node 2.*cycle"),
        (["nodes", 2, "children"], [4, 99], "should be nodes 4 to 5"),
        (["nodes", 2, "split", "column"], "age", "unknown column"),
        (["nodes", 2, "split", "edges"], [3, 2], "do not ascend"),
        (["nodes", 2, "split", "missing"], 7, "branch that it lacks"),
        (["nodes", 0, "split", "groups", 0], ["green"], "unknown category"),
        (["nodes", 1, "counts"], [1, 1], "node 1 does not have 3 class counts"),
        (["nodes", 1, "counts", 0], 40, "do not add up"),
        (["nodes", 2, "split", "edges"], [4.5], "edited since it was saved"),
        (["target", "categories", 0], "gone", "edited since it was saved"),
    ],
)
def test_an_edit_is_named(place, value, message, file):
    document = json.loads(VERSION_1.read_text())
    edit(document, place, value)
    file.write_text(json.dumps(document))
    with pytest.raises(TreelabError, match=message):
        load_tree(file)


def test_a_new_layout_is_no_edit(file):
    file.write_text(json.dumps(json.loads(VERSION_1.read_text()), indent=4), newline="\r\n")
    assert_same_tree(load_tree(file), load_tree(VERSION_1))


def test_without_a_checksum_any_edit_is_refused_or_leaves_a_sound_tree(file):
    values = [None, True, -1, 0, 2, 10**400, 1e308, 0.5, float("nan"), "size", [], [[]], [0], {}]
    rng, X = random.Random(0), np.array([[0, 1], [1, 9], [np.nan, np.nan], [-1, 3]])
    n_loaded = 0
    for _ in range(2000):
        document = part = json.loads(VERSION_1.read_text())
        del document["checksum"]
        place = []
        while isinstance(part, dict | list) and part and (not place or rng.random() < 0.85):
            keys = list(part) if isinstance(part, dict) else range(len(part))
            place.append("nodes" if not place and rng.random() < 0.7 else rng.choice(keys))
            part = part[place[-1]]
        edit(document, place, rng.choice(values))
        file.write_text(json.dumps(document))
        try:
            tree = load_tree(file)
        except TreelabError:
            continue
        n_loaded += 1
        assert tree.arrivals_for(X, share_missing=True).node.max() < tree.n_nodes
        assert tree.to_rules().count("THEN") == tree.n_leaves and as_html(tree)
    assert 20 < n_loaded < 1000


def test_a_failed_save_leaves_the_old_file_and_no_litter(file, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    file.write_text("precious")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*tree\.json"):
        example("loan").save(file)
    assert file.read_text() == "precious" and list(file.parent.iterdir()) == [file]


def test_saving_through_a_link_keeps_the_link_and_the_permissions(file):
    file.touch(mode=0o600)
    link = file.with_name("link.json")
    link.symlink_to(file)
    example("loan").save(link)
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o600
    assert load_tree(file).n_leaves == 7
