"""C4.5's criterion (Quinlan 1993, 1996): a column's cut by gain, the column by gain ratio."""

import numpy as np

from treelab import Criterion, Finalists
from treelab.plugins.criteria.impurities import STRICTLY_CONCAVE, entropy

SMALL = 1e-6  # C4.5 takes smaller differences for none
GAIN_SLACK = 1e-3
MANY_LEVELS = 0.3  # of the training cases


def best_ratio(best: Finalists) -> np.ndarray:
    """Gain ratio among the columns of at least average gain, after a charge for each threshold."""
    penalty = np.log2(np.maximum(best.cuts, 1)) * best.case_weight / best.weight
    gain = best.scores - best.numeric * penalty
    valid = np.where(best.numeric, gain > SMALL, gain > -np.inf)

    many_levels = best.levels >= MANY_LEVELS * best.training_weight / best.case_weight
    averaged = valid & (many_levels.all(axis=0) | ~many_levels)
    average = np.where(averaged, gain, 0).sum(axis=0) / np.maximum(averaged.sum(axis=0), 1)

    unknown = best.missing / best.weight  # it counts as one more branch
    among_known = best.measure(lambda table: entropy(table.sum(axis=1) / table.sum(axis=(0, 1))))
    ratio = gain / ((1 - unknown) * among_known + entropy(np.array([unknown, 1 - unknown])))

    eligible = valid & averaged.any(axis=0) & (gain >= average - GAIN_SLACK) & (ratio > SMALL)
    ratio = np.where(eligible, ratio, -np.inf)
    top = ratio.max(axis=0)
    return np.where(ratio >= top - SMALL, top, ratio)


CRITERIA = [
    Criterion.from_impurity(
        "c45",
        entropy,
        select=best_ratio,
        shortcuts=STRICTLY_CONCAVE,
        description="C4.5's gain ratio, with its average-gain rule and threshold penalty.",
    )
]
