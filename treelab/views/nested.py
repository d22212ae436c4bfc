"""The tree as the textbooks' nested dict: {column: {value: subtree or outcome}}."""

from typing import Any

from treelab.core.tree import Tree
from treelab.views.wording import conditions

DEEPEST_INDENT = 24


def as_dict(tree: Tree) -> Any:
    """The nested dict; a tree of one leaf is just its outcome."""
    subtrees = tree.label(tree.outcomes).tolist()
    for node in (~tree.is_leaf).nonzero()[0][::-1].tolist():
        branches = zip(_keys(tree, node), tree.children(node), strict=True)
        name = tree.columns[tree.splits.column[node]].name
        subtrees[node] = {name: {key: subtrees[child] for key, child in branches}}
    return subtrees[0]


def as_dict_text(tree: Tree) -> str:
    """`as_dict` written as Python, a branch to a line, at depths where `repr` gives up."""
    lines = []
    pending: list[tuple[int, str, Any, str]] = [(0, "", as_dict(tree), "")]
    while pending:
        depth, before, subtree, after = pending.pop()
        indent = "    " * min(depth, DEEPEST_INDENT)
        if isinstance(subtree, dict):
            [(name, branches)] = subtree.items()
            lines.append(f"{indent}{before}{{{name!r}: {{")
            pending.append((depth, "}}", None, after))
            pending += [(depth + 1, f"{k!r}: ", v, ",") for k, v in reversed(branches.items())]
        else:
            lines.append(f"{indent}{before}{'' if subtree is None else repr(subtree)}{after}")
    return "\n".join(lines)


def _keys(tree: Tree, node: int) -> list[Any]:
    """Each branch's category, with None for missing, if each has just one; or else its words."""
    branches = conditions(tree, tree.split(node))
    column = branches[0].column
    if not column.is_categorical:
        return [branch.words(named=False) for branch in branches]
    groups = [
        [column.categories[i] for i in branch.categories or ()] + [None] * branch.missing
        for branch in branches
    ]
    if all(len(group) == 1 for group in groups):
        return [group[0] for group in groups]
    return [f"in {group!r}" for group in groups]
