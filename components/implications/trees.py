"""The cohesion tree and the similarity tree."""

from typing import Any

import numpy as np

from components.chart import Chart
from components.implications.view import strength_text
from components.theme import ACCENT, NEUTRAL, axis, colour, figure, literal
from core.arrays import Ints
from core.gradebook.model import counted, shortened
from core.implication.result import Implications
from core.implication.tree import Level, Tree

PICK = "implications-pick"
_MOST_TICKS = 4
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
    numbers = list(range(1, len(tree.levels) + 1))
    ticks = numbers[:: -(-len(numbers) // _MOST_TICKS) or 1]
    across = axis(
        f"Level, and its {name}",
        range=[0, len(numbers) + 0.8],
        tickvals=ticks,
        ticktext=[f"{tick}<br>{literal(strength_text(tree.levels[tick - 1].value, 4))}" for tick in ticks],
        tickangle=0,
        showgrid=False,
    )
    down = {
        "range": [len(tree.order) - 0.4, -0.6],
        "tickvals": list(range(len(tree.order))),
        "ticktext": [literal(middle_cut(result.variables[variable].label, 28)) for variable in tree.order],
        "showgrid": False,
        "ticklabelstandoff": 4,
    }
    line = {"color": ACCENT, "width": 1.5, "dash": "dash"}
    marker = {
        "type": "line",
        "x0": cut + 0.5,
        "x1": cut + 0.5,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": line,
    }
    body = [
        [
            f"{number}. {level_text(result, name, level)}",
            strength_text(level.value, 4),
            f"{level.height:.2g}",
            "Notable" * level.significant,
        ]
        for number, level in zip(numbers, tree.levels, strict=True)
    ]
    return Chart(
        figure(
            _traces(result, name, classes, cut),
            xaxis=across,
            yaxis=down,
            shapes=[marker] * bool(numbers),
            showlegend=False,
        ),
        _sentence(name, tree, classes),
        ["Level", name.title(), "Height", "Notable"],
        body,
        max(len(tree.order) * (22 if len(tree.order) <= 40 else 15) + 80, 200),
    )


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


def middle_cut(text: str, longest: int) -> str:
    """Long names often differ only at their end."""
    ending = longest // 3
    return text if len(text) <= longest else shortened(text, longest - ending) + text[-ending:]


def _traces(result: Implications, name: str, classes: Ints, cut: int) -> list[dict[str, Any]]:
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
