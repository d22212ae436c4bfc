import subprocess
import sys
from collections import Counter

import pytest

from tests.data.contents import contents, said
from treelab import TreelabError
from treelab.data import BUNDLED, load_dataset


def rows(loaded):
    columns = contents(loaded).values()
    return sorted(tuple(str(cell).lower() for cell in row) for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("lenses", "datasets/lenses.csv"),
        ("weather", "datasets/weather-nominal.csv"),
        ("loan", "examples/loan.csv"),
        ("animals", "examples/animals.csv"),
        ("monks-1", "datasets/monks-1.csv"),
        ("tic_tac_toe", "datasets/tic-tac-toe.csv"),
    ],
)
def test_bundled_set_has_the_published_rows(shared, name, file):
    published = load_dataset(shared / file, categorical="all" if name == "monks-1" else ())
    assert rows(load_dataset(name)) == rows(published)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("monks_2", [290, 142]),
        ("monks3", [204, 228]),
        ("balance_scale", [49, 288, 288]),
        ("iris", [50, 50, 50]),
        ("wine", [59, 71, 48]),
        ("breast_cancer", [357, 212]),
    ],
)
def test_bundled_set_has_the_published_class_counts(name, counts):
    assert [n for _, n in sorted(Counter(load_dataset(name).dataset.y).items())] == counts


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_set_is_classification_and_gives_credit(name):
    loaded = load_dataset(name)
    assert loaded.dataset.task == "classification"
    assert "Source: " in said(loaded)


def test_options_apply_to_bundled_sets():
    data = load_dataset("iris", target="petal width (cm)", ignore=[0]).dataset
    assert data.task == "regression"
    assert [column.kind for column in data.columns] == ["numeric", "numeric", "categorical"]


def test_lenses_needs_no_heavy_library():
    code = "import sys, treelab.data as d; d.load_dataset('lenses'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "pyarrow", "sklearn"} & set(modules)


def test_misspelt_set_gets_the_nearest_name():
    with pytest.raises(TreelabError, match="Did you mean 'lenses'"):
        load_dataset("lense")
