"""The choices and limits under which a tree grows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from treelab.core.branching import Branching
from treelab.core.criterion import Criterion

Missing = Literal["learned", "fractional"]

TIE = 1e-12  # scores or class weights this close, relative to their scale, are equal
ROW_SLACK = 1e-6  # three thirds of a row reach a limit of one row


@dataclass(frozen=True)
class Rules:
    criterion: Criterion
    branching: Branching
    missing: Missing = "learned"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_gain: float | None = None
    min_weight_fraction_leaf: float = 0.0

    @cached_property
    def fractional(self) -> bool:
        return self.missing == "fractional"

    @cached_property
    def limits_leaves(self) -> bool:
        """Whether a branch that holds anything can still be too small."""
        by_rows = self.min_samples_leaf > (0 if self.fractional else 1)
        return by_rows or self.min_weight_fraction_leaf > 0
