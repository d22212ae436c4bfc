from xml.etree import ElementTree

import numpy as np
import pytest

from tests.views.examples import example, fit
from treelab import TreelabError
from treelab.views import picture
from treelab.views.colours import PALETTE


def boxes(svg):
    groups = ElementTree.fromstring(svg).findall(".//{*}g[@class='node']")
    return {group.find("{*}title").text: group for group in groups}


def test_a_nodes_bar_is_divided_by_class_share():
    widths = {}
    for block in boxes(picture.as_svg(example("lenses")))["0"].findall("{*}polygon"):
        xs = [float(point.split(",")[0]) for point in block.get("points").split()]
        widths[block.get("fill")] = np.ptp(xs) / picture.BAR_WIDTH
    assert [widths[c] for c in PALETTE[:3]] == pytest.approx([4 / 24, 15 / 24, 5 / 24], abs=0.012)


def test_a_notebook_gets_the_whole_small_tree_and_no_warnings(capfd):
    assert len(boxes(example("lenses")._repr_svg_())) == 15
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("branching", ["multiway", "binary"])
def test_many_classes_and_levels_are_drawn_abridged(branching):
    columns, y = {"c": [f"v{i}" for i in range(70)]}, [i % 13 for i in range(70)]
    tree = fit(columns, y, branching=branching)
    svg = picture.as_svg(tree, max_nodes=20)
    assert 10 < len(boxes(svg)) <= 20 and f"of {tree.n_nodes} nodes" in svg
    assert len(boxes(picture.as_svg(tree, max_nodes=None))) == tree.n_nodes


def test_a_picture_too_large_to_lay_out_is_refused():
    tree = fit({"x": range(6000)}, [i % 2 for i in range(6000)], branching="nearest", trace=False)
    with pytest.raises(TreelabError, match="at most 5,000 nodes"):
        picture.as_svg(tree, max_nodes=None)
