"""Depth, quoting, rounding and one class, in every view."""

import ast
import json
import re
from xml.etree import ElementTree

import pytest

from tests.views.examples import AWKWARD_LEVELS, AWKWARD_NAME, awkward, chain, fit
from treelab import Tree
from treelab.views.nested import as_dict_text
from treelab.views.picture import as_png, as_svg
from treelab.views.viewer import as_html


def words_in_svg(tree):
    return "\n".join(ElementTree.fromstring(as_svg(tree)).itertext())


def words_in_html(tree):
    data = json.loads(re.search(r'application/json">(.*?)</script>', as_html(tree))[1])
    return "\n".join(data["label"] + data["outcome"])


VIEWS = [Tree.to_text, Tree.to_levels, Tree.to_rules, Tree.to_trace, words_in_svg, words_in_html]


@pytest.fixture(scope="module")
def deep():
    return chain()


@pytest.mark.parametrize("view", [*VIEWS, as_dict_text])
def test_depth_is_no_obstacle(view, deep):
    assert deep.depth == 1199
    is_abridged = view in (Tree.to_trace, words_in_svg)
    assert ("of 2,399 nodes" if is_abridged else "1198.5") in view(deep)


@pytest.mark.parametrize("view", VIEWS)
def test_quotes_and_markup_are_shown_as_typed(view):
    shown = view(awkward())
    assert [text for text in [AWKWARD_NAME, *AWKWARD_LEVELS] if text not in shown] == []


def test_quotes_and_markup_survive_in_the_dict():
    expected = {AWKWARD_NAME: {level: level for level in AWKWARD_LEVELS}}
    assert ast.literal_eval(as_dict_text(awkward())) == expected


@pytest.mark.parametrize("view", [*VIEWS, as_dict_text])
def test_control_codes_are_written_as_escapes(view):
    levels = ["\x1b[2J", "a\nb", "\u202ex\x07", ""]
    shown = view(fit({"c\r": levels}, levels))
    assert "\\x1b[2J" in shown and "a\\nb" in shown
    assert not set(shown) & set("\x1b\x07\r\u202e")


@pytest.mark.parametrize("view", [*VIEWS, as_dict_text])
def test_rounded_rules_separate_the_rows(view):
    shown = view(fit({"x": [0.0000031, 0.0000037]}, ["a", "b"]))
    assert 0.0000031 <= float(re.search(r"(?:<=|≤) ([-.\de]+)", shown)[1]) < 0.0000037


@pytest.mark.parametrize("view", [*VIEWS, as_dict_text])
@pytest.mark.parametrize(("value", "task"), [("only", "classification"), (2.25, "regression")])
def test_a_single_leaf_shows_its_outcome(view, value, task):
    assert str(value) in view(fit({"x": [1, 2, 3]}, [value] * 3, task))


def test_png_is_drawn_in_every_case(deep):
    for tree in deep, awkward(), fit({"x": [1, 2, 3]}, ["k"] * 3):
        assert as_png(tree, max_nodes=15).startswith(b"\x89PNG")
