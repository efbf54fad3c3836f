"""Reading a tree that is held as SciPy's linkage matrix, with heights that never fall.

Of n leaves, row i joins two nodes into node n + i, and holds the two, their distance and its size.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints, Labels


def nodes_at(merges: Floats, k: int) -> Ints:
    """The node that each leaf is under when the tree is cut into k branches."""
    leaves = len(merges) + 1
    above = np.arange(2 * leaves - k)
    above[merges[: leaves - k, :2].astype(np.int64)] = above[leaves:, None].copy()
    for _ in range(leaves.bit_length()):
        above = above[above]
    return above[:leaves]


def cuts(merges: Floats, ks: Sequence[int]) -> Labels:
    """A row of labels for each k. Branches are numbered in the order of their first leaves."""
    leaves, finest = len(merges) + 1, max(ks)
    under = nodes_at(merges, finest).tolist()
    places = {node: place for place, node in enumerate(dict.fromkeys(under))}
    nodes, by_k = list(places), {}
    for k in range(finest, min(ks) - 1, -1):
        if k < finest:
            pair = merges[leaves - k - 1, :2].tolist()
            nodes = [2 * leaves - k - 1 if node in pair else node for node in nodes]
        numbers: dict[int, int] = {}
        by_k[k] = [numbers.setdefault(node, len(numbers)) for node in nodes]
    return np.array([by_k[k] for k in ks], np.int32).take([places[node] for node in under], axis=1)


def cut_range(merges: Floats, k: int) -> tuple[float, float]:
    """The heights between which a cut gives k branches. For one branch, both are the root's."""
    low = float(merges[-k, 2]) if k <= len(merges) else 0.0
    return low, float(merges[1 - k, 2]) if k > 1 else low


def widest_cut(merges: Floats, ks: Sequence[int]) -> int:
    """The k whose cut can move furthest without changing."""

    def width(k: int) -> float:
        low, high = cut_range(merges, k)
        return high - low

    return max(ks, key=width)
