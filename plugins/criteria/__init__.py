"""The built-in criteria."""

from treelab import Criterion, hookimpl
from treelab.plugins.criteria import c45, impurities, information


@hookimpl
def treelab_criteria() -> list[Criterion]:
    return [*impurities.CRITERIA, *information.CRITERIA, *c45.CRITERIA]
