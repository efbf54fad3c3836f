"""The reteach lists' callback and their download. Neither waits for the blocks."""

from typing import Any

from dash import Dash, Input, Output, ctx, html, no_update
from dash.development.base_component import Component
from flask import Response, request

from cohortlens.pages.blocks.views import MASTERY_EDIT, open_lists
from cohortlens.pages.downloads import attachment
from cohortlens.pages.visit import address, as_shown, workspace
from cohortlens.report.reteach import sheets
from cohortlens.report.spreadsheets import WRITERS
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.answer import caution_notices
from components.blocks.reteach import by_combination, students_by_topics, topic_lists
from components.blocks.wording import ORIGINS
from components.controls import link_button, named, notice
from components.names import filter_label, with_names_apart
from components.set_aside import namer, put_back_button
from core.coclustering.method import COCLUSTER
from core.coclustering.reteach import ReteachOptions
from core.coclustering.reteach_result import Reteach
from core.errors import InputError
from core.gradebook.text import quoted

_PARTS = ("answer", "cautions", "downloads", "lists", "combinations", "table")


def register(app: Dash) -> None:
    app.callback(
        Output("reteach", "hidden"),
        Output("mastery-label", "children"),
        *(Output(f"reteach-{part}", "children") for part in _PARTS),
        Input("job", "data"),
        Input("mastery", "value"),
        Input("topics-changed", "data"),
    )(_draw)
    app.server.get("/analyses/<analysis_id>/reteach.<any(csv,xlsx):kind>")(_download_lists)


def _draw(job: dict[str, Any], percent: float, _changed: Any) -> list[Any]:
    opened, mastery = workspace().analyses.open(job["id"]), _share(percent)
    if ctx.triggered_id == "mastery":
        workspace().classes.edit(opened.analysis.class_id, MASTERY_EDIT, "", mastery)
    try:
        result = open_lists(opened, mastery)
    except InputError as error:
        return [False, "Mastery mark", html.P(str(error)), *[None] * (len(_PARTS) - 1)]
    if result is None:
        return [True, *[no_update] * (len(_PARTS) + 1)]
    book = with_names_apart(as_shown(opened.book, opened.revision))
    within = filter_label(opened.recipe.options["where"])
    links = [
        link_button(
            kind.upper(),
            address(f"/analyses/{job['id']}/reteach.{kind}", mastery=percent),
            download="",
            **named(f"Download the reteach lists as {kind.upper()}"),
        )
        for kind in WRITERS
    ]
    onward = html.A("Put items into topics" if result.origin == "items" else "Edit topics", href="#topics")
    words = f"Only {within}. " * bool(within) + f"{result.explanation} {ORIGINS[result.origin]} "
    return [
        False,
        f"Mastery mark: {result.mark}",
        [html.H2(result.headline), html.P([words, onward])],
        _cautions(opened, result),
        links,
        topic_lists(book, result),
        by_combination(book, result),
        students_by_topics(book, result),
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
