"""The built-in branchings."""

from treelab import Branching, Singles, Tally, hookimpl
from treelab.plugins.branchings.binary import two_subsets
from treelab.plugins.branchings.c45 import C45
from treelab.plugins.branchings.chaid import merge_categories
from treelab.plugins.branchings.intervals import several_intervals


def one_vs_rest(tally: Tally) -> Singles:
    """One category against the rest; the best threshold for a number."""
    return Singles()


@hookimpl
def treelab_branchings() -> list[Branching]:
    return [
        Branching(
            "multiway",
            categorical=Branching.each_value,
            description="A branch for each category; the best threshold for a number.",
        ),
        Branching("binary", categorical=two_subsets, two_way=True),
        C45,
        Branching(
            "nearest",
            categorical=Branching.each_value,
            numeric=Branching.each_value,
            description="A branch for each value; a new number follows the nearest.",
        ),
        Branching("one_vs_rest", categorical=one_vs_rest, two_way=True),
        Branching("chaid", categorical=merge_categories),
        Branching("intervals", categorical=Branching.each_value, numeric=several_intervals),
    ]
