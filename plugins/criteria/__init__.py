"""The built-in criteria."""

from treelab import Criterion, hookimpl
from treelab.plugins.criteria import association, c45, control, distances, impurities, information


@hookimpl
def treelab_criteria() -> list[Criterion]:
    families = impurities, c45, information, association, distances, control
    return [criterion for family in families for criterion in family.CRITERIA]
