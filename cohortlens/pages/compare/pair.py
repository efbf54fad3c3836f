"""The view of two groupings side by side."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data, asked_k, download_links
from cohortlens.pages.compare import sides
from cohortlens.pages.compare.columns import LONG_LIST, offered, visit_of
from cohortlens.pages.compare.recipes import recipes_card
from cohortlens.pages.header import header
from cohortlens.pages.running import job_of, job_panel
from cohortlens.pages.visit import Visit, as_shown, class_path, names_hidden, workspace
from cohortlens.report.compare import sheets
from cohortlens.report.spreadsheets import Sheets
from components.answer import answer_text
from components.chart import chart_card, chart_output
from components.compare import agreement
from components.compare.grid import stretchy_grid
from components.controls import action, button, card, later, named, notice, search_box, small_table, static
from components.grid import grid_later, grid_rows
from components.tables import as_table
from core.arrays import Ints
from core.classroom.comparison import Comparison, compare
from core.errors import InputError
from core.gradebook.model import counted
from core.gradebook.preparation import filter_rows
from core.limits import MAX_K

_SIDES = ("first", "second")
_FIELDS = [name for side in _SIDES for name in (side, f"{side}-k")]  # of the address, and of the form


def layout(visit: Visit) -> list[Any]:
    usual = sides.usual_first(visit)
    analysis = (
        workspace().analyses.open(sides.start_usual(visit, usual.removeprefix("method/")), wait=True).analysis
    )
    choices = sides.choices(visit)
    chosen = {side: visit.query[side] for side in _SIDES if visit.query.get(side) in offered(choices)}
    chosen.setdefault("first", usual)
    chosen["second"] = chosen.get("second") or sides.usual_second(visit, chosen["first"])
    pickers = [_picker(side, choices, chosen[side], _k(visit.query.get(f"{side}-k"))) for side in _SIDES]
    answer = html.Section(id="pair-answer", className="answer", hidden=True, **named("The answer"))
    students = agreement.student_columns(as_shown(visit.contents.book, visit.revision), None)
    results = [
        html.Div(
            [
                chart_card("flows", "Flows"),
                card(
                    "Who moved",
                    html.Div(id="moved-sentence", className="row spread"),
                    grid_later(stretchy_grid("moved", students)),
                    tools=[search_box("moved-search")],
                ),
            ],
            className="curves pair-flows",
        ),
        html.Div(id="pair-numbers", className="curves"),
    ]
    return [
        header(visit, "compare", visit.where(), html.Div(id="pair-downloads", className="row")),
        html.Div([answer, html.Div(pickers, className="pair-sides")], className="card summary"),
        html.Div(id="pair-error"),
        job_panel(analysis),
        html.Div(results, id="pair-results", className="page", hidden=True),
        later(recipes_card(visit, analysis.id)),
        *(dcc.Store(id=name) for name in ("flow", "recipe-command")),
    ]


def register(app: Dash) -> None:
    picks = [Input(f"pair-{name}", "value") for name in _FIELDS]
    app.callback(
        *(Output(f"pair-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(f"pair-{part}", "children") for part in ("error", "answer", "downloads", "numbers")),
        Output("flow", "data"),
        chart_output("flows"),
        Input("edition", "data"),
        State("job", "data"),
        State("place", "data"),
        *picks,
    )(_draw)
    states = [State("place", "data"), *(State(each.component_id, "value") for each in picks)]
    app.callback(
        Output("moved-sentence", "children"), Input("flow", "data"), *states, prevent_initial_call=True
    )(_say_who)
    app.callback(
        Output("moved", "getRowsResponse"),
        Input("moved", "getRowsRequest"),
        State("moved-search", "value"),
        State("flow", "data"),
        *states,
        prevent_initial_call=True,
    )(_fill_grid)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("flow", "data"),
        Input("moved-search", "value"),
        State("moved", "id"),
        prevent_initial_call=True,
    )


def tables(class_id: str, query: Mapping[str, str]) -> Sheets:
    visit = visit_of(class_id)
    if (comparison := _compare(visit, _sides(visit, [query.get(name, "") for name in _FIELDS]))) is None:
        raise InputError("One of the groupings is not ready yet. Wait for it, and download again.")
    return sheets(visit.contents.book, comparison)


def _picker(side: str, choices: list[Data], chosen: str, k: int | None) -> Component:
    label = f"{side.title()} grouping"
    select = dmc.Select(
        id=f"pair-{side}", label=label, data=choices, value=chosen, allowDeselect=False, **LONG_LIST
    )
    count = dmc.NumberInput(
        id=f"pair-{side}-k",
        label="Groups",
        value=k or "",
        min=1,
        max=MAX_K,
        allowDecimal=False,
        debounce=150,
        **named(f"Groups in the {side} grouping"),
    )
    return html.Div([select, count])


def _k(value: Any) -> int | None:
    k = asked_k({"k": str(value)})
    return k if k and k <= MAX_K else None


def _sides(visit: Visit, picks: Any) -> list[sides.Side]:
    return sides.both_sides(visit, [(picks[0], _k(picks[1])), (picks[2], _k(picks[3]))])


def _compare(visit: Visit, both: list[sides.Side]) -> Comparison | None:
    first, second = (side.grouping for side in both)
    return (
        compare(first, second, filter_rows(visit.contents.book, visit.where())) if first and second else None
    )


def _draw(_edition: Any, job: Data, place: Data, *picks: Any) -> list[Any]:
    query = {name: pick for name, pick in zip(_FIELDS, picks, strict=True) if pick}
    set_props("shown-address", {"data": class_path(place["class"], "compare", **query)})
    visit, comparison, error = visit_of(place["class"]), None, None
    try:
        both = _sides(visit, picks)
        job = _follow(both, job)
        comparison = _compare(visit, both)
    except InputError as fault:
        error = notice(str(fault), tone="error")
    if comparison is None:
        return [*[True] * 3, error, *[no_update] * (len(ctx.outputs_list) - 4)]
    explanation = " ".join(filter(None, [comparison.explanation(), _caution(both)]))
    numbers = [
        card(
            "Against chance",
            html.P(agreement.chance_sentence(comparison), className="sentence"),
            small_table(*as_table(agreement.measures_columns(comparison))),
        ),
        card("Matched groups", small_table(*as_table(agreement.matches_columns(comparison)))),
    ]
    return [
        *[False] * 3,
        None,
        static(answer_text(comparison.finding(), explanation)),
        static(download_links("compare", job["id"], **query)),
        static(numbers),
        {"drawn": query, "job": job},
        agreement.flow_chart(comparison),
    ]


def _follow(both: list[sides.Side], job: Data) -> Data:
    """Show what each side's k is, and have the progress bar follow the first analysis that is unfinished."""
    for name, side in zip(_SIDES, both, strict=True):
        groups = str(len(side.grouping.names)) if side.grouping else ""
        start = len(side.grouping.names) if side.grouping else 2
        set_props(
            f"pair-{name}-k", {"placeholder": groups, "startValue": start, "disabled": not side.takes_k}
        )
    analyses = [side.opened.analysis for side in both if side.opened]
    unfinished = [analysis for analysis in analyses if analysis.state != "done"]
    if analyses and (followed := (unfinished or analyses)[0]).id != job["id"]:
        job = job_of(followed)
        set_props("job", {"data": job})
    return job


