"""An item analysis as cards, tables and a chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart
from components.controls import card, fold, line, small_table
from components.tables import Column, attribute_label, fixed, percent
from components.theme import ACCENT, axis, colour, figure, literal
from core.factors.items.result import FEWEST_JUDGED, ItemFigures, Review
from core.gradebook.model import shortened
from core.gradebook.text import quoted

_SHORT_LIST, _LONG_LIST = 5, 200
_MOST_LABELS = 6
_LABEL_ROOM = 0.6, 0.08  # of difficulty and discrimination
_MOST_GAPS = 8
_MOST_CELLS = 20_000
_MOST_NAMED = 8
# The chart's axis across, and its sentence.
_FOR_MARKS = (
    "Difficulty: share of full marks (right is easier)",
    "Discrimination is how closely an item's marks follow those on the other items. The higher an item "
    "stands, the better it tells apart those who have learnt the material.",
)
_FOR_RATINGS = (
    "Difficulty: mean as a share of the top rating",
    "Discrimination is how closely an item's ratings follow the rest of its scale. The higher an item "
    "stands, the better it belongs there.",
)


def look_again_card(review: Review, *tools: Any) -> Component:
    """The short list, each item with its reasons."""
    entries = [
        (shortened(flags[0].name, 160), " ".join(flag.reason for flag in flags[:2]))
        for flags in review.flagged.values()
    ]
    content: list[Any] = [html.Ul([line(*entry) for entry in entries[:_SHORT_LIST]], className="lines")]
    if not entries:
        sentence = (
            "No item clearly runs against the others, stands apart from them, or is very hard or very easy."
        )
        if review.scales:
            sentence = "No item clearly stands apart from the rest of its scale."
        if review.students < FEWEST_JUDGED:
            sentence = (
                f"It takes at least {FEWEST_JUDGED} students to tell whether an item goes with the others."
            )
        content = [html.P(sentence, className="sentence")]
    if rest := entries[_SHORT_LIST:]:
        table = html.Div(small_table(["Item", "Why"], rest[:_LONG_LIST]), className="wordy")
        cut = html.P("The XLSX download lists them all.", className="sentence") if rest[_LONG_LIST:] else None
        content.append(fold(f"{len(rest):,} more", table, cut))
    return card("Items to look at again", *content, tools=tools, id="look-again")


def item_chart(review: Review) -> Chart:
    """Discrimination against difficulty. Its numbers are the table of every item."""
    flagged = review.flagged
    placed = [
        item for item in review.items if item.discrimination is not None and item.difficulty is not None
    ]
    named, traces = _labelled(placed, list(flagged)), []
    for name, ink, symbol, wanted in (
        ("Items", ACCENT, "circle", False),
        ("Look again", colour(5), "diamond", True),
    ):
        if items := [item for item in placed if (item.key in flagged) == wanted]:
            traces.append(
                {
                    "name": name,
                    "x": [item.difficulty for item in items],
                    "y": [item.discrimination for item in items],
                    "mode": "markers+text",
                    "text": [literal(item.name, 24) if item.key in named else "" for item in items],
                    "textposition": [
                        "top left" if (item.difficulty or 0) > 0.8 else "top right" for item in items
                    ],
                    "marker": {"color": ink, "symbol": symbol, "size": 10, "opacity": 0.85},
                    "hovertext": [
                        f"{literal(item.name)}<br>Difficulty {percent(item.difficulty)}, "
                        f"discrimination {fixed(item.discrimination)}"
                        for item in items
                    ],
                    "hoverinfo": "text",
                }
            )
    lowest = min([0, *(item.discrimination or 0 for item in placed)])
    across, sentence = _FOR_RATINGS if review.scales else _FOR_MARKS
    drawn = figure(
        traces,
        xaxis=axis(across, range=[-0.03, 1.05], tickformat=".0%"),
        yaxis=axis("Discrimination", range=[lowest - 0.08, 1], zeroline=True, zerolinecolor=colour(-1)),
        showlegend=len(traces) > 1,
    )
    rows = [
        [shortened(item.name, 100), percent(item.difficulty), fixed(item.discrimination)]
        for item in review.items
    ]
    return Chart(drawn, sentence, ["Item", "Difficulty", "Discrimination"], rows, 340)


def _labelled(placed: Sequence[ItemFigures], flagged: Sequence[str]) -> set[str]:
    """The first that are flagged, or all of a few, unless a label would run into an earlier one."""
    points = {item.key: (item.difficulty or 0, item.discrimination or 0) for item in placed}
    named: set[str] = set()
    for key in [*flagged, *(points if len(points) <= _MOST_LABELS else ())]:
        if key in points and len(named) < _MOST_LABELS:
            gaps = np.abs([np.subtract(points[key], points[other]) for other in named]).reshape(-1, 2)
            named |= set() if (gaps < _LABEL_ROOM).all(axis=1).any() else {key}
    return named


def items_card(review: Review) -> Component:
    """Every item's figures, in the file's order."""
    head = ["Item", "Students", "Mean", "Difficulty", "Discrimination", "95% interval", "Alpha if dropped"]
    turned = review.reversed
    rows = [
        [
            shortened(item.name, 100) + " (reversed)" * (item.key in turned),
            f"{item.students:,}",
            f"{item.mean:,.2f} / {item.out_of:g}",
            percent(item.difficulty),
            fixed(item.discrimination),
            " to ".join(map(fixed, item.interval or [None])),
            fixed(item.alpha_if_dropped),
        ]
        for item in review.items
    ]
    whole, sentence = review.scales[0].consistency if review.scales else review.consistency, ""
    if len(review.scales) > 1:
        sentence = "Discrimination and alpha are those within the item's own scale. "
    elif whole.omega is not None:
        sentence = f"Alpha is {fixed(whole.alpha)}, and omega {fixed(whole.omega)}. "
    sentence += "Alpha rises when an item is dropped that adds more noise than information."
    return card(
        "Every item",
        html.P(sentence, className="sentence"),
        html.Div(small_table(head, rows), className="tall"),
    )


def scale_lines(review: Review) -> list[tuple[str, str]]:
    """Each scale's name and what to say of it, where a survey has several."""
    return [
        (
            f"Scale {number}",
            f"{quoted(review.names(scale.items), _MOST_NAMED)} are {scale.consistency.in_words()}.",
        )
        for number, scale in enumerate(review.scales, 1)
        if len(review.scales) > 1
    ]


