"""The best candidate so far for each open node and column, and the choice among them."""

from typing import NamedTuple

import numpy as np

from treelab.core.criterion import Finalists, Formula
from treelab.core.errors import TreelabError
from treelab.core.growth.level import Level
from treelab.core.growth.offers import COLUMN, NODE, next_offer, offer_starts, unpack
from treelab.core.jit import at, fixed_kernel, helper
from treelab.core.rules import TIE
from treelab.core.splits import Splits


class Standings(NamedTuple):
    score: np.ndarray  # [node, column]
    rank: np.ndarray  # [node, column] of the candidate that has it
    n_candidates: np.ndarray  # [node, column]; empty unless every column's best is wanted
    top: np.ndarray  # [node] the best score in any column; lower, if threads raced to write it
    scale: np.ndarray  # [node] of its scores, for telling ties


class Choice(NamedTuple):
    """How each open node was settled."""

    splits: Splits
    score: np.ndarray  # of the winner, even if it fell short of min_gain; -inf if there is none
    final_scores: np.ndarray  # [node, column] what the columns were compared by


class Leaders:
    """Threads may report at once, each on its own columns."""

    def __init__(self, level: Level, wants_every_column: bool) -> None:
        self.level = level
        self.wants_every_column = wants_every_column or level.rules.criterion.select is not None
        n_nodes = len(level.open)
        shape = n_nodes, len(level.dataset.columns)
        scores = np.empty(shape), np.empty(n_nodes)
        for each in scores:
            each.fill(-np.inf)
        counts = np.zeros(shape if self.wants_every_column else (0, 0), np.int64)
        self.standings = Standings(
            scores[0], np.empty(shape, np.int64), counts, scores[1], level.scale
        )
        # Later items replace earlier ones for the same node and column.
        self.offers = [np.empty(0)]
        self.tables: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # nodes, columns, tables
        self.missing = np.zeros(shape if self.wants_every_column else 0)

    def choose(self) -> Choice:
        """Settle each node: the best score wins, and among ties the first column."""
        rules, scores = self.level.rules, self.standings.score
        if rules.criterion.select is not None:
            scores = self._select(rules.criterion.bound(rules.criterion.select))
        least = -np.inf if rules.min_gain is None else float(rules.min_gain)
        offers = np.concatenate(self.offers)
        chosen, score = _choose(scores, self.standings.scale, least, offers)
        return Choice(unpack(offers, chosen), score, scores)

    def offered(self) -> tuple[np.ndarray, Splits]:
        """Every split that has led a column, with its node."""
        offers = np.concatenate(self.offers)
        starts = offer_starts(offers)
        return offers[starts + NODE].astype(np.int64), unpack(offers, starts)

    def _select(self, select: Formula) -> np.ndarray:
        level, scores = self.level, self.standings.score.T
        finalists = Finalists(
            scores=scores.copy(),
            cuts=self.standings.n_candidates.T,
            missing=self.missing.T,
            weight=level.nodes.weight,
            numeric=~level.dataset.categorical[:, None],
            levels=level.roots.levels[:, level.root],
            training_weight=level.roots.weight[level.root],
            case_weight=level.roots.case_weight[level.root],
            measure=self._measure,
        )
        final = np.asarray(select(finalists), dtype=np.float64)
        if final.shape == scores.shape:
            final = np.where(scores > -np.inf, final, -np.inf)
            if (final < np.inf).all():
                return np.ascontiguousarray(final.T)
        raise TreelabError(
            f"The select step of criterion {level.rules.criterion.name!r} must give a finite "
            "score or -inf for each [column, node]."
        )

    def _measure(self, formula: Formula) -> np.ndarray:
        result = np.full(self.standings.score.T.shape, np.nan)
        for nodes, columns, tables in self.tables:
            result[columns, nodes] = formula(tables)
        return result


@helper
def least_tie(score: float, scale: float) -> float:
    """The lowest score that ties with this one."""
    return score - TIE * max(abs(score), scale)


@helper
def to_beat(standings: Standings, node: int, column: int) -> float:
    """The score below which a candidate is of no interest."""
    best = standings.score[at(node), at(column)]
    if not len(standings.n_candidates):  # only the node's winner is wanted
        best = max(best, standings.top[at(node)])
    return least_tie(best, standings.scale[at(node)])


@fixed_kernel
def _choose(
    scores: np.ndarray, scale: np.ndarray, least: float, offers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where each node's winning offer starts, or -1; and its score."""
    n_nodes = len(scores)
    column, chosen = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    score = np.empty(n_nodes)
    for node in range(n_nodes):
        top, winner = -np.inf, 0
        for each in range(scores.shape[1]):
            top = max(top, scores[node, each])
        while scores[node, winner] < least_tie(top, scale[node]):
            winner += 1
        falls_short = top == -np.inf or top < least_tie(least, scale[node])
        score[node], column[node], chosen[node] = (
            scores[node, winner],
            -1 if falls_short else winner,
            -1,
        )
    start = 0
    while start < len(offers):
        node = int(offers[start + NODE])
        if offers[start + COLUMN] == column[node]:
            chosen[node] = start
        start = next_offer(offers, start)
    return chosen, score
