"""The card that sets the cohesion tree beside the dendrogram and the factors. It runs only when asked to."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import class_path, workspace
from components.chart import Chart, chart_card, chart_output
from components.controls import action, button, link_button, notice
from components.implications.side_by_side import side_by_side_chart
from core.errors import InputError
from core.factors.exploratory import FACTORS
from core.factors.exploratory.result import Factoring
from core.implication.result import Implications

_NAME = "implications-views"
_SHARED = ("items", "where", "guards", "put_back", "seed")


def frame() -> list[Component]:
    offer = notice(
        "Do the item dendrogram and the factors group these items as the cohesion tree does?",
        button("Compare them", **action(f"{_NAME}-wanted")),
    )
    return [
        html.Div(offer, id=f"{_NAME}-status"),
        chart_card(
            _NAME,
            "Dendrogram, factors and cohesion tree",
            html.Div(id=f"{_NAME}-link", className="row"),
        ),
        dcc.Store(id=f"{_NAME}-wanted"),
        dcc.Interval(id=f"{_NAME}-poll", interval=500, disabled=True),
    ]


def register(app: Dash) -> None:
    app.callback(
        Output(f"{_NAME}-status", "children"),
        Output(f"{_NAME}-poll", "disabled"),
        Output(f"{_NAME}-link", "children"),
        chart_output(_NAME),
        Input(f"{_NAME}-wanted", "data"),
        Input(f"{_NAME}-poll", "n_intervals"),
        Input("implications-cut", "data"),
        *JOB_INPUTS,
        State("place", "data"),
        prevent_initial_call=True,
    )(_draw)


def _draw(
    wanted: Any, _polls: int, moved: Any, job: dict[str, Any], _edition: Any, place: dict[str, Any]
) -> list[Any]:
    analyses = workspace().analyses
    if not wanted or not isinstance((opened := analyses.open(job["id"])).result, Implications):
        raise PreventUpdate
    options = FACTORS.options.parse({name: opened.recipe.options[name] for name in _SHARED})
    factors = analyses.open(
        analyses.submit(opened.revision, FACTORS.name, options, remember=False), wait=True
    )
    cut = (
        moved["cut"] if moved and moved["job"] == job["id"] else opened.result.trees["cohesion"].suggested_cut
    )
    chart: Chart | None = None
    status, idle = None, not factors.analysis.is_busy
    if not idle:
        status = notice("Looking for factors…")
    elif not isinstance(factors.result, Factoring):
        status = notice(f"There are no factors to compare with. {factors.analysis.message}", tone="caution")
    else:
        try:
            chart = side_by_side_chart(opened.result, factors.result, cut)
        except InputError as error:
            status = notice(str(error), tone="caution")
    link = link_button(
        "Open these factors", class_path(place["class"], "factors", analysis=factors.analysis.id)
    )
    return [status, idle, link, chart]
