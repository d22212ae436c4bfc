"""Scoring the candidates of one tally, and reporting the best to the leaders."""

from functools import cached_property

import numpy as np

from treelab.core.branching import Maps
from treelab.core.errors import TreelabError
from treelab.core.growth import sums as chunks
from treelab.core.growth.cut_tables import CutPlan, CutTables, cut_branches, cut_tables
from treelab.core.growth.fitting import OWN_BRANCH, fit_splits
from treelab.core.growth.leaders import Leaders, take_lead
from treelab.core.growth.map_tables import MapTables, map_tables
from treelab.core.growth.sums import Sums
from treelab.core.jit import at, kernel
from treelab.core.splits import NO_BRANCH


class Scorer:
    """Under missing=fractional a table holds the known rows, and its score counts their share."""

    def __init__(self, leaders: Leaders, sums: Sums, node_loss: np.ndarray, categorical: bool):
        self.leaders, self.level, self.sums = leaders, leaders.level, sums
        self.criterion, self.categorical = leaders.level.rules.criterion, categorical
        self.weight = self.level.weight[sums.node]
        self.has_unknown = self.level.rules.fractional and sums.missing.any()
        if self.criterion.is_impurity:
            known = self.has_unknown
            self.parent_loss = self.criterion.loss(self.known) if known else node_loss[sums.node]
        if self.has_unknown and leaders.wants_every_column:
            missing = self.level.in_floats(sums.missing, sums.node)
            leaders.missing[sums.node, sums.column] = self.criterion.weight(missing)

    @cached_property
    def known(self) -> np.ndarray:
        """counts[class, segment] of the rows that have a value."""
        sums = self.sums
        totals = self.level.nodes.totals[sums.node, : sums.missing.shape[1]]
        return self.level.in_floats(totals - sums.missing, sums.node)

    def try_cuts(
        self, plan: CutPlan, is_whole: bool = True, rank_offset: int = 0
    ) -> tuple[CutTables, np.ndarray, np.ndarray]:
        """Score a plan's cuts; return them with what `score_pairs` gave."""
        sums = self.sums
        cuts = cut_tables(sums, self.level.nodes, plan, is_whole)
        if not len(cuts.segment):
            return cuts, np.empty(0), np.empty((2, 0))
        scores, loss = self.score_pairs(cuts.counts, cuts.segment)
        standings = self.leaders.standings
        chosen, bad = take_lead(standings, sums, cuts.segment, cuts.rank, rank_offset, scores)
        if bad >= 0:
            raise self.criterion.not_finite(scores[bad], cuts.counts[..., bad].T)
        if len(chosen):
            segments, branches = cuts.segment[chosen], cut_branches(sums, plan, cuts, chosen)
            self._report(segments, sums.starts[segments], branches, cuts.missing_branch[chosen])
            if self.leaders.wants_every_column:
                self._report_tables(segments, cuts.counts.take(chosen, axis=2).swapaxes(0, 1))
        return cuts, scores, loss

    def try_maps(self, maps: Maps, rank_offset: int) -> None:
        sums, standings, done = self.sums, self.leaders.standings, 0
        room = max(2 * chunks.CHUNK_CELLS // sums.counts.shape[1], 1)
        missing_branch = NO_BRANCH if self.level.rules.fractional else OWN_BRANCH
        while done < len(maps.segment):
            tables = map_tables(sums, self.level.nodes, maps, done, room)
            scores = self._score_maps(tables)
            chosen, bad = take_lead(
                standings, sums, tables.segment, tables.rank, rank_offset, scores
            )
            if bad >= 0:
                table = tables.counts[:, tables.starts[bad] : tables.starts[bad + 1]].T
                raise self.criterion.not_finite(scores[bad], table)
            if len(chosen):
                missing = np.full(len(chosen), missing_branch)
                offsets = maps.offset[done + chosen]
                self._report(tables.segment[chosen], offsets, maps.branches, missing)
                if self.leaders.wants_every_column:
                    for group, table in tables.by_branch_count(chosen):
                        self._report_tables(tables.segment[group], table)
            done += len(scores)

    def score_pairs(self, counts: np.ndarray, segment: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores of counts[class, branch, candidate], and any loss[branch, candidate]."""
        if not self.criterion.is_impurity:
            return self._score_tables(counts.swapaxes(0, 1), segment), counts[0]
        loss = self.criterion.loss(counts)
        return _gains(loss[0] + loss[1], segment, self.parent_loss, self.weight), loss

    def _score_maps(self, tables: MapTables) -> np.ndarray:
        if self.criterion.is_impurity:  # branches need no grouping by table
            loss = np.add.reduceat(self.criterion.loss(tables.counts), tables.starts[:-1])
            return _gains(loss, tables.segment, self.parent_loss, self.weight)
        scores = np.full(len(tables.rank), -np.inf)
        for group, table in tables.by_branch_count((tables.rank >= 0).nonzero()[0]):
            scores[group] = self._score_tables(table, tables.segment[group])
        return scores

    def _score_tables(self, table: np.ndarray, segment: np.ndarray) -> np.ndarray:
        table.flags.writeable = False
        scores = self.criterion.score(table)
        if self.has_unknown:
            return scores * (self.criterion.weight(self.known) / self.weight)[segment]
        return np.require(scores, requirements=["C", "W"])

    def _report(
        self, segments: np.ndarray, offsets: np.ndarray, branches: np.ndarray, missing: np.ndarray
    ) -> None:
        X, sums = self.level.roots.X, self.sums
        splits = fit_splits(X, sums, self.categorical, segments, offsets, branches, missing)
        if not splits.n_branches.all():
            raise TreelabError(
                f"Branching {self.level.rules.branching.name!r} gave one branch numbers that are "
                "not neighbours. Each branch of a numeric column must be one interval."
            )
        self.leaders.splits.append((sums.node[segments], splits))

    def _report_tables(self, segments: np.ndarray, tables: np.ndarray) -> None:
        self.leaders.tables.append((self.sums.node[segments], self.sums.column[segments], tables))


@kernel
def _gains(
    loss: np.ndarray, segment: np.ndarray, parent_loss: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    for k in range(len(loss)):
        loss[k] = (parent_loss[at(segment[k])] - loss[k]) / weight[at(segment[k])]
    return loss
