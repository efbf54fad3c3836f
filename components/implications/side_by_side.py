"""The item dendrogram, the factors and the cohesion tree in one figure."""

from typing import Any

import numpy as np

from components.chart import Chart
from components.dendrogram import branch_traces, cut_line, dendrogram
from components.implications.trees import forks
from components.theme import NEUTRAL, axis, colour, figure, literal, shape
from core.arrays import Ints
from core.factors.exploratory.result import Factoring
from core.gradebook.model import counted
from core.implication.comparison import Comparison, compare
from core.implication.result import Implications
from core.implication.tree import Tree

_LETTERS = 18
_PANELS = ([0.14, 0.32], [0.48, 0.62], [0.78, 1])
_WORDS = ((0.8, "agree closely"), (0.4, "agree in part"), (0.15, "agree a little"), (-1, "hardly agree"))


def side_by_side_chart(result: Implications, factoring: Factoring, cut: int) -> Chart:
    """Each panel has its own order. An item carries the mark of its factor through all three."""
    found, tree = compare(result, factoring, cut), result.trees["cohesion"]
    branches, factors = dendrogram(found.merges), found.groupings["factors"]
    factor_of = np.full(len(result.variables), -1)
    factor_of[found.variables] = factors
    by_loading = np.lexsort((-np.abs(found.loadings), factors))
    orders = found.variables[branches.order], found.variables[by_loading], np.array(tree.order)

    bars = {
        "type": "bar",
        "orientation": "h",
        "x": found.loadings[by_loading].round(2).tolist(),
        "y": list(range(len(factors))),
        "marker": {"color": [colour(factor, 0.55) for factor in factors[by_loading].tolist()]},
        "hoverinfo": "x",
    }
    panels = branch_traces(branches), [bars], _tree_traces(tree)
    levels = len(tree.levels) + 0.8
    across = (
        axis("Dendrogram: 1 − correlation", range=[-0.07 * branches.top, branches.top]),
        axis("Factors: main loading"),
        axis(
            "Cohesion tree: level", range=[-0.07 * levels, levels], tickformat="d", nticks=5, showgrid=False
        ),
    )
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {}
    for at, suffix in enumerate(("", "2", "3")):
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        traces += [trace | axes for trace in (*panels[at], _marks(factor_of[orders[at]]))]
        layout[f"xaxis{suffix}"] = across[at] | {"domain": _PANELS[at], "anchor": f"y{suffix}"}
        names = _item_axis(result, orders[at])
        layout[f"yaxis{suffix}"] = names | {"anchor": f"x{suffix}"}
    for factor, name in enumerate(factoring.solution().names):
        traces.append(_marks(np.array([factor])) | {"x": [None], "name": literal(name, 30)})
    groups = len(set(found.groupings["dendrogram"].tolist()))
    cuts = [cut_line(branches.cut_height(groups)), cut_line(cut + 0.5, axis="x3")]
    body = [
        [result.variables[variable].label, *(int(labels[at]) + 1 for labels in found.groupings.values())]
        for at, variable in enumerate(found.variables.tolist())
    ]
    head = ["Item", "Group in the dendrogram", "Factor", "Class in the cohesion tree"]
    picture = figure(traces, shapes=cuts, showlegend=True, **layout)
    height = max(len(tree.order) * (22 if len(tree.order) <= 40 else 15) + 110, 230)
    return Chart(picture, _sentence(found, factoring), head, body, height)


def _tree_traces(tree: Tree) -> list[dict[str, Any]]:
    points: list[tuple[float | None, float | None]] = []
    heads = []
    for number, (first_level, first, second_level, second) in enumerate(forks(tree), 1):
        points += [
            (first_level, first),
            (number, first),
            (number, second),
            (second_level, second),
            (None, None),
        ]
        heads.append((number, second - 0.16))
    looks = (
        (points, {"mode": "lines", "line": {"color": NEUTRAL, "width": 1.6}}),
        (heads, {"mode": "markers", "marker": {"symbol": "triangle-down", "color": NEUTRAL, "size": 11}}),
    )
    return [
        {"x": [x for x, _ in each], "y": [y for _, y in each], "hoverinfo": "skip", **look}
        for each, look in looks
    ]


def _item_axis(result: Implications, order: Ints) -> dict[str, Any]:
    """Variables from the top down."""
    return {
        "range": [len(order) - 0.4, -0.6],
        "tickvals": list(range(len(order))),
        "ticktext": [literal(result.variables[variable].label, _LETTERS) for variable in order.tolist()],
        "showgrid": False,
        "ticklabelstandoff": 4,
        # Either would make Plotly measure every name, which takes seconds for hundreds.
        "automargin": False,
        "ticklabeloverflow": "allow",
    }


def _marks(factors: Ints) -> dict[str, Any]:
    listed = factors.tolist()
    marker = {"color": list(map(colour, listed)), "symbol": list(map(shape, listed)), "size": 10}
    return {
        "x": [0] * len(listed),
        "y": list(range(len(listed))),
        "mode": "markers",
        "marker": marker,
        "hoverinfo": "skip",
    }


def _sentence(found: Comparison, factoring: Factoring) -> str:
    lines = [
        f"The {each.first} and the {each.second} "
        f"{next(words for least, words in _WORDS if each.rand >= least)} "
        f"({each.rand:.2f}; {each.bits:.2f} bits apart)."
        for each in found.agreements()
    ]
    if lines:
        lines.append(
            "The first figure, the adjusted Rand index, is 1 for the same groups and 0 for unrelated ones."
        )
    if factoring.k == 1:
        lines.insert(0, "The factor analysis does not divide the items, so the trees' groups may be chance.")
    classes = len(set(found.groupings["cohesion tree"].tolist()))
    return " ".join(
        [*lines, f"Both trees follow the cohesion tree's cut above: {counted(classes, 'group')}."]
    )
