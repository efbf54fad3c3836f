"""A chart with its sentence, its table of data and its downloads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dash import Output
from dash.development.base_component import Component

from components.controls import Part
from components.encoding import encoded
from components.theme import Figure


@dataclass(frozen=True)
class Chart:
    """A point whose `customdata` is `[store, detail]` puts that detail in that store when it is clicked."""

    figure: Figure
    sentence: str
    head: Sequence[str]
    body: Sequence[Sequence[Any]]
    height: int = 280

    def to_plotly_json(self) -> Any:
        """How Dash sends it."""
        return encoded(vars(self))


def chart_card(name: str, title: str, *controls: Any, chart: Chart | None = None) -> Component:
    """A card that is hidden while it has no chart. `chart_output(name)` gives it another.

    `dcc.Graph` draws every chart whenever it is sent, in sight or not, and that was most of a click's time.
    A click on a point without `customdata` sets `clickData`. See assets/chart.js.
    """
    return Part("ChartCard", id={"chart": name}, name=name, title=title, chart=chart, children=list(controls))


def chart_output(name: str) -> Output:
    """What a callback declares in order to return a `Chart`, or None."""
    return Output({"chart": name}, "chart")
