"""A tree as a Python module: standalone.py, then the nodes as a table.

A table has no limit on depth, whereas Python refuses `if` statements nested 100 deep.
"""

from importlib.resources import files
from typing import Any

from treelab.core.tree import Tree

ENDING = """

inf = float("inf")

TREE = Tree(
    columns={{
{columns}
    }},
    classes={classes!r},
    nodes=[
{nodes}
    ],
)
predict, predict_proba = TREE.predict, TREE.predict_proba
"""


def as_python(tree: Tree) -> str:
    """The source of a module with `predict(row: dict)` and `predict_proba(row)`."""
    columns = (
        f"        {c.name!r}: {list(c.categories) if c.is_categorical else c.kind!r},"
        for c in (tree.columns[j] for j in tree.used_columns)
    )
    nodes = (f"        {_node(tree, node)},  # {node}" for node in range(tree.n_nodes))
    return files(__package__).joinpath("standalone.py").read_text("utf-8") + ENDING.format(
        columns="\n".join(columns), classes=list(tree.target.categories), nodes="\n".join(nodes)
    )


def _node(tree: Tree, node: int) -> str:
    fields: dict[str, Any] = {}
    if split := tree.split(node):
        column, children = tree.columns[split.column], list(tree.children(node))
        fields["column"] = column.name
        if column.is_categorical:
            fields["categories"] = {
                column.categories[i]: branch
                for branch, group in enumerate(split.groups)
                for i in group
            }
        else:
            fields["edges"] = list(split.edges)
        fields["children"] = children
        if split.missing_branch is not None:
            fields["missing"] = split.missing_branch
        elif tree.missing == "fractional":
            fields["shares"] = (tree.weight[children] / tree.weight[node]).tolist()
    estimates, classes = tree.estimates[node], tree.target.categories
    if classes:
        fields["answer"] = {classes[k]: float(estimates[k]) for k in estimates.nonzero()[0]}
    else:
        fields["answer"] = float(estimates[0])
    return f"Node({', '.join(f'{name}={value!r}' for name, value in fields.items())})"
