import csv
import html
import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.exports.engines import HOSTILE, PythonModule, as_frame, grow, probes, records
from tests.tables import random_dataset
from treelab import Learner, TreelabError, export
from treelab.cli.main import run
from treelab.core import rules
from treelab.views.exports import FORMATS, standalone
from treelab.views.exports.spreadsheet import as_csv
from treelab.views.wording import printable


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    grow({"colour": ["red", "red", "blue"]}, ["go", "go", "stop"]).save("tree.json")
    return tmp_path / "tree.json"


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_writes_each_format(saved, format, capsysbinary):
    assert run(["export", "tree.json", "--format", format]) == 0
    assert (b"\x89PNG" if format == "png" else b"blue") in capsysbinary.readouterr().out


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"png"}))
def test_each_format_takes_one_class_and_great_depth(format):
    assert "only" in export(grow({"x": [1, 2, 3]}, ["only"] * 3), format)
    assert "odd" in export(grow({"x": range(1200)}, ["even", "odd"] * 600), format)


def test_the_exported_module_runs_with_no_packages(saved):
    assert run(["export", "tree.json", "-o", "model.py"]) == 0
    code = "import model; print(model.predict_proba({'colour': 'green'}))"
    result = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True)
    assert result.stdout.strip() == str({"go": 2 / 3, "stop": 1 / 3})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--format sqll", "Did you mean 'sql'"),
        ("--format text --table t", "no option 'table'"),
        ("--format sql --dialect oracle", "Choose from: sqlite"),
        ("--format text -o tree.json", "is an input"),
        ("-o tree.pdf", "Add --format"),
    ],
)
def test_a_mistake_is_named_and_loses_nothing(saved, arguments, message, capsys):
    before = saved.read_bytes()
    assert run(["export", "tree.json", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_python_probabilities_equal_predict_proba_to_the_bit():
    assert standalone.TIE == rules.TIE
    for seed in range(20):
        dataset = random_dataset(seed)
        tree = Learner(missing="fractional").fit(dataset)
        frame = as_frame(tree.columns, probes(tree, dataset.X, n=50))
        proba = PythonModule().load(tree)["predict_proba"]
        theirs = [[*proba(dict(zip(frame, row, strict=True))).values()] for row in records(frame)]
        np.testing.assert_array_equal(theirs, tree.predict_proba(frame))


def test_python_knows_each_kind_of_missing_value_and_names_bad_ones():
    predict = PythonModule().load(grow({"x": [1, 2, None]}, list("abc")))["predict"]
    for missing in (None, np.nan, np.float32("nan"), pd.NA, pd.NaT, ""):
        assert predict({"x": missing}) == "c"
    with pytest.raises(ValueError, match="lacks the column 'x'"):
        predict({"X": 1})
    with pytest.raises(ValueError, match="'x' is numeric, not 'tall'"):
        predict({"x": "tall"})


def test_a_table_name_stays_a_name(database):
    name = 'a.b"; DROP TABLE data; --'
    database.store(pd.DataFrame({"x": [1, 2]}), name)
    schema = {"sqlite": "main", "postgres": "public"}[database.name]
    assert database.run(grow({"x": [1, 2]}, ["a", "b"]), table=name, schema=schema) == ["a", "b"]


def test_an_absent_column_is_an_error_in_the_database(database):
    database.store(pd.DataFrame({"y": [1, 2]}))
    with pytest.raises(Exception, match=r"column.* t\.x"):
        database.run(grow({"x": [1, 2]}, ["a", "b"]))


@pytest.mark.parametrize(
    ("columns", "y", "dialect", "reason"),
    [
        ({"a": [1, 2], "A": [1, 1]}, ["p", "q"], "sqlite", "'a' and 'A' apart"),
        ({"n" * 63 + "1": [1, 2], "n" * 63 + "2": [1, 1]}, ["p", "q"], "postgres", "apart"),
        ({"": [1, 2]}, ["p", "q"], "postgres", "empty name"),
        ({"a": ["x\0y", "z"]}, ["p", "q"], "sqlite", "NUL"),
        ({"a": [1, "1"]}, ["p", "q"], "sqlite", "written alike"),
        ({"a": [0.1 + 0.2, 1]}, ["p", "q"], "sqlite", "spell in different ways"),
        ({"a": [1, 2]}, ["p", 1], "sqlite", "mix numbers and text"),
    ],
)
def test_sql_refuses_what_it_cannot_express(columns, y, dialect, reason):
    with pytest.raises(TreelabError, match=reason):
        export(grow(columns, y, categorical="all"), "sql", dialect=dialect)


def test_mermaid_labels_hold_no_markup_and_decode_to_what_was_typed():
    source = export(grow({'pipe 3" <ø>': HOSTILE}, HOSTILE), "mermaid")
    lines = [line for label in re.findall('"([^"]*)"', source) for line in label.split("<br>")]
    assert not re.search(r"[<>&`*$%\[\\]", "".join(lines))
    decoded = {html.unescape(re.sub(r"#(\d+);", r"&#\1;", line)) for line in lines}
    assert decoded >= {'pipe 3" <ø>', *map(printable, HOSTILE)}


def test_mermaid_says_when_it_is_abridged_or_too_big_to_draw():
    tree = grow({"x": range(300)}, [0, 1] * 150)
    assert "maxEdges" in export(tree, "mermaid")
    short = export(tree, "mermaid", max_nodes=10)
    assert "leaves below" in short
    assert "maxEdges" not in short


def through_csv(cells, raw=False):
    text = "".join(as_csv(pa.table({"a": cells, "b": cells}), raw))
    return [row[0] for row in csv.reader(io.StringIO(text, newline=""))][1:]


def test_formulas_become_inert_unless_raw():
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-1\n=2", "-1e5+A1", "-x", '="a",1']
    assert through_csv(cells) == [f"'{cell}" for cell in cells]
    assert through_csv(cells, raw=True) == cells


def test_ordinary_values_stay_as_they_are():
    cells = ["-5", "+5", "-.5", "-1e-07", "-1.200,50 €", "-$3", "-4%", "<=50K", ">50K", "-", "+"]
    cells += ["a=b", "001", "", 'say "hi"', "1,5 kg", "a\r\nb", "猫", "-inf"]
    assert through_csv(cells) == cells
