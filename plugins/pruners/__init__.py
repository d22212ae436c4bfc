"""The built-in pruners."""

from treelab import Pruner, Training, Tree, hookimpl
from treelab.plugins.pruners.cost_complexity import cost_complexity
from treelab.plugins.pruners.pessimistic import pessimistic
from treelab.plugins.pruners.reduced_error import reduced_error


def keep(tree: Tree, training: Training) -> Tree:
    """Keep the tree as it grew."""
    return tree


@hookimpl
def treelab_pruners() -> list[Pruner]:
    return [
        Pruner("none", keep),
        Pruner("pessimistic", pessimistic, task="classification"),
        Pruner("cost_complexity", cost_complexity),
        Pruner("reduced_error", reduced_error),
    ]
