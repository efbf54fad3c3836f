"""The Clusters page's callbacks. What is in sight when it opens is drawn first, and the rest follows."""

import time
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from cohortlens.pages.ahead import ahead_output, nearest_first, sent_ahead
from cohortlens.pages.analysis import Data, download_links, show_address
from cohortlens.pages.clusters import beside, trees
from cohortlens.pages.clusters.views import open_view, view_maker
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import class_path, names_hidden, on_action, workspace
from cohortlens.report.clusters import roster
from cohortlens.service.classes import LONGEST_NAME
from cohortlens.service.cluster_names import NAMES
from components.chart import chart_output
from components.clustering import answer, cards, curves
from components.clustering.methods import method_cards
from components.clustering.profiles import profile_chart
from components.clustering.view import View
from components.clustering.voronoi import stepper, voronoi_chart
from components.controls import static
from components.grid import grid_rows
from components.set_aside import set_aside_card

_CURVES = {
    "look-alikes": curves.look_alike_chart,
    "elbow": curves.elbow_chart,
    "criteria": curves.criteria_chart,
    "silhouette": curves.silhouette_chart,
}
_AXES = ("axis-across", "axis-up")
_FOR_EACH_K = [
    *(Output(part, "children") for part in ("clusters-answer", "cluster-cards", "clusters-downloads")),
    chart_output("voronoi"),
    *trees.STUDENT_OUTPUTS,
]


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"clusters-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(store, "data") for store in ("drawn", "drawn-choice")),
        *(Output(part, "children") for part in ("cautions", "student-card", "stepper")),
        *_FOR_EACH_K,
        *JOB_INPUTS,
        *(Input(store, "data") for store in ("k", "cluster", "student", "renamed", "step")),
        *(Input(axis, "value") for axis in _AXES),
        *(State(store, "data") for store in ("place", "drawn", "drawn-choice")),
    )(_draw_top)
    app.callback(
        *(Output(part, "children") for part in ("method-cards", "roster-sentence")),
        chart_output("profiles"),
        Input("drawn-choice", "painted"),
        prevent_initial_call=True,
    )(_draw_choice)
    app.callback(
        Output("set-aside", "children"),
        *(Output(axis, "data") for axis in _AXES),
        *map(chart_output, _CURVES),
        Input("drawn", "painted"),
        prevent_initial_call=True,
    )(_draw_result)
    app.callback(
        ahead_output("k"),
        ahead_output("item-cut"),
        Input("drawn", "painted"),
        Input("set-aside", "children"),  # so that it goes last
        prevent_initial_call=True,
    )(_send_ahead)
    app.callback(
        Output("roster", "getRowsResponse"),
        Input("roster", "getRowsRequest"),
        *(State(name, "data") for name in ("job", "k", "cluster")),
        State("roster-search", "value"),
        prevent_initial_call=True,
    )(_fill_roster)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("drawn-choice", "painted"),
        Input("roster-search", "value"),
        State("roster", "id"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("cohortlens", "linkStudent"),
        Input("roster", "selectedRows"),
        Input("student", "data"),
        prevent_initial_call=True,
    )
    beside.register(app)
    trees.register(app)
    on_action(app, "rename", State("place", "data"))(_rename)


def _draw_top(
    job: Data,
    edition: Data | None,
    k: Data | None,
    cluster: Data | None,
    student: Data | None,
    renamed: float | None,
    step: Data | None,
    across: str | None,
    up: str | None,
    place: Data,
    *drawn_before: Data | None,
) -> list[Any]:
    choice = {"k": (k or {}).get("k"), "cluster": (cluster or {}).get("key")}
    view = open_view(job["id"], choice["k"], choice["cluster"], (student or {}).get("row"))
    show_address(place, job, **({"k": view.exploration.solution.k} if view and k else {}))
    if view is None:
        return [True] * 3 + [None] * 2 + [no_update] * (len(ctx.outputs_list) - 5)
    result = view.exploration.result
    drawn = {"job": job, "edition": edition, "renamed": renamed, "axes": [across, up]}
    drawn["provisional"] = result.recipe.options["checks"] and result.verdict is None
    run = f"{job['id']}/{view.exploration.solution.k}"
    number = step["step"] if step and step["run"] == run else None
    return [
        *[False] * 3,
        *(
            no_update if now == before else now
            for now, before in zip((drawn, drawn | choice), drawn_before, strict=True)
        ),
        static(answer.cautions(view, class_path(place["class"], "clusters", factors=0))),
        static(cards.student_card(view)),
        static(stepper(view, run, number)),
        *_for_one_k(view, drawn, number),
    ]


def _for_one_k(view: View, drawn: Data, step: int | None = None) -> list[Any]:
    return [
        static(answer.answer(view)),
        static(cards.cluster_cards(view)),
        static(download_links("clusters", drawn["job"]["id"], k=view.exploration.solution.k)),
        voronoi_chart(view, view.exploration.axes(*drawn["axes"]), step),
        *trees.student_values(view),
    ]


def _drawn_view(drawn: Data | None) -> View:
    view = drawn and open_view(drawn["job"]["id"], drawn.get("k"), drawn.get("cluster"))
    if not view:
        raise PreventUpdate
    return view


def _draw_choice(drawn: Data | None) -> list[Any]:
    view = _drawn_view(drawn)
    return [method_cards(view), static(cards.roster_sentence(view)), profile_chart(view)]


def _draw_result(drawn: Data | None) -> list[Any]:
    """The curves are the same for every k: the browser moves their bands."""
    view = _drawn_view(drawn)
    result = view.exploration.result
    items = [{"value": item.key, "label": item.name} for item in view.exploration.profiles.items]
    return [
        set_aside_card(view.book, result.set_aside, result.recipe.options["put_back"]),
        *[items] * len(_AXES),
        *(chart(result, result.k) for chart in _CURVES.values()),
    ]


def _send_ahead(drawn: Data | None, _set_aside: Any) -> list[Any]:
    opened = drawn and workspace().analyses.open(drawn["job"]["id"])
    if not (drawn and opened and opened.analysis.state != "running" and (view_at := view_maker(opened))):
        return [None, None]
    view = view_at(None)
    result = view.exploration.result
    details = [{"k": k} for k in nearest_first([each.k for each in result.solutions], result.k)]
    return [
        sent_ahead(
            drawn["job"], _FOR_EACH_K, details, lambda detail: _for_one_k(view_at(detail["k"]), drawn)
        ),
        trees.item_cuts_ahead(view, drawn["job"]),
    ]


def _fill_roster(wanted: Data | None, job: Data, k: Data | None, cluster: Data | None, search: str) -> Data:
    if (view := open_view(job["id"], (k or {}).get("k"), (cluster or {}).get("key"))) is None:
        return {"rowData": [], "rowCount": 0}
    rows, labels = view.exploration.rows_in_filter, view.exploration.solution.labels
    if view.cluster is not None:
        rows = rows[labels[rows] == view.cluster]
    return grid_rows(roster(view), rows, search, wanted, by_name=names_hidden())


def _rename(change: Data, place: Data) -> None:
    name = change["value"].strip()[:LONGEST_NAME]
    workspace().classes.edit(place["class"], NAMES, change["cluster"], name or None)
    set_props("renamed", {"data": time.time()})
