"""The best candidate so far for each open node and column, and the choice among them."""

from typing import NamedTuple

import numpy as np

from treelab.core.criterion import Finalists, Formula
from treelab.core.errors import TreelabError
from treelab.core.growth.cut_tables import INADMISSIBLE
from treelab.core.growth.level import Level
from treelab.core.growth.sums import Sums
from treelab.core.jit import at, helper, kernel
from treelab.core.rules import TIE
from treelab.core.splits import Splits


class Standings(NamedTuple):
    score: np.ndarray  # [node, column]
    rank: np.ndarray  # [node, column] of the candidate that has it
    n_candidates: np.ndarray  # [node, column]; empty unless every column's best is wanted
    top: np.ndarray  # [node] the best score in any column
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
        is_regression = level.dataset.task == "regression"
        self.standings = Standings(
            np.full(shape, -np.inf),
            np.zeros(shape, np.int64),
            np.zeros(shape if self.wants_every_column else (0, 0), np.int64),
            np.full(n_nodes, -np.inf),
            level.contents.variance[level.open] if is_regression else np.ones(n_nodes),
        )
        # Later items replace earlier ones for the same node and column.
        self.splits: list[tuple[np.ndarray, Splits]] = []  # nodes, and a split for each
        self.tables: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # nodes, columns, tables
        self.missing = np.zeros(shape if self.wants_every_column else 0)

    def choose(self) -> Choice:
        """Settle each node: the best score wins, and among ties the first column."""
        rules, scores = self.level.rules, self.standings.score
        if rules.criterion.select is not None:
            scores = self._select(rules.criterion.bound(rules.criterion.select))
        least = -np.inf if rules.min_gain is None else float(rules.min_gain)
        nodes, splits = self.offered()
        chosen, score = _choose(scores, self.standings.scale, least, nodes, splits)
        return Choice(chosen, score, scores)

    def offered(self) -> tuple[np.ndarray, Splits]:
        if len(self.splits) == 1:
            return self.splits[0]
        nodes, splits = zip(*self.splits or [(np.array([0]), Splits.of([None]))], strict=True)
        return np.concatenate(nodes), Splits.join(splits)

    def _select(self, select: Formula) -> np.ndarray:
        level, scores = self.level, self.standings.score.T
        finalists = Finalists(
            scores=scores.copy(),
            cuts=self.standings.n_candidates.T,
            missing=self.missing.T,
            weight=level.weight,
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
def _least_tie(score: float, scale: float) -> float:
    """The lowest score that ties with this one."""
    return score - TIE * max(abs(score), scale)


@helper
def to_beat(standings: Standings, node: int, column: int) -> float:
    """The score below which a candidate is of no interest."""
    every_column = len(standings.n_candidates)
    best = standings.score[at(node), at(column)] if every_column else standings.top[at(node)]
    return _least_tie(best, standings.scale[at(node)])


@kernel
def take_lead(
    standings: Standings,
    sums: Sums,
    segments: np.ndarray,
    ranks: np.ndarray,
    rank_offset: int,
    scores: np.ndarray,
) -> tuple[np.ndarray, int]:
    """Update the standings. Return the candidates that now lead, and one that is NaN or -1."""
    best, best_rank, n_candidates, top, scale = standings
    leader_after = np.zeros(len(sums.node), np.int64)
    segment, node, column, floor = -1, 0, 0, 0.0
    for k in range(len(scores)):
        if segments[k] != segment:
            segment = segments[k]
            node, column = sums.node[at(segment)], sums.column[at(segment)]
            floor = to_beat(standings, node, column)
        score = scores[k]
        if len(n_candidates):
            n_candidates[at(node), at(column)] += ranks[k] != INADMISSIBLE
        if score < floor or ranks[k] == INADMISSIBLE or score == -np.inf:
            continue
        if not score < np.inf:
            return leader_after, k
        rank, old = ranks[k] + rank_offset, best[node, column]
        if old < _least_tie(score, scale[node]) or rank < best_rank[node, column]:
            best_rank[node, column], leader_after[segment] = rank, k + 1
        best[node, column], top[node] = max(old, score), max(top[node], score)
        floor = to_beat(standings, node, column)
    # Of several stretches of one column, only that with the lead may report it.
    n = 0
    for segment in range(len(leader_after)):
        k, node, column = leader_after[segment] - 1, sums.node[segment], sums.column[segment]
        leads = k >= 0 and ranks[k] + rank_offset == best_rank[node, column]
        if leads and best[node, column] >= to_beat(standings, node, column):
            leader_after[n] = k
            n += 1
    return leader_after[:n], -1


@kernel
def _choose(
    scores: np.ndarray, scale: np.ndarray, least: float, nodes: np.ndarray, offered: Splits
) -> tuple[Splits, np.ndarray]:
    n_nodes = len(scores)
    column, score = np.zeros(n_nodes, np.int64), np.empty(n_nodes)
    for node in range(n_nodes):
        top = -np.inf
        for each in range(scores.shape[1]):
            top = max(top, scores[node, each])
        while scores[node, column[node]] < _least_tie(top, scale[node]):
            column[node] += 1
        score[node] = scores[node, column[node]]
        if top == -np.inf or top < _least_tie(least, scale[node]):
            column[node] = -1
    source = np.zeros(n_nodes, np.int64)
    for i in range(len(nodes)):
        if offered.column[i] == column[nodes[i]]:
            source[nodes[i]] = i
    n_branches, missing = np.zeros(n_nodes, np.int64), np.zeros(n_nodes, np.int64)
    starts, n = np.zeros(n_nodes + 1, np.int64), 0
    keys, branches = np.empty(len(offered.keys)), np.zeros(len(offered.keys), np.int64)
    for node in range(n_nodes):
        i, missing[node] = source[node], -1
        if column[node] >= 0:
            n_branches[node], missing[node] = offered.n_branches[i], offered.missing_branch[i]
            for key in range(offered.starts[i], offered.starts[i + 1]):
                keys[n], branches[n] = offered.keys[key], offered.branches[key]
                n += 1
        starts[node + 1] = n
    return Splits(column, n_branches, missing, starts, keys[:n], branches[:n]), score
