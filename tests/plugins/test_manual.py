"""The pages on plugins: their examples run, and their tables agree with the code."""

import inspect
import re
import shlex
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

import treelab
from tests.tables import assert_same_splits, random_dataset
from treelab import Dataset, Learner, hookspecs
from treelab.cli.main import run
from treelab.core.criterion import SHORTCUTS
from treelab.core.option import Option
from treelab.registry import get_registry

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = (DOCS / "plugins.md").read_text("utf-8")


def rows_under(heading):
    """Each table row in that section that starts with a name: its other cells, by that name."""
    section = re.split(r"\n##+ ", REFERENCE.partition(f"# {heading}\n")[2])[0]
    rows = re.findall(r"^\| `([\w()]+)` \|(.*)\|$", section, re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in rows}


@pytest.mark.parametrize("page", ["write-a-criterion.md", "write-a-branching.md", "plugins.md"])
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    blocks = re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    for language, text in blocks:
        if file := re.match(r"# (\w+\.py)\n", text):
            Path(file[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(text, names)
        else:
            for command, shown in re.findall(r"\$ treelab (.*)\n([^$]*)", text):
                argv = shlex.split(command)
                status = run(argv if argv[0] == "plugins" else [*argv, "tracking=none"])
                printed = capsys.readouterr()
                assert status == shown.startswith("FAIL"), printed.err
                pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", shown.strip())))
                assert re.fullmatch(pattern, printed.out.strip(), re.DOTALL), printed.out


@pytest.mark.parametrize(
    ("kind", "title"), [("criterion", "criteria"), ("branching", "branchings")]
)
def test_reference_lists_each_built_in_with_its_parameters_and_shortcuts(kind, title):
    rows = rows_under(f"Built-in {title}")
    options = [each for each, source in get_registry().entries(kind) if source == "treelab"]
    assert set(rows) == {option.name for option in options}
    for option in options:
        cells = rows[option.name]
        assert cells[0] == " ".join(f"`{key}={value}`" for key, value in option.params.items())
        if kind == "criterion":
            assert cells[-1].split() == sorted(name[0] for name in option.declared)
            assert cells[1].startswith("Two branches only") == option.two_way_only


def test_reference_lists_each_hook_shortcut_and_field():
    hooks = {f"{name}()" for name in vars(hookspecs) if name.startswith("treelab_")}
    assert set(rows_under("Finding plugins")) == hooks
    assert set(rows_under("Shortcuts")) == set(SHORTCUTS)
    shared = {each.name for each in fields(Option)}
    assert set(rows_under("Contracts")) == shared
    for name in "Criterion", "Finalists", "Branching", "Pruner", "Training":
        assert set(rows_under(name)) >= {f.name for f in fields(getattr(treelab, name))} - shared
    members = {name for name, _ in inspect.getmembers(treelab.Tally) if name[0] != "_"}
    assert set(rows_under("Tally")) == members | {"starts", "criterion"}


@pytest.mark.parametrize("when", ["Always", "Two branches", "Two classes"])
def test_criteria_said_to_be_alike_grow_the_same_tree(when):
    groups = re.search(rf"^\| {when} \|(.*)", REFERENCE, re.MULTILINE)[1].split(";")
    for seed in range(10):
        data = random_dataset(seed)
        if when == "Two classes":
            data = Dataset(data.columns, data.X, data.target, np.minimum(data.y, 1), data.weights)
        branching = "multiway" if when == "Always" else "binary"
        for group in groups:
            tree, *others = (Learner(n, branching).fit(data) for n in re.findall(r"`(\w+)`", group))
            for other in others:
                assert_same_splits(tree, other)