def scales_card(review: Review) -> Component | None:
    """None unless a survey has several scales."""
    if not (entries := scale_lines(review)):
        return None
    sentence = "Alpha is somewhat flattering here, since the same ratings sorted the items into scales."
    lines = html.Ul([line(*entry) for entry in entries], className="lines")
    return card("Scales", html.P(sentence, className="sentence"), lines, id="item-scales")


def gaps_card(review: Review) -> Component | None:
    """None where there are no sections or versions to compare."""
    if not review.groups:
        return None
    names = {item.key: item.name for item in review.items}
    lines = [
        line("All items" if gap.key is None else shortened(names[gap.key], 160), gap.sentence)
        for gap in review.gaps[:_MOST_GAPS]
    ]
    headings = " or ".join(dict.fromkeys(f"“{group.attribute}”" for group in review.groups))
    sentence = (
        f"No gap by {headings} is both sizeable and more than chance would give over so many comparisons."
    )
    if lines:
        sentence = "These gaps are more than chance would give over so many comparisons. They do not say why."
        sentence += " The XLSX download lists them all." * (len(review.gaps) > _MOST_GAPS)
    head = [
        "Item",
        *(f"{attribute_label(group.attribute, group.value)} ({group.students:,})" for group in review.groups),
    ]
    shown = review.items[: _MOST_CELLS // len(head)]
    rows = [
        [shortened(item.name, 100), *(percent(group.difficulties[row]) for group in review.groups)]
        for row, item in enumerate(shown)
    ]
    title = "Difficulty in each group" + f" (the first {len(shown):,} items)" * (
        len(shown) < len(review.items)
    )
    return card(
        "Gaps between sections or versions",
        html.P(sentence, className="sentence"),
        html.Ul(lines, className="lines") if lines else None,
        fold(title, small_table(head, rows)),
        id="gaps",
    )


def figure_column(heading: str, values: Sequence[float | None]) -> Column:
    """Numbers for a sheet, with None as a blank."""
    return Column(heading, np.array(values, dtype=float).round(4))
