import csv
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.lab.comparison.cells import DEMSAR, DEMSAR_LEARNERS, cell, table
from treelab.lab.cell import Cell
from treelab.lab.comparison import as_frame, compare, write_report
from treelab.lab.comparison.latex import escaped


def test_the_frame_has_a_row_for_each_cell_or_fold():
    cells = [cell("d", "a", [0.5, 1.0]), Cell("d", "b", status="failed", message="Why.")]
    frame = as_frame(cells).set_index("learner")
    assert frame.loc["a", "accuracy"] == 0.75
    assert frame.loc["b", ["status", "message"]].tolist() == ["failed", "Why."]
    assert as_frame(cells, by_fold=True)["accuracy"].tolist() == [0.5, 1.0]


def test_the_files_hold_the_scores_ranks_and_tests(tmp_path):
    write_report(compare(table(DEMSAR, DEMSAR_LEARNERS)), tmp_path)
    assert pd.read_csv(tmp_path / "results.csv")["accuracy"].tolist() == DEMSAR.ravel().tolist()
    ranks = pd.read_csv(tmp_path / "ranks.csv", index_col="learner")
    assert ranks.loc["C4.5+m", "mean_rank"] == 2
    assert len(pd.read_csv(tmp_path / "pairs.csv")) == 6
    latex = (tmp_path / "results.tex").read_text()
    assert r"set0 & 0.763 & 0.768 & 0.771 & \textbf{0.798} \\" in latex
    assert r"mean rank & 3.14 & 2.00 & 2.89 & \textbf{1.96} \\" in latex
    diagram = ElementTree.parse(tmp_path / "ranks-classification.svg")
    assert "critical difference 1.25" in diagram.getroot().itertext()


def test_names_are_not_formulas_but_negative_scores_stay_numbers(tmp_path):
    names = ["=1+1", "@x", "-2+3", 'a,"b"\nc']
    write_report(compare([cell("+d", name, -0.5) for name in names]), tmp_path)
    with open(tmp_path / "results.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["learner"] for row in rows] == ["'=1+1", "'@x", "'-2+3", names[3]]
    assert {(row["data"], row["accuracy"]) for row in rows} == {("'+d", "-0.5")}


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("R&D 5% gain_ratio", r"R\&D 5\% gain\_ratio"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("${x}^^5c", r"\$\{x\}\textasciicircum{}\textasciicircum{}5c"),
        ("[bold]\n", r"{[}bold{]}\textbackslash{}n"),
    ],
)
def test_names_stay_text_in_latex(text, latex):
    assert escaped(text) == latex
