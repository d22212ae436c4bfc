"""Finding the best threshold in a long sorted column without scoring every cut.

The column is tallied in blocks, and the cuts between blocks are scored. What the criterion has
declared then puts a ceiling on the cuts inside each block, and only blocks whose ceiling reaches
the best score so far are opened, in the same way. With nothing declared, all are opened.
"""

import numpy as np

from treelab.core.growth.cut_tables import CutPlan, CutTables
from treelab.core.growth.leaders import Leaders, Standings, to_beat
from treelab.core.growth.scoring import Scorer
from treelab.core.growth.sorted_columns import Grain, SortedColumns, Stretches
from treelab.core.growth.sums import Sums
from treelab.core.jit import at, kernel

# Block sizes suit how tight each ceiling is. They change the speed, never the tree.
BY_CORNERS = Grain(fine_up_to=96, block=2.0)
BY_CONCAVITY = Grain(fine_up_to=32, block=0.4)
NO_CEILING = Grain(fine_up_to=4096, block=16.0)


class ThresholdSearch:
    def __init__(self, leaders: Leaders, columns: SortedColumns, width: int, node_loss: np.ndarray):
        self.leaders, self.columns, self.node_loss = leaders, columns, node_loss
        level = leaders.level
        criterion, rules = level.rules.criterion, level.rules
        # A select step is told how many cuts are admissible; under a limit, only tables show that.
        declared = frozenset() if criterion.select and rules.limits_leaves else criterion.declared
        boundaries = "boundary_cuts" in declared and criterion.task == "classification"
        if boundaries and width - level.nodes.first == 2:
            self.kind = BY_CORNERS
        elif "concave" in declared and criterion.is_impurity:
            self.kind = BY_CONCAVITY
        else:
            self.kind = NO_CEILING
        self.grain = self.kind
        # A margin in items holds only if the limit on leaves counts whole rows.
        in_items = not (rules.min_weight_fraction_leaf or len(level.instances.share))
        if boundaries and (in_items or not rules.limits_leaves):
            self.grain = self.kind._replace(margin=rules.min_samples_leaf * rules.limits_leaves)

    def search(self, whole: Stretches) -> None:
        self._search(whole, is_whole=True)
        rules = self.leaders.level.rules
        if rules.criterion.select and not rules.limits_leaves:  # skipped cuts count too
            node, j, _, _ = whole.bounds.T
            cuts = self.columns.count_values(whole) - 1
            if not rules.fractional:
                cuts += (cuts + 1) * whole.missing.any(axis=1)
            self.leaders.standings.n_candidates[node, self.columns.columns[j]] = cuts

    def _search(self, stretches: Stretches, is_whole: bool) -> None:
        leaders = self.leaders
        for sums in self.columns.tally(leaders.level, stretches, self.grain):
            scorer = Scorer(leaders, sums, self.node_loss, categorical=False)
            cuts, scores, loss = scorer.try_cuts(CutPlan(), is_whole)
            blocks = _blocks(sums, cuts)
            if len(blocks):
                ceilings = self._ceilings(scorer, cuts, blocks, scores, loss)
                segments, entries = _promising(leaders.standings, sums, cuts, blocks, ceilings)
                if len(entries):
                    self._search(self.columns.inside(sums, segments, entries), is_whole=False)

    def _ceilings(
        self,
        scorer: Scorer,
        cuts: CutTables,
        blocks: np.ndarray,
        scores: np.ndarray,
        loss: np.ndarray,
    ) -> np.ndarray:
        """A score that no cut between candidates k - 1 and k exceeds, for each k of `blocks`."""
        segment = cuts.segment[blocks]
        if self.kind is BY_CORNERS:
            # No ordering of the block does better than one that puts each class in one run.
            corners, _ = scorer.score_pairs(_corners(cuts.counts, blocks), segment.repeat(2))
            ends = np.maximum(scores[blocks], scores[blocks - 1])
            return np.maximum(np.maximum(corners[::2], corners[1::2]), ends)
        if self.kind is BY_CONCAVITY:
            # Adding rows to a branch never lowers its loss, so at best the block costs nothing.
            return scores[blocks] + (loss[0, blocks] - loss[0, blocks - 1]) / scorer.weight[segment]
        return np.full(len(blocks), np.inf)


@kernel
def _blocks(sums: Sums, cuts: CutTables) -> np.ndarray:
    """The candidates that lie just after a block."""
    blocks, n = np.empty(len(cuts.entry), np.int64), 0
    for k in range(len(blocks)):
        blocks[at(n)] = k
        n += sums.is_block[at(cuts.entry[k])]
    return blocks[:n]


@kernel
def _corners(counts: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """For each block, the two tables in which just one of its classes has changed sides."""
    corners = np.empty((2, 2, 2 * len(blocks)))
    for label in range(2):
        for branch in range(2):
            for i in range(len(blocks)):
                corners[label, branch, 2 * i] = counts[label, branch, at(blocks[i] - label)]
                corners[label, branch, 2 * i + 1] = counts[label, branch, at(blocks[i] - 1 + label)]
    return corners


@kernel
def _promising(
    standings: Standings, sums: Sums, cuts: CutTables, blocks: np.ndarray, ceilings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The segments and entries of the blocks that may hold a cut of interest, in order."""
    segment_after, entries = np.zeros(len(sums.mark), np.int64), np.zeros(len(blocks), np.int64)
    segment, floor = -1, 0.0
    for i in range(len(blocks)):
        if cuts.segment[at(blocks[i])] != segment:
            segment = cuts.segment[blocks[i]]
            floor = to_beat(standings, sums.node[segment], sums.column[segment])
        if not ceilings[i] < floor:
            segment_after[cuts.entry[blocks[i]]] = segment + 1
    n = 0
    for entry in range(len(segment_after)):
        if segment_after[entry]:
            segment_after[n], entries[n] = segment_after[entry] - 1, entry
            n += 1
    return segment_after[:n], entries[:n]
