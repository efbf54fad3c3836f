"""A chart with its sentence, its table of data and its downloads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dash import Output, dcc, html
from dash.development.base_component import Component

from components.controls import button, card, fold, small_table
from components.theme import Figure, figure

# The mode bar stays away: it holds a button that would send the chart to Plotly's cloud.
_CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False, "showTips": False}


@dataclass(frozen=True)
class Chart:
    """A point whose `customdata` is `[store, detail]` puts that detail in that store when it is clicked."""

    figure: Figure
    sentence: str
    head: Sequence[str]
    body: Sequence[Sequence[Any]]
    height: int = 280


def chart_card(
    name: str, title: str, *controls: Any, chart: Chart | None = None, hidden: bool = False
) -> Component:
    """A card that is drawn with its chart, or else the frame that `chart_outputs(name)` fills."""
    drawn, style, sentence, numbers, _ = chart_values(chart)
    saves = [
        button(
            kind.upper(),
            "subtle",
            **{"data-export": kind, "aria-label": f"Download “{title}” as {kind.upper()}"},
        )
        for kind in ("png", "svg")
    ]
    return card(
        title,
        html.P(sentence, id=f"{name}-sentence", className="sentence"),
        dcc.Graph(id={"chart": name}, figure=drawn, config=_CONFIG, responsive=True, style=style),
        *controls,
        fold("Show the numbers", html.Div(numbers, id=f"{name}-numbers")),
        tools=saves,
        id=f"{name}-card",
        hidden=hidden,
    )


def chart_outputs(name: str) -> list[Output]:
    """What a callback declares in order to return `chart_values`."""
    return [
        Output({"chart": name}, "figure"),
        Output({"chart": name}, "style"),
        Output(f"{name}-sentence", "children"),
        Output(f"{name}-numbers", "children"),
        Output(f"{name}-card", "hidden"),
    ]


def chart_values(chart: Chart | None) -> list[Any]:
    """None hides the card."""
    if chart is None:
        blank = figure([], xaxis={"visible": False}, yaxis={"visible": False})
        return [blank, {"height": 280}, None, None, True]
    return [
        chart.figure,
        {"height": chart.height},
        chart.sentence,
        small_table(chart.head, chart.body),
        False,
    ]
