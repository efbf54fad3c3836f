"""The card of reteach lists and their download. Neither waits for the blocks."""

from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, ctx, html, no_update
from dash.development.base_component import Component
from flask import Response, request

from cohortlens.pages.blocks.views import MASTERY_EDIT, mastery_of, open_lists
from cohortlens.pages.downloads import attachment
from cohortlens.pages.visit import address, as_shown, options_in_sight, workspace
from cohortlens.report.reteach import sheets
from cohortlens.report.spreadsheets import WRITERS
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.answer import caution_notices
from components.blocks.reteach import by_combination, students_by_topics, topic_lists
from components.blocks.wording import ORIGINS
from components.controls import button, fold, link_button, named, notice, static
from components.names import filter_label
from components.set_aside import put_back_button
from components.set_aside_table import namer
from core.coclustering.method import COCLUSTER
from core.coclustering.reteach import ReteachOptions
from core.coclustering.reteach_result import Reteach
from core.errors import InputError
from core.gradebook.text import quoted

_SHOWN = [Input("job", "data"), Input("mastery", "value"), Input("topics-changed", "data")]


def lists_card(opened: Opened) -> Component:
    """Complete, since the lists are the page's first answer."""
    percent = round(100 * mastery_of(opened.analysis.class_id))
    hidden, label, answer, lists = _parts(opened, percent)
    slider = dmc.Slider(
        id="mastery", value=percent, min=1, max=100, thumbLabel="Mastery mark, in percent", w=220
    )
    top = [
        html.Div(answer, id="reteach-answer", className="answer-text", role="status"),
        html.Div([html.Strong(label, id="mastery-label"), slider], className="mastery"),
    ]
    content = [
        html.Div(top, className="answer"),
        html.Div(lists, id="reteach-body", className="contents"),
        fold("Every student's points", html.Div(id="reteach-table"), id="reteach-fold"),
    ]
    return html.Section(content, id="reteach", className="card", hidden=hidden, **named("Reteach lists"))


def register(app: Dash) -> None:
    app.callback(
        Output("reteach", "hidden"),
        *(Output(part, "children") for part in ("mastery-label", "reteach-answer", "reteach-body")),
        *_SHOWN,
        prevent_initial_call=True,
    )(_draw)
    app.callback(
        Output("reteach-table", "children"),
        *_SHOWN,
        Input("reteach-fold", "n_clicks"),
        prevent_initial_call=True,
    )(_draw_table)
    app.server.get("/analyses/<analysis_id>/reteach.<any(csv,xlsx):kind>")(_download_lists)


def _draw(job: dict[str, Any], percent: float, _changed: Any) -> list[Any]:
    opened = workspace().analyses.open(job["id"])
    if ctx.triggered_id == "mastery":
        workspace().classes.edit(opened.analysis.class_id, MASTERY_EDIT, "", _share(percent))
    return _parts(opened, percent)


def _draw_table(job: dict[str, Any], percent: float, _changed: Any, clicks: int | None) -> Any:
    """Not before its fold has been opened."""
    if not clicks:
        return no_update
    opened = workspace().analyses.open(job["id"])
    with suppress(InputError):  # the answer says why there are no lists
        if result := open_lists(opened, _share(percent)):
            return students_by_topics(as_shown(opened.book, opened.revision), result)
    return None


def _parts(opened: Opened, percent: float) -> list[Any]:
    """Whether the card is hidden, the slider's label, the answer, and the lists."""
    try:
        result = open_lists(opened, _share(percent))
    except InputError as error:
        return [False, "Mastery mark", html.P(str(error)), None]
    if result is None:
        return [True, None, None, None]
    book = as_shown(opened.book, opened.revision)
    within = filter_label(options_in_sight(opened.recipe)["where"])
    onward = html.A("Put items into topics" if result.origin == "items" else "Edit topics", href="#topics")
    words = f"Only {within}. " * bool(within) + f"{result.explanation} {ORIGINS[result.origin]} "
    links = (
        link_button(
            kind.upper(),
            address(f"/analyses/{opened.analysis.id}/reteach.{kind}", mastery=percent),
            download="",
            **named(f"Download the reteach lists as {kind.upper()}"),
        )
        for kind in WRITERS
    )
    tools = html.Div([button("Print", **{"data-print": ""}), *links], id="reteach-downloads", className="row")
    lists = [
        *_cautions(opened, result),
        html.Div([html.H2("Reteach lists"), tools], className="card-head"),
        html.Div(topic_lists(book, result), id="reteach-lists"),
        html.Div([html.H2("Who needs what"), by_combination(book, result)], className="combinations"),
    ]
    answer = [html.H2(result.headline), html.P([words, onward])]
    return [
        False,
        f"Mastery mark: {result.mark}",
        static(answer),
        static(lists),
    ]


def _cautions(opened: Opened, result: Reteach) -> list[Component]:
    notes = caution_notices(result.cautions, ())
    if keys := [entry.key for entry in result.set_aside if entry.reversible]:
        name_of, put_back = namer(opened.book), sorted({*keys, *opened.recipe.options["put_back"]})
        text = (
            "Left out, since all or nearly all have zero, as with work that is not yet due: "
            f"{quoted([name_of(key, True) for key in keys])}."
        )
        notes.append(notice(text, put_back_button("Count the zeros", put_back)))
    return notes


def _download_lists(analysis_id: str, kind: str) -> Response:
    opened = workspace().analyses.open(analysis_id)
    if opened.recipe.method != COCLUSTER.name:
        raise NotFoundError
    result = open_lists(opened, _share(request.args.get("mastery")))
    if result is None:
        raise InputError("This class has no topics yet. Give it some on the Blocks page.")
    return attachment(opened.analysis.class_id, f"reteach.{kind}", WRITERS[kind](sheets(opened.book, result)))


def _share(percent: Any) -> float:
    return ReteachOptions.parse({"mastery": f"{percent}%"}).mastery
