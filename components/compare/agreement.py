"""Two groupings side by side: the measures, the flows, and who moved."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash.development.base_component import Component

from components.chart import Chart
from components.controls import Part, action
from components.tables import Column, percent
from components.theme import colour, figure, literal
from core.arrays import Floats, Ints
from core.classroom.comparison import SHUFFLES, Comparison
from core.gradebook.model import Gradebook, counted, shortened

_GAPS = 0.15  # of the diagram's height
_BAR = 0.025  # of its width
_ALONG = np.linspace(0, 1, 17)
_MOST_FLOWS = 300


def measures_columns(comparison: Comparison) -> list[Column]:
    chance = comparison.chance
    return [
        Column("Measure", ["Adjusted Rand index", "Variation of information, in bits"]),
        Column("Found", np.array([comparison.rand, comparison.vi]).round(3)),
        Column("If the same", np.array([1, 0])),
        Column("By chance", np.array([0, chance.typical_vi]).round(3)),
        Column("Best 1 in 20 by chance", np.array([chance.rare_rand, chance.rare_vi]).round(3)),
    ]


def chance_sentence(comparison: Comparison) -> str:
    as_good = round(comparison.chance.p_value * (SHUFFLES + 1)) - 1
    return (
        f"The students were shuffled {SHUFFLES} times among groups of the same sizes, and "
        f"{as_good or 'none'} of those shuffles agreed as well as the real groupings."
    )


def matches_columns(comparison: Comparison) -> list[Column]:
    """Each group of the first with its match, and then the groups of the second that have none."""
    table, partners = comparison.table, comparison.partners
    spare = np.setdiff1d(np.arange(table.shape[1]), partners)
    firsts, seconds = np.append(np.arange(len(table)), np.full(len(spare), -1)), np.append(partners, spare)
    padded = np.pad(table, (0, 1))  # -1 reads a row or column of zeros
    return [
        Column("First", [(*comparison.first.names, "No match")[group] for group in firsts]),
        Column("Second", [(*comparison.second.names, "No match")[group] for group in seconds]),
        Column("In both", padded[firsts, seconds]),
        Column("First only", padded.sum(axis=1)[firsts] - padded[firsts, seconds]),
        Column("Second only", padded.sum(axis=0)[seconds] - padded[firsts, seconds]),
    ]


def counts_columns(comparison: Comparison) -> list[Column]:
    """A row for each group of the first, and a column for each of the second."""
    return [
        Column("Students", comparison.first.names),
        *map(Column, comparison.second.names, comparison.table.T, strict=True),
    ]


def student_columns(book: Gradebook, comparison: Comparison | None) -> list[Column]:
    """A row for each student of the gradebook. Without a comparison, only the headings are of use."""
    first, second = (
        (comparison.first.name_of_each(), comparison.second.name_of_each()) if comparison else ((), ())
    )
    return [
        Column("Student", book.students),
        Column("First grouping", first),
        Column("Second grouping", second),
    ]


def flow_picker(comparison: Comparison, flow: Mapping[str, Any]) -> Component:
    """Does what a click on the chart does, for the largest flows."""
    table, first, second = comparison.table, comparison.first.names, comparison.second.names
    flows = sorted(np.argwhere(table).tolist(), key=lambda cell: -table[*cell])[:_MOST_FLOWS]
    options = [
        [
            f"{row} {column}",
            f"{shortened(first[row], 30)} → {shortened(second[column], 30)} ({table[row, column]:,})",
        ]
        for row, column in sorted(flows)
    ]
    return Part(
        "Choice",
        label="List one flow",
        options=[["", "Any"], *options],
        value=flow.get("value", ""),
        attributes=action("flow"),
    )


def flow_chart(comparison: Comparison) -> Chart:
    """Bands from each group of the first to each of the second. A click on one goes to the store `flow`."""
    first, second, partners = comparison.first, comparison.second, comparison.partners
    # Each group of the second lies level with where its students come from, so that few bands cross.
    order = (np.arange(len(first.names)) @ comparison.table / comparison.table.sum(axis=0)).argsort(
        kind="stable"
    )
    table = comparison.table[:, order]
    heights = (1 - _GAPS) * table / table.sum()
    left, right = _stacked(heights.sum(axis=1)), _stacked(heights.sum(axis=0))
    starts, ends = (
        left[:, :1] + heights.cumsum(axis=1) - heights,
        right[:, 0] + heights.cumsum(axis=0) - heights,
    )
    least = max(np.sort(table, axis=None)[-_MOST_FLOWS:][0] if table.size > _MOST_FLOWS else 1, 1)

    traces, handles = [], []
    for row, column in np.argwhere(table >= least).tolist():
        edge = starts[row, column] + (ends[row, column] - starts[row, column]) * _ALONG**2 * (3 - 2 * _ALONG)
        ink = colour(row, 0.3 if order[column] == partners[row] else 0.6)
        traces.append(_area(_ALONG, edge, heights[row, column], ink))
        words = f"{literal(first.names[row])} → {literal(second.names[order[column]])}"
        handles += [
            (
                _ALONG[place],
                round(edge[place] + heights[row, column] / 2, 4),
                f"{words}: {counted(table[row, column], 'student')}",
                ["flow", {"value": f"{row} {order[column]}"}],
            )
            for place in (1, 4, 12, 15)
        ]
    for row, (top, bottom) in enumerate(left):
        traces.append(_area(np.array([-_BAR, 0]), np.full(2, top), bottom - top, colour(row)))
    for column, (top, bottom) in enumerate(right):
        ink = colour(int(np.append(np.flatnonzero(partners == order[column]), -1)[0]))
        traces.append(_area(np.array([1, 1 + _BAR]), np.full(2, top), bottom - top, ink))
    fields = dict(
        zip(("x", "y", "hovertext", "customdata"), map(list, zip(*handles, strict=True)), strict=True)
    )
    traces.append(fields | {"mode": "markers", "marker": {"opacity": 0}, "hoverinfo": "text"})
    traces.append({"x": [], "y": [], "yaxis": "y2"})  # an axis without a trace is not drawn

    titles = [literal(first.title, 40), literal(second.title, 40)]
    drawn = figure(
        traces,
        xaxis={
            "range": [-_BAR, 1 + _BAR],
            "tickvals": [0, 1],
            "ticktext": titles,
            "side": "top",
            "showgrid": False,
        },
        yaxis=_names_axis(list(first.names), table.sum(axis=1), left),
        yaxis2=_names_axis([second.names[group] for group in order], table.sum(axis=0), right)
        | {"side": "right", "overlaying": "y"},
        showlegend=False,
        hoverdistance=120,
    )
    body = [[name, *counts] for name, counts in zip(first.names, comparison.table.tolist(), strict=True)]
    sentence = _flow_sentence(comparison) + f" Flows of fewer than {least} students are not drawn." * int(
        least > 1
    )
    return Chart(drawn, sentence, ["Students", *second.names], body, max(340, 22 * max(table.shape)))


def _flow_sentence(comparison: Comparison) -> str:
    moves = np.where(
        np.arange(comparison.table.shape[1]) == comparison.partners[:, None], 0, comparison.table
    )
    if not moves.any():
        return "Each group goes whole to its match."
    row, column = np.unravel_index(moves.argmax(), moves.shape)
    return (
        f"{percent(moves.sum() / comparison.table.sum())} of the students are outside their group's match. "
        f"The largest such flow is {counted(int(moves.max()), 'student')}, from "
        f"“{comparison.first.names[row]}” to “{comparison.second.names[column]}”."
    )


def _stacked(heights: Floats) -> Floats:
    """The top and bottom of each bar, with even gaps between them."""
    gaps = _GAPS * (np.linspace(0, 1, len(heights)) if len(heights) > 1 else 0.5)
    return np.column_stack([heights.cumsum() - heights + gaps, heights.cumsum() + gaps])


def _area(across: Floats, top: Floats, height: float, ink: str) -> dict[str, Any]:
    return {
        "x": np.append(across, across[::-1]).round(4).tolist(),
        "y": np.append(top, top[::-1] + height).round(4).tolist(),
        "mode": "none",
        "fill": "toself",
        "fillcolor": ink,
        "hoverinfo": "skip",
    }


def _names_axis(names: list[str], sizes: Ints, bars: Floats) -> dict[str, Any]:
    return {
        "range": [1.01, -0.01],
        "tickvals": bars.mean(axis=1).round(4).tolist(),
        "ticktext": [f" {literal(name, 24)} ({size:,}) " for name, size in zip(names, sizes, strict=True)],
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        "automargin": True,
    }
