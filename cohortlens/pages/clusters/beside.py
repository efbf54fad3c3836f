"""Running other methods on the same students and settings, to set beside the page's own."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data
from cohortlens.pages.clusters.views import open_view, results_beside
from cohortlens.pages.visit import address, workspace
from components.chart import chart_card
from components.clustering.beside import curve_chart, label_chart
from components.controls import card, link_button, named, notice
from core.registry import CLUSTERINGS, find_method

_CURVES = {"silhouette": "Silhouette by method", "distortion": "Distortion by method", "bic": "BIC by method"}


def beside_panel() -> list[Component]:
    """The picker, and the place of its charts."""
    picker = dmc.MultiSelect(
        id="beside",
        data=[{"value": each.name, "label": each.title} for each in CLUSTERINGS if each.name != "auto"],
        value=[],
        placeholder="Add a method",
        **named("Methods to set beside this one"),
    )
    sentence = "Groups that are really there turn up whichever method looks for them."
    return [
        card("Other methods, side by side", html.P(sentence, className="sentence"), picker),
        html.Div(id="beside-charts", className="contents"),
        *(dcc.Store(id=name) for name in ("beside-jobs", "beside-wanted")),
        dcc.Interval(id="beside-poll", interval=500, disabled=True),
    ]


def register(app: Dash) -> None:
    # The server hears nothing of this panel until it is used.
    app.clientside_callback(
        ClientsideFunction("cohortlens", "besideWanted"),
        Output("beside-wanted", "data"),
        Input("beside", "value"),
        Input("drawn-choice", "painted"),
        State("beside-wanted", "data"),
        prevent_initial_call=True,
    )
    app.callback(Output("beside-jobs", "data"), Input("beside-wanted", "data"), prevent_initial_call=True)(
        _start
    )
    app.callback(
        Output("beside-charts", "children"),
        Output("beside-poll", "disabled"),
        Input("beside-jobs", "data"),
        Input("beside-poll", "n_intervals"),
        State("beside-wanted", "data"),
        prevent_initial_call=True,
    )(_draw)


def _start(wanted: Data) -> list[str]:
    analyses = workspace().analyses
    own = analyses.open(wanted["job"]["id"])
    values = find_method(own.recipe.method).carried_over(own.recipe.options)
    methods = [method for method in CLUSTERINGS if method.name in wanted["names"]]
    return [
        analyses.submit(own.revision, each.name, each.parse_known(values), remember=False) for each in methods
    ]


def _draw(ids: Sequence[str] | None, _polls: int, wanted: Data) -> tuple[list[Any], bool]:
    others = [workspace().analyses.open(each, wait=True) for each in ids or ()]
    if not others:
        return [], True
    job = wanted["job"]
    view = open_view(job["id"], wanted["k"])
    if view is None or any(each.analysis.is_busy for each in others):
        return [notice("Working out the other methods…")], False
    notes = [
        notice(
            f"{find_method(each.recipe.method).title}: {each.analysis.message or 'Cancelled.'}",
            tone="caution",
        )
        for each in others
        if each.result is None
    ]
    shown, results = view.exploration.solution.k, results_beside(job["id"], ids or ())
    if len(results) < 2:
        return notes or [notice(f"This page already shows {''.join(results)}. Add another method.")], True
    link = address(f"/analyses/{job['id']}/clusters.csv", k=shown, beside=",".join(ids or ()))
    download = html.Div(link_button("Download every method's labels", link, download=""), className="row")
    curves = [
        chart_card(f"beside-{measure}", title, chart=chart)
        for measure, title in _CURVES.items()
        if (chart := curve_chart(results, measure, shown))
    ]
    labels = chart_card("beside-labels", "Labels by method", download, chart=label_chart(view, results))
    return [*notes, labels, html.Div(curves, className="curves")], True
