import shutil

import numpy as np
import pandas as pd
import pytest

from tests.lab.comparison.cells import DEMSAR, DEMSAR_LEARNERS, cell, grown, table
from tests.needs import require
from treelab import Dataset
from treelab.data import load_dataset
from treelab.lab.comparison import compare, gallery, write_report

MARKUP = "<img src=x onerror=\"document.title='ran'\"></svg>{{7*7}} R&D 决策"


@pytest.fixture(scope="module")
def browser():
    require(shutil.which("chromium"), "needs chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report offline, and checks that it fetched nothing and logged no error."""
    page, events = browser.new_page(offline=True), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))

    def show(cells):
        page.goto(write_report(compare(cells), tmp_path / "report").as_uri())
        return page

    yield show
    assert events == [page.url]
    page.close()


def test_the_diagram_draws_demsars_ranks_to_scale(show):
    page = show(table(DEMSAR, DEMSAR_LEARNERS))
    points = page.locator("#ranks-classification circle").all()
    x = np.array([point.bounding_box()["x"] for point in points])
    ranks = np.array([1.964, 2.000, 2.893, 3.143])
    assert (x - x[0]) / np.ptp(x) == pytest.approx((ranks - ranks[0]) / np.ptp(ranks), abs=0.005)
    assert page.locator(".clique").count() == 1  # as in the paper, Nemenyi's test parts no pair
    assert "χ² = 9.28 and F = 3.69" in page.inner_text("body")


def test_a_tab_shows_its_metric(show):
    page = show(table(DEMSAR, DEMSAR_LEARNERS, leaves=77))
    assert "0.763" in page.inner_text(".results:visible")
    page.locator("label", has_text="leaves").click()
    assert page.locator(".results:visible tbody td").all_inner_texts() == ["77"] * DEMSAR.size


def test_many_learners_go_down_the_side(show):
    page = show(table(DEMSAR[:8, :2].T))
    row = page.locator(".results:visible tr", has=page.get_by_text("h", exact=True))
    assert row.locator("td").all_inner_texts() == ["0.583", "8.00", "5", "0.583", "0.583"]


def test_a_set_shows_its_trees_their_first_disagreement_and_confusions(show, tmp_path):
    weather = load_dataset("weather").dataset
    page = show(
        [
            grown(tmp_path, weather, "weather", "full"),
            grown(tmp_path, weather, "weather", "twin", criterion="gini"),
            grown(tmp_path, weather, "weather", "stump", max_depth=1),
        ]
    )
    assert "where outlook = rain" in page.inner_text(".parting").lower()
    assert page.locator(".parting dt").all_inner_texts() == ["full twin", "stump"]
    assert page.locator(".parting dd").first.inner_text().lower().startswith("wind")
    assert page.locator(".tree svg:visible").count() == 2
    assert page.locator(".confusion").first.locator("td").all_inner_texts() == ["5", "·", "·", "9"]


@pytest.mark.parametrize("pictures", [0, 9])
def test_markup_in_names_is_shown_and_not_run(show, tmp_path, monkeypatch, pictures):
    monkeypatch.setattr(gallery, "MOST_PICTURES", pictures)
    frame = pd.DataFrame({MARKUP: [MARKUP, "b", "b"], "z": [1, 1, 2]})
    dataset = Dataset.from_table(frame, [MARKUP, "y", "z"])
    cells = [
        grown(tmp_path, dataset, data, learner, max_depth=depth)
        for data in (MARKUP, "plain")
        for learner, depth in [(MARKUP, 1), ("deep", 2)]
    ]
    page = show([*cells, cell(MARKUP, "broken", 0, status="failed", message=MARKUP)])
    assert page.locator("img, script").count() == 0
    assert page.title() == "treelab comparison"
    for part in [".results", ".caveats", "#ranks-classification", ".point", ".confusion"]:
        assert MARKUP in "".join(page.locator(part).all_text_contents())


def test_the_page_fits_a_phone(show):
    page = show(table(DEMSAR, DEMSAR_LEARNERS))
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_lost_tree_is_mentioned_and_costs_no_scores(tmp_path):
    cells = [cell("d", "a", 0.123, tree_path=tmp_path / "gone.json")]
    page = write_report(compare(cells), tmp_path).read_text()
    assert "No saved tree could be read for a." in page
    assert "0.123" in page


def test_thirty_sets_by_twenty_five_learners_make_a_small_page(tmp_path):
    rng = np.random.default_rng(0)
    paths = [
        grown(
            tmp_path, Dataset.from_table(rng.random((200, 5)), rng.integers(0, 5, 200)), "", ""
        ).tree_path
        for _ in range(25)
    ]
    cells = [
        cell(f"set{i}", f"learner{j}", rng.random(10), tree_path=path)
        for i in range(30)
        for j, path in enumerate(paths)
    ]
    page = write_report(compare(cells), tmp_path / "report").read_bytes()
    assert page.count(b'<details class="tree"') == 750
    assert len(page) < 2_000_000
