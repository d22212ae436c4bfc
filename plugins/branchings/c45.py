"""Multiway splits under C4.5's rules for small branches and thresholds, as in Weka's J48."""

import numpy as np

from treelab import Branching, Cuts, Maps, Tally, kernel

SMALL = 1e-6
MIN_GAP = 1e-5  # closer values are not separated
SIDE_SHARE, SIDE_CAP = 0.1, 25  # each side needs this share of the cases per class, up to the cap


def categories(tally: Tally, min_cases: float = 2) -> Maps:
    """As multiway, but two branches need min_cases, and a threshold is a training value."""
    is_large = tally.counts.sum(axis=0) / tally.case_weight[tally.segment] >= min_cases - SMALL
    kept = np.add.reduceat(is_large, tally.starts[:-1], dtype=np.int64) >= 2
    segment, offset, branches = Branching.each_value(tally)
    return Maps(segment[kept], offset[kept], branches)


def thresholds(tally: Tally, min_cases: float = 2) -> Cuts:
    weights, case = tally.counts.sum(axis=0), tally.case_weight
    totals = np.add.reduceat(weights, tally.starts[:-1])
    least = np.maximum(
        np.minimum(SIDE_SHARE * totals / tally.n_classes, SIDE_CAP * case), min_cases * case
    )
    return Cuts(_allowed(tally.values, weights, tally.starts, totals, least - SMALL * case))


@kernel
def _allowed(
    values: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    totals: np.ndarray,
    least: np.ndarray,
) -> np.ndarray:
    allowed = np.zeros(len(values), np.bool_)
    for s in range(len(totals)):
        below = 0.0
        for e in range(starts[s], starts[s + 1] - 1):
            below += weights[e]
            is_large = min(below, totals[s] - below) >= least[s]
            allowed[e] = is_large & (values[e] + MIN_GAP < values[e + 1])
    return allowed


def training_value_below(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    # A value that is the midpoint but for rounding counts as reached.
    return values[values.searchsorted(edges + SMALL, side="right") - 1]


C45 = Branching(
    "c45",
    categorical=categories,
    numeric=thresholds,
    place_edges=training_value_below,
    task="classification",
)
