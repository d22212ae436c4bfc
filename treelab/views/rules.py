"""The tree as if-then rules, one for each leaf."""

from collections.abc import Iterator

from treelab.core.tree import Tree
from treelab.views.numbers import counted, percent
from treelab.views.wording import Condition, conditions, contents, outcome, printable


def as_rules(tree: Tree) -> str:
    """A line for each leaf, with its support (share of all rows) and its confidence."""
    target, lines = printable(tree.target.name), []
    for leaf, merged in leaf_conditions(tree):
        tests = [
            f"({each.words()})" if each.missing and each.present else each.words()
            for each in merged
        ]
        facts = f"support {percent(tree.weight[leaf] / tree.weight[0])}, "
        if tree.target.is_categorical:
            confidence = percent(tree.estimates[leaf].max())
            facts += f"{counted(tree.rows[leaf], 'row')}, confidence {confidence}"
        else:
            facts += contents(tree, leaf)
        premise = f"IF {' AND '.join(tests)} THEN" if tests else "ALWAYS"
        lines.append(f"{premise} {target} = {outcome(tree, leaf)}  [{facts}]")
    return "\n".join(lines)


def leaf_conditions(tree: Tree) -> Iterator[tuple[int, list[Condition]]]:
    """Each leaf, with one condition for each column that is tested on the way to it."""
    pending: list[tuple[int, dict[int, Condition]]] = [(0, {})]
    while pending:
        node, met = pending.pop()
        split = tree.split(node)
        if split is None:
            yield node, list(met.values())
            continue
        earlier = met.get(split.column)
        branches = zip(tree.children(node), conditions(tree, split), strict=True)
        for child, condition in reversed(list(branches)):
            merged = earlier.and_also(condition) if earlier else condition
            pending.append((child, met | {split.column: merged}))
