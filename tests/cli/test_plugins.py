"""`treelab plugins`, and packages that are really built, installed and run."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from treelab.cli.main import run

EXAMPLE = Path(__file__).parents[2] / "plugins" / "example"
SIGNED = """
from treelab import Criterion, hookimpl

@hookimpl
def treelab_criteria():
    formula = lambda p, sign=1: sign * (1 - (p * p).sum(axis=0))
    return [Criterion.from_impurity("signed", formula, description="[bold]\\x1b[2J")]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.py").write_text(SIGNED)


def test_list_has_a_line_for_each_option_with_its_text_inert(capsys):
    assert run(["plugins", "list", "my.py"]) == 0
    printed = capsys.readouterr().out
    assert re.search(r"^tsallis +criterion +q=2.0 +treelab +The fall in .*\)\.$", printed, re.M)
    assert re.search(r"^signed +criterion +sign=1 +my.py +\[bold\]", printed, re.M)
    assert "\x1b" not in printed


def test_check_takes_names_files_and_parameters_and_fails_on_a_fault(capsys):
    assert run(["plugins", "check", "c45", "my.py"]) == 0
    assert capsys.readouterr().out.split("\n")[:3] == [
        "ok   criterion c45",
        "ok   branching c45",
        "ok   criterion signed",
    ]
    assert run(["plugins", "check", "my.py", "sign=-1"]) == 1
    assert "sign reversed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["check", "ginni"], "Did you mean 'gini'"),
        (["check", "gone.py"], "no plugin file"),
        (["check", "tsallis", "alpha=1"], "Unknown parameter 'alpha'"),
        (["new", "entropy"], "already a criterion"),
        (["new", "../up"], "cannot name"),
        (["new", "taken"], "already exists"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(argv, message, capsys):
    Path("taken").mkdir()
    assert run(["plugins", *argv]) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().rglob("*")) == ["my.py", "taken"]


def test_a_new_package_and_the_example_install_pass_their_tests_and_run():
    def python(*argv):
        path = os.pathsep.join(filter(None, [os.path.abspath("site"), os.getenv("PYTHONPATH")]))
        how = {"env": os.environ | {"PYTHONPATH": path}, "capture_output": True, "text": True}
        done = subprocess.run([sys.executable, "-m", *argv], **how)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert run(["plugins", "new", "my-idea"]) == 0
    shutil.copytree(EXAMPLE, "example")
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    python("pip", "install", *offline, "--target", "site", "./my-idea", "./example")
    assert "4 passed" in python("pytest", "my-idea", "example")
    sweep = "criterion=glob([my_*,sine])", "branching=by_majority", "branching.purity=0.6"
    python("treelab", "-m", *sweep, "data=lenses", "hydra/launcher=joblib", "tracking=none")
    trees = [path.read_text() for path in Path().rglob("tree.json")]
    assert sorted(re.search(r'"criterion": ?"(\w+)"', each)[1] for each in trees) == [
        "my_idea",
        "sine",
    ]
