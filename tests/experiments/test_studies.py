import numpy as np
import pandas as pd
import pytest

from experiments.studies import criterion_matters, imbalance, many_values
from experiments.studies.study import Study, load_sets
from treelab import TreelabError
from treelab.data import load_dataset


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(0)
    for name, rows in {"first": 70, "second": 60, "tiny": 10}.items():
        frame = pd.DataFrame(rng.integers(0, 9, (rows, 2)), columns=["u", "v"])
        frame["class"] = np.where(frame.u > 4, "high", "low")
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("module", [criterion_matters, many_values, imbalance])
def test_a_study_runs_on_a_folder_of_sets(module, folder, capsys):
    module.run(Study(load_sets(str(folder), 5000, 0), 1, 0, folder / "out"))
    printed = capsys.readouterr().out
    assert "Passing over tiny" in printed
    assert all(f"| {criterion} | " in printed for criterion in module.CRITERIA)
    results = pd.concat(map(pd.read_csv, folder.glob("out/*/results.csv")))
    assert set(results.data) == {"first", "second"}
    assert results.accuracy.max() == 1  # one threshold tells the classes apart


def test_a_folder_without_a_usable_set_is_refused(folder):
    with pytest.raises(TreelabError, match="No classification set"):
        load_sets(str(folder / "tiny*"), 5000, 0)


def test_thinning_removes_only_rare_rows():
    iris = imbalance.one_against_rest(load_dataset("iris").dataset)
    rows = imbalance.thinned(iris, np.arange(150), 10, np.random.default_rng(0))
    assert np.bincount(iris.y[rows]).tolist() == [100, 10]


def test_hellinger_ignores_skew_and_gini_does_not():
    cancer = imbalance.one_against_rest(load_dataset("breast_cancer").dataset)
    assert imbalance.ignores_skew(cancer, "hellinger")
    assert not imbalance.ignores_skew(cancer, "gini")
