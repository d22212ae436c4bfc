"""The viewer, in a real browser."""

import shutil
from importlib.util import find_spec

import numpy as np
import pytest

from tests.needs import require
from tests.views.examples import AWKWARD_LEVELS, AWKWARD_NAME, awkward, chain, example, fit
from treelab import load_tree
from treelab.views.viewer import as_html


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    require(chromium and find_spec("playwright"), "needs chromium and playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a tree's page, which must raise no error and fetch nothing."""
    page, file = browser.new_page(offline=True), tmp_path / "tree.html"
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))

    def show(tree):
        file.write_text(as_html(tree), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert (errors, requests) == ([], [file.as_uri()])


def test_nodes_collapse_and_expand_by_mouse_and_keys(show):
    page = show(example("loan"))
    assert page.locator(".row").count() == 11
    page.click("#node-1 .toggle")
    assert page.locator(".row").count() == 3 and "6 leaves" in page.inner_text("#node-1")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    assert page.locator(".row").count() == 11
    assert page.inner_text("#detail h2") == "Predicts: No"


def test_a_saved_tree_still_shows_its_competing_splits(show, tmp_path):
    example("loan").save(tmp_path / "tree.json")
    page = show(load_tree(tmp_path / "tree.json"))
    scores = page.locator("#detail table").first.locator(".figure").all_inner_texts()
    assert scores == ["0.343579", "0.284159", "0.284159", "0.23982"]


def test_an_untraced_tree_says_how_to_see_the_losers(show):
    assert "trace=true" in show(example("loan", trace=False)).inner_text("#detail")


def test_ten_thousand_nodes_need_only_a_screenful_of_rows(show):
    rng = np.random.default_rng(0)
    tree = fit(rng.random((5200, 2)), rng.random(5200), "regression")
    assert tree.n_nodes > 10_000
    page = show(tree)
    page.click("#expand")
    page.press("#tree", "End")
    last = 0
    while not tree.is_leaf[last]:
        last = tree.children(last)[-1]
    assert page.get_attribute(f"#node-{last}", "aria-selected") == "true"
    assert page.locator(".row").count() < 40
    page.click("#collapse")
    assert page.locator(".row").count() == 3


def test_search_opens_the_way_to_the_bottom_of_a_deep_tree(show):
    page = show(chain())
    page.fill("#search", "> 1198.5")
    assert "depth 1199" in page.inner_text("#detail")
    assert page.locator("[aria-selected=true] .label").bounding_box()["x"] < 600


def test_markup_in_names_stays_text(show):
    labels = show(awkward()).locator(".label").all_inner_texts()
    assert labels[1:] == [f"{AWKWARD_NAME} = {level}" for level in sorted(AWKWARD_LEVELS)]


def test_a_single_leaf_is_shown(show):
    assert show(fit({"x": [1, 2, 3]}, ["k"] * 3)).inner_text("#detail h2") == "Predicts: k"
