"""The tree as one HTML page that needs no network. The page's code is in viewer.{html,css,js}."""

import html
import json
import math
from importlib.resources import files
from string import Template
from typing import Any

from treelab.core.splits import Split
from treelab.core.tree import Tree
from treelab.views.colours import class_colour
from treelab.views.numbers import counted, number
from treelab.views.outline import leaves_under
from treelab.views.wording import branch_labels, contents, outcome, printable, split_summary

CHOICES = "criterion", "branching", "pruning"


def as_html(tree: Tree) -> str:
    """A page with collapsible nodes; and with their competing splits, if the fit was traced."""
    tree = tree.with_rivals()
    facts = [
        counted(tree.rows[0], "row"),
        counted(tree.n_leaves, "leaf", "leaves"),
        f"depth {tree.depth}",
        *(f"{kind} {tree.learner[kind]}" for kind in CHOICES if kind in tree.learner),
    ]
    page, style, script = (
        files("treelab.views").joinpath(f"viewer.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    data = json.dumps(_data(tree), ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return Template(page).substitute(
        title=html.escape(printable(tree.target.name)),
        facts=html.escape(printable(" · ".join(facts))),
        data=data.replace("<", "\\u003c"),  # so that no text can end the script element
        style=style,
        script=script,
    )


def _data(tree: Tree) -> dict[str, Any]:
    """Lists with an item for each node, already in words."""
    nodes, inner = range(tree.n_nodes), (~tree.is_leaf).nonzero()[0].tolist()
    classes = tree.target.categories
    data = {
        "parent": tree.parents.tolist(),
        "label": ["all rows", *(label for node in inner for label in branch_labels(tree, node))],
        "outcome": [outcome(tree, node) for node in nodes],
        "rows": tree.rows.tolist(),
        "leaves": leaves_under(tree),
        "splits": {node: _contest(tree, node) for node in inner},
        "hasRivals": tree.rivals is not None and len(tree.rivals.score) > 0,
        "classes": [[printable(name), class_colour(k)] for k, name in enumerate(classes)],
    }
    if tree.target.is_categorical:
        data["counts"] = [
            [[k, counts[k]] for k in counts.nonzero()[0].tolist()] for counts in tree.value
        ]
    else:
        data["mean"] = tree.value[:, 0].tolist()
        data["spread"] = [contents(tree, node) for node in nodes]
    return data


def _contest(tree: Tree, node: int) -> list[list[str]]:
    """The column, split and score of the winner and then of each rival."""
    winner = tree.split(node)
    assert winner is not None
    rivals = tree.rivals.read(node) if tree.rivals else []
    losers = (_entry(tree, split, score, has_lost=True) for split, score in rivals)
    return [_entry(tree, winner, tree.score[node], has_lost=False), *losers]


def _entry(tree: Tree, split: Split, score: float, has_lost: bool) -> list[str]:
    name = printable(tree.columns[split.column].name)
    summary = split_summary(tree, split, has_lost)
    return [name, summary, number(score, 6) if math.isfinite(score) else ""]
