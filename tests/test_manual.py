"""The pages on the estimators and learners, against the code."""

import re
from pathlib import Path

from treelab import TreeClassifier
from treelab.registry import get_registry

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "README.md", "docs/python.md":
        examples = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)
        assert examples
        exec("\n".join(examples), {})


def test_every_parameter_of_the_estimator_and_the_pruners_is_documented():
    assert all(f"`{name}`" in page("docs/python.md") for name in TreeClassifier().get_params())
    for pruner, _ in get_registry().entries("pruning"):
        for name in [f"`{pruner.name}`", *(f"`{param}=" for param in pruner.params)]:
            assert name in page("docs/learners.md")


def test_links_between_pages_lead_somewhere():
    for file in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([\w./-]+)", file.read_text(encoding="utf-8")):
            assert (file.parent / target).exists(), f"{file.name} links to {target}"
