"""The Implications page's callbacks."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, ctx, no_update, set_props

from cohortlens.pages.analysis import Data, download_links, show_address
from cohortlens.pages.implications import comparing
from cohortlens.pages.implications.views import view_of
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import address, class_path, on_action, workspace
from cohortlens.service.analyses import Opened
from components.controls import link_button, static
from components.form import ITEM_PICKER
from components.implications.answer import answer, notes
from components.implications.behind import PICK, Picked, behind_card
from components.implications.graph import graph
from components.implications.table import rule_table
from components.implications.trees import tree_drawing
from components.set_aside import set_aside_card
from core.implication.result import TREES, Implications

_SETTINGS, _FOCUS = ("implications-settings", "data"), ("implications-focus", "data")


def register(app: Dash) -> None:
    app.callback(
        Output("implications-answer", "children"),
        Output("implications-downloads", "children"),
        Output("implications-graph", "shown"),
        Output("implications-rules", "shown"),
        *JOB_INPUTS,
        Input(*_SETTINGS),
        Input(*_FOCUS),
        Input("implications-listing", "data"),
        State("place", "data"),
    )(_draw_rules)
    app.callback(
        Output("implications-pass", "hidden"),
        Output("implications-pass-words", "children"),
        Output("implications-pass-auto", "hidden"),
        Output("implications-pass-shown", "data"),
        Output("implications-pass-mark", "value"),
        *(Output(f"implications-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(f"implications-{part}", "children") for part in ("notes", "set-aside")),
        *(Output(f"implications-{name}", "shown") for name in TREES),
        *JOB_INPUTS,
        State("place", "data"),
    )(_draw_result)
    app.callback(
        Input("implications-pass-mark", "value"),
        State("implications-pass-shown", "data"),
        prevent_initial_call=True,
    )(_move_pass_mark)
    app.callback(
        Output("implications-behind", "children"),
        Input(PICK, "data"),
        Input("job", "data"),
        State(*_SETTINGS),
        prevent_initial_call=True,
    )(_draw_behind)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "focusBehind"),
        Input("implications-behind", "children"),
        prevent_initial_call=True,
    )
    on_action(app, "implications-off", State(ITEM_PICKER, "value"))(_switch_off)
    comparing.register(app)


def _draw_rules(
    job: Data, _edition: Any, settings: Data, focus: str | None, listing: Data | None, place: Data
) -> list[Any]:
    show_address(place, job, **settings)
    if (view := view_of(workspace().analyses.open(job["id"]), settings, focus)) is None:
        return [no_update] * len(ctx.outputs_list)
    sorting = dict(listing or {})
    page = sorting.pop("page", 0)
    return [
        static(answer(view)),
        static(download_links("implications", job["id"], **settings)),
        graph(view),
        rule_table(view, page if ctx.triggered_id == "implications-listing" else 0, **sorting),
    ]


def _draw_result(job: Data, _edition: Any, place: Data) -> list[Any]:
    opened = workspace().analyses.open(job["id"])
    if (view := view_of(opened, {})) is None:
        return [*_pass_mark(opened), *[True] * 3, *[no_update] * (2 + len(TREES))]
    result = view.result
    cohesion = {"job": job["id"], "download": _download(job, sheet="Ultrametric")}
    return [
        *_pass_mark(opened),
        *[False] * 3,
        static(notes(view, class_path(place["class"], "data"))),
        static(set_aside_card(view.book, result.set_aside, result.recipe.options["put_back"])),
        *(tree_drawing(result, name) | (cohesion if name == "cohesion" else {}) for name in TREES),
    ]


def _pass_mark(opened: Opened) -> tuple[Any, ...]:
    chosen = opened.recipe.options["pass_mark"]
    if (used := opened.result.pass_mark if isinstance(opened.result, Implications) else chosen) is None:
        return True, *[no_update] * 4
    words = f"Pass mark: {used:g}%" + ("" if chosen else ", which divides this class most evenly")
    # A slider that the teacher is still moving must not be put back.
    return False, words, not chosen, used, no_update if chosen else used


def _move_pass_mark(mark: float, shown: float | None) -> None:
    if shown is not None and mark != shown:
        set_props("other-options", {"data": {"pass_mark": mark}})


def _draw_behind(pick: Data | None, job: Data, settings: Data) -> Any:
    """A pick means nothing in another analysis, which closes the card."""
    view = view_of(workspace().analyses.open(job["id"]), settings)
    if ctx.triggered_id != PICK or view is None or (picked := Picked.parse(view, pick)) is None:
        return None
    download = link_button("Download these students", _download(job, **picked.query()), download="")
    return static(behind_card(view, picked, download))


def _download(job: Data, **query: Any) -> str:
    return address(f"/analyses/{job['id']}/implications.csv", **query)


def _switch_off(detail: Data, items: list[str]) -> None:
    set_props(ITEM_PICKER, {"value": [key for key in items if key != detail["item"]]})
