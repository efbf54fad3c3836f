"""The Clusters page's callbacks."""

import time
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate
from plotly.io.json import to_json_plotly

from cohortlens.pages.analysis import Data, download_links, show_address
from cohortlens.pages.clusters import beside
from cohortlens.pages.clusters.views import open_view
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import class_path, names_hidden, on_action, workspace
from cohortlens.report.clusters import roster
from cohortlens.service.classes import LONGEST_NAME
from cohortlens.service.cluster_names import NAMES
from components.chart import chart_outputs, chart_values
from components.clustering import answer, cards, curves
from components.clustering.methods import method_cards
from components.clustering.profiles import profile_chart
from components.clustering.view import View
from components.clustering.voronoi import stepper, voronoi_chart
from components.grid import grid_rows
from components.set_aside import set_aside_card

_CURVES = {
    "look-alikes": curves.look_alike_chart,
    "elbow": curves.elbow_chart,
    "criteria": curves.criteria_chart,
    "silhouette": curves.silhouette_chart,
}
_MOST_POINTS_AHEAD = 8_000
_SELECTED = [*JOB_INPUTS, Input("k", "data"), Input("cluster", "data"), Input("renamed", "data")]


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"clusters-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(part, "children") for part in ("cautions", "set-aside")),
        *(Output(f"axis-{way}", "data") for way in ("across", "up")),
        *(output for name in _CURVES for output in chart_outputs(name)),
        *JOB_INPUTS,
        State("k", "data"),
        State("place", "data"),
    )(_draw_result)
    # Drawing the curves again for another k would take as long as all the rest.
    app.clientside_callback(
        ClientsideFunction("cohortlens", "markK"), Input("k", "data"), prevent_initial_call=True
    )
    app.callback(
        *(
            Output(part, "children")
            for part in ("clusters-answer", "cluster-cards", "roster-sentence", "clusters-downloads")
        ),
        *chart_outputs("profiles"),
        *_SELECTED,
        State("place", "data"),
    )(_draw_clusters)
    app.callback(Output("method-cards", "children"), *_SELECTED)(_draw_method)
    app.callback(
        Output("student-card", "children"),
        Output("stepper", "children"),
        *chart_outputs("voronoi"),
        *_SELECTED,
        Input("student", "data"),
        *(Input(f"axis-{way}", "value") for way in ("across", "up")),
        Input("step", "data"),
    )(_draw_map)
    app.callback(
        Output("roster", "getRowsResponse"),
        Input("roster", "getRowsRequest"),
        *(State(name, "data") for name in ("job", "k", "cluster")),
        State("roster-search", "value"),
        prevent_initial_call=True,
    )(_fill_roster)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("roster-sentence", "children"),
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
    app.callback(
        Output("maps-ahead", "data"),
        Input("cautions", "children"),  # so that the first drawing goes first
        Input("renamed", "data"),
        *(Input(f"axis-{way}", "value") for way in ("across", "up")),
        State("job", "data"),
        prevent_initial_call=True,
    )(_send_maps_ahead)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "keepAhead"),
        Input("maps-ahead", "data", allow_optional=True),
        Input("job", "data"),
    )
    beside.register(app)
    on_action(app, "rename", State("place", "data"))(_rename)


def _view(job: Data, k: Data | None, cluster: Data | None = None, student: Data | None = None) -> View | None:
    return open_view(job["id"], (k or {}).get("k"), (cluster or {}).get("key"), (student or {}).get("row"))


def _draw_result(job: Data, _edition: Any, k: Data | None, place: Data) -> list[Any]:
    if (view := _view(job, k)) is None:
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    result, shown = view.exploration.result, view.exploration.solution.k
    items = [{"value": item.key, "label": item.name} for item in view.exploration.profiles.items]
    return [
        *[False] * 3,
        answer.cautions(view, class_path(place["class"], "clusters", factors=0)),
        set_aside_card(view.book, result.set_aside, result.recipe.options["put_back"]),
        items,
        items,
        *(value for chart in _CURVES.values() for value in chart_values(chart(result, shown))),
    ]


def _draw_clusters(
    job: Data, _edition: Any, k: Data | None, cluster: Data | None, _renamed: Any, place: Data
) -> list[Any]:
    view = _view(job, k, cluster)
    chosen = {"k": view.exploration.solution.k} if view and k else {}
    show_address(place, job, **chosen)
    if view is None:
        return [no_update] * len(ctx.outputs_list)
    return [
        answer.answer(view),
        cards.cluster_cards(view),
        cards.roster_sentence(view),
        download_links("clusters", job["id"], k=view.exploration.solution.k),
        *chart_values(profile_chart(view)),
    ]


def _draw_method(job: Data, _edition: Any, k: Data | None, cluster: Data | None, _renamed: Any) -> list[Any]:
    view = _view(job, k, cluster)
    return method_cards(view) if view else []


def _draw_map(
    job: Data,
    _edition: Any,
    k: Data | None,
    cluster: Data | None,
    renamed: Any,
    student: Data | None,
    across: str,
    up: str,
    step: Data | None,
) -> list[Any]:
    if (view := _view(job, k, cluster, student)) is None:
        raise PreventUpdate
    run = f"{job['id']}/{view.exploration.solution.k}"
    number = step["step"] if step and step["run"] == run else None
    figure, *rest = chart_values(voronoi_chart(view, view.exploration.axes(across, up), number))
    painted = k and list(ctx.triggered_prop_ids) == ["k.data"] and k.get("painted") == [across, up, renamed]
    if painted and view.cluster is view.student is number is None:
        figure = no_update
    return [cards.student_card(view), stepper(view, run, number), figure, *rest]


def _send_maps_ahead(_cautions: Any, renamed: Any, across: str, up: str, job: Data) -> str | None:
    """The map for every k, where that is cheap. As text, which Dash passes on without looking into it."""
    view = _view(job, None)
    solutions = view.exploration.result.solutions if view else ()
    if not view or len(view.book.students) * len(solutions) > _MOST_POINTS_AHEAD:
        return None
    figures = {
        str(solution.k): voronoi_chart(each, each.exploration.axes(across, up), None).figure
        for solution in solutions
        if (each := _view(job, {"k": solution.k}))
    }
    basis = [across, up, renamed]
    return str(to_json_plotly({"job": job["id"], "chart": "voronoi", "figures": figures, "basis": basis}))


def _fill_roster(wanted: Data | None, job: Data, k: Data | None, cluster: Data | None, search: str) -> Data:
    if (view := _view(job, k, cluster)) is None:
        return {"rowData": [], "rowCount": 0}
    rows, labels = view.exploration.rows_in_filter, view.exploration.solution.labels
    if view.cluster is not None:
        rows = rows[labels[rows] == view.cluster]
    return grid_rows(roster(view), rows, search, wanted, by_name=names_hidden())


def _rename(change: Data, place: Data) -> None:
    name = change["value"].strip()[:LONGEST_NAME]
    workspace().classes.edit(place["class"], NAMES, change["cluster"], name or None)
    set_props("renamed", {"data": time.time()})
