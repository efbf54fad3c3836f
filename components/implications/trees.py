"""The cohesion tree and the similarity tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.chart import Chart
from components.dendrogram import cut_line
from components.implications.view import strength_text
from components.theme import NEUTRAL, axis, colour, figure, literal
from core.arrays import Ints
from core.gradebook.model import counted
from core.implication.result import Implications
from core.implication.tree import Level, Tree

PICK = "implications-pick"
_MOST_TICKS, _LETTERS = 4, 28
_MOST_NAMED = 4
_INTRODUCTIONS = {
    "cohesion": "Items join into ordered classes, the firmest first. An arrowhead points to what is implied.",
    "similarity": "Items that the same students manage join first, with no direction.",
}


def tree_chart(result: Implications, name: str, cut: int | None = None) -> Chart:
    """One of `TREES`, with its classes after `cut` levels in colour. Levels are evenly spaced, as in CHIC."""
    tree = result.trees[name]
    cut = tree.suggested_cut if cut is None else min(max(cut, 0), len(tree.levels))
    classes = classes_at(tree, cut)
    body = [
        [
            f"{number}. {level_text(result, name, level)}",
            strength_text(level.value, 4),
            f"{level.height:.2g}",
            "Notable" * level.significant,
        ]
        for number, level in enumerate(tree.levels, 1)
    ]
    names = item_axis(result, tree.order, _LETTERS)
    picture = figure(
        tree_traces(result, name, classes, cut),
        xaxis=_level_axis(tree, f"Level, and its {name}"),
        yaxis=names,
        margin={"l": 22 + round(6.4 * max(map(len, names["ticktext"]))), "b": 66},
        shapes=[cut_line(cut + 0.5)] * bool(tree.levels),
        showlegend=False,
    )
    head = ["Level", name.title(), "Height", "Notable"]
    return Chart(picture, _sentence(name, tree, classes), head, body, tree_height(tree))


def tree_height(tree: Tree) -> int:
    """In pixels."""
    return max(len(tree.order) * (22 if len(tree.order) <= 40 else 15) + 80, 200)


def _level_axis(tree: Tree, title: str) -> dict[str, Any]:
    """A few of the levels, each with its value."""
    count = len(tree.levels)
    ticks = list(range(1, count + 1, -(-count // _MOST_TICKS) or 1))
    texts = [f"{tick}<br>{literal(strength_text(tree.levels[tick - 1].value, 4))}" for tick in ticks]
    return axis(
        title,
        range=[0, count + 0.8],
        tickvals=ticks,
        ticktext=texts,
        tickangle=0,
        automargin=False,
        showgrid=False,
    )


def item_axis(result: Implications, order: Sequence[int], letters: int) -> dict[str, Any]:
    """Variables from the top down."""
    return {
        "range": [len(order) - 0.4, -0.6],
        "tickvals": list(range(len(order))),
        "ticktext": [literal(result.variables[variable].label, letters) for variable in order],
        "showgrid": False,
        "ticklabelstandoff": 4,
        # Either would make Plotly measure every name, which takes seconds for hundreds.
        "automargin": False,
        "ticklabeloverflow": "allow",
    }


def classes_at(tree: Tree, cut: int) -> Ints:
    """Each variable's class after so many levels, and -1 for one that is still alone."""
    labels = tree.cut(cut)
    joined = np.bincount(labels) > 1
    return np.where(joined[labels], np.cumsum(joined)[labels] - 1, -1)


def level_text(result: Implications, name: str, level: Level, most: int = _MOST_NAMED) -> str:
    """As in `(Q7, Q5) ⇒ Q3`."""
    sides = []
    for side in result.trees[name].sides(level):
        listed = ", ".join(result.variables[variable].label for variable in side[:most])
        more = f" and {len(side) - most:,} more" if len(side) > most else ""
        sides.append(f"({listed}{more})" if len(side) > 1 else listed)
    return (" with " if name == "similarity" else " ⇔ " if level.equivalence else " ⇒ ").join(sides)


def tree_traces(result: Implications, name: str, classes: Ints, cut: int) -> list[dict[str, Any]]:
    """Branches below the cut take the colour of their variables' `classes`."""
    tree = result.trees[name]
    tips = {start: (0.0, float(start)) for start in range(len(tree.order))}  # by where each class starts
    lines: dict[tuple[str, float], list[tuple[float | None, float | None]]] = {}
    heads, joins = [], []
    for number, level in enumerate(tree.levels, 1):
        (first_x, first), (second_x, second) = tips[level.start], tips.pop(level.middle)
        tips[level.start] = number, (first + second) / 2
        ink = colour(int(classes[tree.order[level.start]])) if number <= cut else NEUTRAL
        fork = [(first_x, first), (number, first), (number, second), (second_x, second), (None, None)]
        lines.setdefault((ink, 1.6), []).extend(fork)
        if level.significant:
            lines.setdefault((ink, 4.5), []).extend([*fork[1:3], (None, None)])
        if name == "cohesion":
            heads.append((number, second - 0.16, "triangle-down", ink))
            heads += [(number, first + 0.16, "triangle-up", ink)] * level.equivalence
        text = f"Level {number}, {name} {strength_text(level.value, 4)}: {level_text(result, name, level, 2)}"
        joins.append((*tips[level.start], ink, literal(text, 110), [PICK, {"tree": name, "level": number}]))

    traces: list[dict[str, Any]] = []
    for (ink, width), points in lines.items():
        xs, ys = map(list, zip(*points, strict=True))
        traces.append(
            {"x": xs, "y": ys, "mode": "lines", "line": {"color": ink, "width": width}, "hoverinfo": "skip"}
        )
    if heads:
        xs, ys, symbols, inks = map(list, zip(*heads, strict=True))
        marker = {"symbol": symbols, "color": inks, "size": 11}
        traces.append({"x": xs, "y": ys, "mode": "markers", "marker": marker, "hoverinfo": "skip"})
    if joins:
        xs, ys, inks, texts, picks = map(list, zip(*joins, strict=True))
        dots = {"x": xs, "y": ys, "mode": "markers", "marker": {"color": inks, "size": 5}}
        traces.append(dots | {"hovertext": texts, "hoverinfo": "text", "customdata": picks})
    return traces or [{"x": [], "y": []}]


def _sentence(name: str, tree: Tree, classes: Ints) -> str:
    if not tree.levels:
        return "No two items are close enough to join."
    count, alone = int(classes.max()) + 1, int((classes < 0).sum())
    found = "1 class" if count == 1 else f"{count} classes"
    rest = f" and leaves {counted(alone, 'item')} alone" if alone else ""
    lines = [_INTRODUCTIONS[name], f"Thick joins are notable levels. The cut gives {found}{rest}."]
    if any(level.tied for level in tree.levels):
        lines.append("Some joins tied, and the order of the columns decided.")
    return " ".join([*lines, "Even random marks grow a tree."])
