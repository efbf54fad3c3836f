"""The trees of a hierarchical clustering, whose cuts the user moves."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, dcc, html

from cohortlens.pages.ahead import ahead, nearest_first, sent_ahead
from cohortlens.pages.analysis import Data, asked_k
from cohortlens.pages.clusters import views
from cohortlens.pages.visit import address
from cohortlens.report.spreadsheets import WRITERS, Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.chart import chart_card, chart_output
from components.clustering import hierarchical
from components.clustering.tree_map import cut_handle, handle_outputs
from components.clustering.view import View
from components.controls import hidden_from_readers, link_button, named, static
from components.theme import colour, glyph
from core.clustering.hierarchical import HIERARCHICAL
from core.limits import MAX_K

STUDENT_OUTPUTS = [chart_output("student-tree"), *handle_outputs("student-tree")]
_ITEM_OUTPUTS = [
    chart_output("item-tree"),
    *handle_outputs("item-tree"),
    Output("item-tree-groups", "children"),
]
_CUTS_AHEAD = 10


def frames() -> list[Any]:
    """The cards that the callbacks fill. They stay hidden for other methods."""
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
        ahead("item-cut"),
    ]


def register(app: Dash) -> None:
    app.callback(
        *_ITEM_OUTPUTS, Input("drawn", "painted"), Input("item-cut", "data"), prevent_initial_call=True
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


def student_values(view: View) -> list[Any]:
    """For `STUDENT_OUTPUTS`."""
    if not (trees := _trees(view)):
        return [None] * len(STUDENT_OUTPUTS)
    handle = trees.student_map.handle_values(trees.ks, len(view.names))
    return [hierarchical.student_tree_chart(trees), *handle]


def item_cuts_ahead(view: View, job: Data) -> Data | None:
    """The tree of items at the cuts that are nearest to its own."""
    if not (trees := _trees(view)) or not trees.items:
        return None
    ks = nearest_first(_item_ks(trees), len(hierarchical.item_group_names(view)))[:_CUTS_AHEAD]
    return sent_ahead(
        job, _ITEM_OUTPUTS, [{"k": k} for k in ks], lambda cut: _item_values(trees, job, cut["k"])
    )


def _trees(view: View | None) -> hierarchical.Trees | None:
    return hierarchical.Trees(view) if view and "merges" in view.exploration.result.shared else None


def _item_ks(trees: hierarchical.Trees) -> range:
    return range(1, min(len(trees.items.tips), MAX_K) + 1) if trees.items else range(0)


def _draw_items(drawn: Data | None, cut: Data | None) -> list[Any]:
    if not drawn or not (trees := _trees(views.open_view(drawn["job"]["id"], None))) or not trees.items:
        return [None] * len(_ITEM_OUTPUTS)
    job = drawn["job"]
    k = cut["k"] if cut and cut.get("job") == job["id"] and cut["k"] in _item_ks(trees) else 0
    return _item_values(trees, job, k)


def _item_values(trees: hierarchical.Trees, job: Data, k: int) -> list[Any]:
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
        hierarchical.item_tree_chart(trees, k),
        *trees.item_map.handle_values(_item_ks(trees), len(groups), job=job["id"]),
        static(
            [
                html.Ul(lines),
                html.Div([html.Span("Download these groups", className="fine"), *links], className="row"),
            ]
        ),
    ]
