"""The built-in branchings."""

from treelab import Branching, hookimpl
from treelab.plugins.branchings.binary import two_subsets
from treelab.plugins.branchings.c45 import C45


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
    ]