def _caution(both: list[sides.Side]) -> str:
    results = (side.opened.result for side in both if side.opened)
    if any(getattr(result, "distinct_groups", None) is False for result in results):
        return "The clusters here are bands, not distinct groups, so a small difference can move a student."
    return ""


def _listed(comparison: Comparison, flow: Data) -> tuple[Ints, str]:
    """The rows of the grid, and what they are."""
    first, second = comparison.first, comparison.second
    source, target = map(int, flow["value"].split()) if flow.get("value") else (-1, -1)
    if source in range(len(first.names)) and target in range(len(second.names)):
        rows = np.flatnonzero((first.labels == source) & (second.labels == target))
        return rows, f"From {first.names[source]} to {second.names[target]}: {counted(len(rows), 'student')}."
    if not comparison.moved.any():
        return comparison.rows, "Nobody moved, so everyone is listed."
    if flow.get("everyone"):
        return comparison.rows, f"All {len(comparison.rows):,} students."
    rows = np.flatnonzero(comparison.moved)
    return (
        rows,
        f"Outside their group's match: {counted(len(rows), 'student')}.",
    )


def _ready(place: Data, picks: Any) -> tuple[Visit, Comparison | None]:
    """For the parts that leave it to `_draw` to say what is wrong."""
    visit = visit_of(place["class"])
    try:
        return visit, _compare(visit, _sides(visit, picks))
    except InputError:
        return visit, None


def _say_who(flow: Data | None, place: Data, *picks: Any) -> Component | None:
    if (comparison := _ready(place, picks)[1]) is None:
        return None
    narrowed = bool(flow and (flow.get("value") or flow.get("everyone")))
    switch = button(
        "Show who moved" if narrowed else "Show everyone", "subtle", **action("flow", everyone=not narrowed)
    )
    sentence = html.P(_listed(comparison, flow or {})[1], className="sentence")
    parts = [sentence, *[switch] * bool(narrowed or comparison.moved.any())]
    return static([*parts, agreement.flow_picker(comparison, flow or {})])


def _fill_grid(wanted: Data | None, search: str | None, flow: Data | None, place: Data, *picks: Any) -> Data:
    visit, comparison = _ready(place, picks)
    if comparison is None:
        return {"rowData": [], "rowCount": 0}
    shown = as_shown(visit.contents.book, visit.revision)
    columns = agreement.student_columns(shown, comparison)
    return grid_rows(columns, _listed(comparison, flow or {})[0], search, wanted, by_name=names_hidden())
