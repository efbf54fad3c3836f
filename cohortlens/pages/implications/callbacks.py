"""The Implications page's callbacks."""

from functools import partial
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, ctx, no_update, set_props
from dash.exceptions import PreventUpdate

from cohortlens.pages.analysis import Data, download_links, show_address
from cohortlens.pages.implications import comparing
from cohortlens.pages.implications.views import view_of
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import address, class_path, on_action, workspace
from components.chart import chart_outputs, chart_values
from components.controls import action, button, link_button
from components.form import ITEM_PICKER
from components.implications import table
from components.implications.answer import answer, notes
from components.implications.behind import Picked, behind_card
from components.implications.graph import cone_sentence, movable_graph
from components.implications.trees import PICK, tree_chart
from components.implications.view import View
from components.set_aside import set_aside_card
from core.implication.result import TREES, Implications


def register(app: Dash) -> None:
    settings, focus = ("implications-settings", "data"), ("implications-focus", "value")
    app.callback(
        *(Output(f"implications-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(f"implications-{part}", "children") for part in ("notes", "set-aside")),
        Output("implications-rules", "columnDefs"),
        Output("implications-focus", "data"),
        Output(*focus),
        Output(PICK, "data"),
        *(Output(f"implications-{name}-cut", part) for name in TREES for part in ("max", "value")),
        *JOB_INPUTS,
        State("place", "data"),
    )(_draw_result)
    app.callback(
        Output("implications-pass", "hidden"),
        Output("implications-pass-words", "children"),
        Output("implications-pass-auto", "display"),
        Output("implications-pass-shown", "data"),
        Output("implications-pass-mark", "value"),
        *JOB_INPUTS,
    )(_draw_pass_mark)
    app.callback(
        Input("implications-pass-mark", "value"),
        State("implications-pass-shown", "data"),
        prevent_initial_call=True,
    )(_move_pass_mark)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "graphSettings"),
        Output(*settings),
        Input({"threshold": ALL}, "value"),
        Input({"threshold-on": ALL}, "checked"),
        Input("implications-confidence", "value"),
        Input("implications-only", "value"),
        Input("implications-draw", "value"),
        Input("implications-both-ways", "checked"),
    )
    app.callback(
        *(
            Output(f"implications-{part}", "children")
            for part in ("answer", "downloads", "cone", "rules-sentence", "graph-sentence")
        ),
        Output("implications-graph", "scene"),
        Output("implications-rules-card", "hidden"),
        Output("implications-rules", "style"),
        *JOB_INPUTS,
        Input(*settings),
        Input(*focus),
        State("place", "data"),
    )(_draw_rules)
    app.callback(
        Output("implications-rules", "getRowsResponse"),
        Input("implications-rules", "getRowsRequest"),
        State("job", "data"),
        State(*settings),
        State(*focus),
        prevent_initial_call=True,
    )(_fill_rules)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("implications-rules-sentence", "children"),
        State("implications-rules", "id"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("cohortlens", "linkRule"),
        Input("implications-rules", "selectedRows"),
        Input(PICK, "data"),
        prevent_initial_call=True,
    )
    for name in TREES:
        app.callback(
            Output(f"implications-{name}-tools", "children"),
            *chart_outputs(f"implications-{name}"),
            *JOB_INPUTS,
            Input(f"implications-{name}-cut", "value"),
        )(partial(_draw_tree, name))
    app.callback(
        Output("implications-behind", "children"),
        Input(PICK, "data"),
        State("job", "data"),
        State(*settings),
        prevent_initial_call=True,
    )(_draw_behind)
    on_action(app, "implications-off", State(ITEM_PICKER, "value"))(_switch_off)
    comparing.register(app)


def _view(job: Data, settings: Data | None = None, focus: str | None = None) -> View | None:
    return view_of(workspace().analyses.open(job["id"]), settings or {}, focus)


def _download(label: str, job: Data, **query: Any) -> Any:
    return link_button(label, address(f"/analyses/{job['id']}/implications.csv", **query), download="")


def _draw_result(job: Data, _edition: Any, place: Data) -> list[Any]:
    if (view := _view(job)) is None:
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    result = view.result
    return [
        *[False] * 3,
        notes(view, class_path(place["class"], "data")),
        set_aside_card(view.book, result.set_aside, result.recipe.options["put_back"]),
        table.rule_headings(view.measure, max(len(variable.label) for variable in result.variables)),
        [{"value": str(at), "label": variable.label} for at, variable in enumerate(result.variables)],
        None,
        None,
        *(
            value
            for name in TREES
            for value in (len(result.trees[name].levels) or 1, result.trees[name].suggested_cut)
        ),
    ]


def _draw_pass_mark(job: Data, _edition: Any) -> tuple[Any, ...]:
    opened = workspace().analyses.open(job["id"])
    chosen = opened.recipe.options["pass_mark"]
    if (used := opened.result.pass_mark if isinstance(opened.result, Implications) else chosen) is None:
        return True, None, None, no_update, no_update
    words = f"Pass mark: {used:g}%" + ("" if chosen else ", which divides this class most evenly")
    # A slider that the teacher is still moving must not be put back.
    return False, words, "block" if chosen else "none", used, no_update if chosen else used


def _move_pass_mark(mark: float, shown: float | None) -> None:
    if shown is not None and mark != shown:
        set_props("other-options", {"data": {"pass_mark": mark}})


def _draw_rules(job: Data, _edition: Any, settings: Data | None, focus: str | None, place: Data) -> list[Any]:
    show_address(place, job, **settings or {})
    if (view := _view(job, settings, focus)) is None:
        return [no_update] * len(ctx.outputs_list)
    cone: list[Any] = []
    if view.focus is not None:
        item = view.result.variables[view.focus].item
        cone = [cone_sentence(view), button("Switch this item off", **action("implications-off", item=item))]
    scene, sentence = movable_graph(view)
    return [
        answer(view),
        download_links("implications", job["id"], **settings or {}),
        cone,
        table.table_sentence(view),
        sentence if len(view.all_rules) else "There is no rule to draw. The answer above says why.",
        scene,
        not len(table.listed_rules(view)[0]),
        table.grid_style(view),
    ]


def _fill_rules(wanted: Data | None, job: Data, settings: Data | None, focus: str | None) -> Data:
    view = _view(job, settings, focus)
    return table.rule_rows(view, wanted) if view else {"rowData": [], "rowCount": 0}


def _draw_tree(name: str, job: Data, _edition: Any, cut: int) -> list[Any]:
    if (view := _view(job)) is None:
        raise PreventUpdate
    tools = [button(f"Who is behind level {cut}?", **action(PICK, tree=name, level=cut))] if cut else []
    if name == "cohesion":
        tools.append(_download("Download the ultrametric", job, sheet="Ultrametric"))
    return [tools, *chart_values(tree_chart(view.result, name, cut))]


def _draw_behind(pick: Data | None, job: Data, settings: Data | None) -> Any:
    if (view := _view(job, settings)) is None or (picked := Picked.parse(view, pick)) is None:
        return None
    return behind_card(view, picked, _download("Download these students", job, **picked.query()))


def _switch_off(detail: Data, items: list[str]) -> None:
    set_props(ITEM_PICKER, {"value": [key for key in items if key != detail["item"]]})
