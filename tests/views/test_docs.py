import re
from pathlib import Path

from treelab import load_tree

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_the_pages_code_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("see-the-tree.md", "python")), names := {})
    printed = (capsys.readouterr().out + names["tree"].to_rules()).splitlines()
    shown = "".join(blocks("see-the-tree.md", "text")).splitlines()
    assert [line for line in shown if line not in printed and line != "  ..."] == []


def test_the_documented_tree_file_loads(tmp_path):
    (tmp_path / "tree.json").write_text(blocks("tree-file.md", "json")[0])
    rows = [{"colour": "red", "size": 5}, {"colour": "red", "size": 6}]
    assert load_tree(tmp_path / "tree.json").predict(rows).tolist() == ["go", "stop"]
