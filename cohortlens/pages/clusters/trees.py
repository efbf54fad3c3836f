"""The trees of a hierarchical clustering, whose cuts the user moves."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.exceptions import PreventUpdate

from cohortlens.pages.analysis import Data, asked_k
from cohortlens.pages.clusters import views
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import address
from cohortlens.report.spreadsheets import WRITERS, Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.chart import chart_card, chart_outputs, chart_values
from components.clustering import hierarchical
from components.clustering.tree_map import cut_handle, handle_outputs
from components.controls import hidden_from_readers, link_button, named
from components.theme import colour, glyph
from core.clustering.hierarchical import HIERARCHICAL
from core.limits import MAX_K


def frames(opened: Opened) -> list[Any]:
    """The cards that the callbacks fill. Other methods have none."""
    if opened.recipe.method != HIERARCHICAL.name:
        return []
    hint = html.P("Drag the cut, or focus it and use the arrow keys.", className="fine")
    return [
        chart_card(
            "student-tree", "Tree of students", cut_handle("student-tree", "k", "Clusters of students"), hint
        ),
        chart_card(
            "item-tree",
            "Tree of items",
            cut_handle("item-tree", "item-cut", "Groups of items"),
            html.Div(id="item-tree-groups", className="tree-groups"),
        ),
        dcc.Store(id="item-cut"),
    ]


def register(app: Dash) -> None:
    app.callback(
        *chart_outputs("student-tree"),
        *handle_outputs("student-tree"),
        *JOB_INPUTS,
        *(Input(store, "data") for store in ("k", "student", "renamed")),
    )(_draw_students)
    app.callback(
        *chart_outputs("item-tree"),
        *handle_outputs("item-tree"),
        Output("item-tree-groups", "children"),
        *JOB_INPUTS,
        Input("item-cut", "data"),
    )(_draw_items)


def tables(opened: Opened, query: Mapping[str, str]) -> Sheets:
    """The page's downloads. `item_k` cuts the tree of items, and `only=items` leaves out all else."""
    item_k = asked_k(query, "item_k")
    if opened.recipe.method != HIERARCHICAL.name or item_k is None:
        return views.tables(opened, query)
    view = views.open_view(opened.analysis.id, None, for_page=False)
    if view is None or not (groups := hierarchical.sheets(view, item_k)):
        raise NotFoundError
    return groups if query.get("only") == "items" else {**views.tables(opened, query), **groups}


def _trees(job: Data, k: Data | None = None, student: Data | None = None) -> hierarchical.Trees:
    view = views.open_view(job["id"], (k or {}).get("k"), student=(student or {}).get("row"))
    if view is None or "merges" not in view.exploration.result.shared:
        raise PreventUpdate
    return hierarchical.Trees(view)


def _draw_students(
    job: Data, _edition: Any, k: Data | None, student: Data | None, _renamed: Any
) -> list[Any]:
    trees = _trees(job, k, student)
    handle = trees.student_map.handle_values(trees.ks, len(trees.view.names))
    return [*chart_values(hierarchical.student_tree_chart(trees)), *handle]


def _draw_items(job: Data, _edition: Any, cut: Data | None) -> list[Any]:
    trees = _trees(job)
    if not trees.items:
        return [*chart_values(None), *[None] * len(handle_outputs("item-tree")), None]
    ks = range(1, min(len(trees.items.tips), MAX_K) + 1)
    k = cut["k"] if cut and cut.get("job") == job["id"] and cut["k"] in ks else 0
    groups = hierarchical.item_group_names(trees.view, k)
    lines = [
        html.Li(
            [
                html.Span(glyph(at), className="glyph", style={"color": colour(at)}, **hidden_from_readers()),
                html.Strong(f"{name}: "),
                hierarchical.listed(items),
            ]
        )
        for at, (name, items) in enumerate(groups.items())
    ]
    links = (
        link_button(
            kind.upper(),
            address(f"/analyses/{job['id']}/clusters.{kind}", item_k=len(groups), only="items"),
            download="",
            **named(f"Download the groups of items as {kind.upper()}"),
        )
        for kind in WRITERS
    )
    return [
        *chart_values(hierarchical.item_tree_chart(trees, k)),
        *trees.item_map.handle_values(ks, len(groups), job=job["id"]),
        [
            html.Ul(lines),
            html.Div([html.Span("Download these groups", className="fine"), *links], className="row"),
        ],
    ]
