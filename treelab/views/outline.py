"""Choosing which nodes of a big tree to show."""

from collections.abc import Iterator
from heapq import heappop, heappush

import numpy as np

from treelab.core.errors import TreelabError
from treelab.core.tree import Tree
from treelab.views.numbers import counted

FEWEST_NODES = 4  # the root, two branches and a note of the rest


class Outline:
    """The top of a tree, opened where it is busiest and shallowest until `room` places are used.

    Each node takes a place, and so does the note on a node that shows only some of its branches.
    """

    def __init__(self, tree: Tree, room: int | None) -> None:
        if room is not None and room < 1:
            raise TreelabError(f"A view needs room for at least one node, not {room}.")
        self.tree = tree
        self.is_whole = room is None or tree.n_nodes <= room
        self.shown = np.full(tree.n_nodes, self.is_whole)
        if room is not None and not self.is_whole:
            self._open_heaviest(room)
            self._leaves = leaves_under(tree)

    def children(self, node: int) -> list[int]:
        return [child for child in self.tree.children(node) if self.shown[child]]

    def walk(self) -> Iterator[int]:
        """The shown nodes, each before its children."""
        pending = [0]
        while pending:
            yield (node := pending.pop())
            pending += reversed(self.children(node))

    def left_out(self, node: int) -> str:
        """What is hidden right below a shown node, if anything."""
        if self.is_whole:
            return ""
        children = self.tree.children(node)
        hidden = [child for child in children if not self.shown[child]]
        if not hidden:
            return ""
        if len(hidden) < len(children):
            return counted(len(hidden), "more branch", "more branches")
        return f"{self._leaves[node]} leaves below"

    @property
    def summary(self) -> str:
        return f"Showing the top {self.shown.sum():,} of {self.tree.n_nodes:,} nodes."

    def _open_heaviest(self, room: int) -> None:
        tree, widest = self.tree, max(room // 2, FEWEST_NODES - 1)
        self.shown[0], closed, room = True, [(0.0, 0)], room - 1
        while closed and room > 1:
            children = np.array(tree.children(heappop(closed)[1]))
            places = min(room, widest)
            if len(children) > places:
                if places < FEWEST_NODES - 1:
                    continue
                children = children[np.argsort(-tree.weight[children], stable=True)[: places - 1]]
                room -= 1
            room -= len(children)
            self.shown[children] = True
            for child in children[~tree.is_leaf[children]]:
                heappush(closed, (-tree.weight[child] / tree.depths[child], child))


def leaves_under(tree: Tree) -> list[int]:
    """The number of leaves at or below each node."""
    leaves, parents = tree.is_leaf.astype(int).tolist(), tree.parents.tolist()
    for node in range(tree.n_nodes - 1, 0, -1):
        leaves[parents[node]] += leaves[node]
    return leaves
