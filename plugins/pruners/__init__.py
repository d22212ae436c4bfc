"""The built-in pruners."""

from treelab import Pruner, Training, Tree, hookimpl


def keep(tree: Tree, training: Training) -> Tree:
    """Keep the tree as it grew."""
    return tree


@hookimpl
def treelab_pruners() -> list[Pruner]:
    return [Pruner("none", keep)]
