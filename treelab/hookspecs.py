"""The hooks through which every criterion, branching and pruner arrives."""

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from treelab.core.branching import Branching
    from treelab.core.criterion import Criterion
    from treelab.core.pruner import Pruner

hookspec = pluggy.HookspecMarker("treelab")
hookimpl = pluggy.HookimplMarker("treelab")


@hookspec
def treelab_criteria() -> "list[Criterion]":
    """Offer split criteria. Called once, when plugins load; a repeated name is an error."""
    raise NotImplementedError


@hookspec
def treelab_branchings() -> "list[Branching]":
    """Offer shapes of split. Called once, when plugins load; a repeated name is an error."""
    raise NotImplementedError


@hookspec
def treelab_pruners() -> "list[Pruner]":
    """Offer ways to prune. Called once, when plugins load; a repeated name is an error."""
    raise NotImplementedError
