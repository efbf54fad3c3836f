"""The parts of a dendrogram, from SciPy's linkage matrix. Tips lie at 0, 1, 2, ... along their axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from components.theme import ACCENT, colour
from core.arrays import Floats, Ints, Labels
from core.clustering.hierarchical.tree import cut_range, nodes_at

_HEADROOM = 1.08


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """`tips` has the leaves of each tip, in the order drawn: one, or many where the tree is folded.

    `forks` has, for each merge drawn, the place and height of its two branches and its own height, and
    `spans` its first and last tip.
    """

    merges: Floats
    tips: list[Ints]
    forks: Floats
    spans: Ints

    @property
    def order(self) -> Ints:
        """The leaves in the order drawn."""
        return np.concatenate(self.tips)

    @property
    def top(self) -> float:
        """The end of the axis of heights, with room for a cut above the root."""
        return float(self.merges[:, 2].max(initial=0)) * _HEADROOM or 1.0

    def cut_height(self, k: int) -> float:
        """The middle of the heights at which a cut gives k branches."""
        low, high = cut_range(self.merges, k)
        return (low + (high if k > 1 else self.top)) / 2


def dendrogram(merges: Floats, most_tips: int | None = None, ranks: Floats | None = None) -> Dendrogram:
    """Lay a tree out, folded to `most_tips`. At each fork, the branch with the lower mean rank comes first.

    `ranks` has an entry a leaf, by default its number.
    """
    leaves = len(merges) + 1
    count = min(most_tips or leaves, leaves)
    under = nodes_at(merges, count)
    by_node = under.argsort(kind="stable")
    nodes, starts, sizes = np.unique(under[by_node], return_index=True, return_counts=True)
    sums = np.add.reduceat(by_node if ranks is None else ranks[by_node], starts)
    members = dict(zip(nodes.tolist(), np.split(by_node, starts[1:]), strict=True))
    totals = dict(zip(members, np.column_stack([sums, sizes]), strict=True))
    branches: dict[int, list[int]] = {}
    for node, pair in enumerate(merges[leaves - count :, :2].astype(int).tolist(), 2 * leaves - count):
        branches[node] = sorted(pair, key=lambda branch: totals[branch][0] / totals[branch][1])
        totals[node] = totals[pair[0]] + totals[pair[1]]

    order, waiting = [], [2 * leaves - 2]
    while waiting:
        if (node := waiting.pop()) in branches:
            waiting += branches[node][::-1]
        else:
            order.append(node)
    # By node: its place, the height at which its branch starts, and its first and last tip.
    drawn = {node: (float(place), 0.0, place, place) for place, node in enumerate(order)}
    forks = []
    for node, pair in branches.items():
        first, second, height = drawn[pair[0]], drawn[pair[1]], float(merges[node - leaves, 2])
        drawn[node] = ((first[0] + second[0]) / 2, height, first[2], second[3])
        forks.append((*first[:2], *second[:2], height))
    spans = np.array([drawn[node][2:] for node in branches], np.int64).reshape(-1, 2)
    return Dendrogram(merges, [members[node] for node in order], np.array(forks).reshape(-1, 5), spans)


def branch_traces(
    tree: Dendrogram, labels: Labels | None = None, upright: bool = False, **settings: Any
) -> list[dict[str, Any]]:
    """Lines with heights along x, or along y if `upright`. `settings`, such as `xaxis`, go to every trace.

    With `labels`, an entry a leaf, a branch that lies within one cluster takes its colour.
    """
    of_tips = [-1 if labels is None else int(labels[tip[0]]) for tip in tree.tips]
    lines: dict[int, list[tuple[float | None, float | None]]] = {}
    for fork, (first, last) in zip(tree.forks.tolist(), tree.spans.tolist(), strict=True):
        one, one_start, other, other_start, height = fork
        whole = of_tips[first] if len(set(of_tips[first : last + 1])) == 1 else -1
        points = [(one, one_start), (one, height), (other, height), (other, other_start), (None, None)]
        lines.setdefault(whole, []).extend(points)
    traces = []
    for cluster, points in sorted(lines.items()):
        places, heights = map(list, zip(*points, strict=True))
        line = {"color": colour(cluster), "width": 1.6}
        trace = {"x": places, "y": heights} if upright else {"x": heights, "y": places}
        traces.append(
            trace | {"mode": "lines", "line": line, "hoverinfo": "skip", "showlegend": False} | settings
        )
    return traces


def cut_line(height: float, upright: bool = False, axis: str | None = None) -> dict[str, Any]:
    """A shape across the tree. `axis` names that of the heights, if it is not the first."""
    along, across = ("y", "x") if upright else ("x", "y")
    return {
        "type": "line",
        "line": {"color": ACCENT, "width": 2, "dash": "dash"},
        f"{along}ref": axis or along,
        f"{along}0": height,
        f"{along}1": height,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
    }
