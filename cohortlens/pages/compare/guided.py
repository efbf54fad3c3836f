"""The view of guided clustering."""

from typing import Any

from dash import Dash, Output, State, ctx, html, no_update

from cohortlens.pages.analysis import Data, analysis_page, download_links, show_address
from cohortlens.pages.compare.labels import (
    BY_HAND,
    are_too_few,
    labels_option,
    roster_card,
    source_picker,
    usual_source,
)
from cohortlens.pages.header import header
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import Visit, as_shown, workspace
from cohortlens.service.analyses import Opened
from components.answer import answer_text, caution_notices
from components.chart import chart_card, chart_output
from components.compare import guided
from components.controls import static
from components.set_aside import set_aside_card
from core.classroom.guided import GUIDED
from core.classroom.guided.pictures import pictures
from core.classroom.guided.result import Guided

_CHARTS = {
    "guide-before": "Before the stretch",
    "guide-after": "After the stretch",
    "guide-steps": "Distance from your labels",
    "guide-weights": "The items that mattered",
}


def layout(visit: Visit) -> list[Any]:
    source: str | None
    source = usual = usual_source(visit)
    labels, book = labels_option(visit, usual), as_shown(visit.contents.book, visit.revision)
    if "analysis" in visit.query:
        opened = workspace().analyses.open(visit.query["analysis"])
        if (used := opened.recipe.options.get("labels")) != labels:
            source = _source_of(used, labels if usual == BY_HAND else "")
        if opened.revision.id != visit.revision.id:  # labels are typed only for today's students
            source, book = None, as_shown(opened.book, opened.revision)
    elif are_too_few(labels):
        words = [
            html.H2("Which labels should guide the clusters?"),
            html.P(
                "Tell it what you know of some students, and it sorts the whole class by the items that "
                "tell those apart. Choose a column, or give some students one of two or more labels below."
            ),
        ]
        summary = [html.Div(html.Div(words), className="answer"), source_picker(visit, source)]
        return [
            header(visit, "compare", visit.where()),
            html.Div(summary, className="card summary guide-start"),
            roster_card(visit, source, book),
        ]
    page = analysis_page(
        visit, "compare", [GUIDED], _results, {"labels": labels}, lambda _: source_picker(visit, source)
    )
    return [*page, roster_card(visit, source, book), html.Div(id="guide-set-aside", className="contents")]


def _source_of(used: Any, by_hand: str | dict[str, str]) -> str | None:
    """Of an analysis whose labels are not today's. Labels by hand may have been typed on since."""
    if isinstance(used, str):
        return f"column/{used}"
    typed_on = isinstance(used, dict) and isinstance(by_hand, dict) and used.items() & by_hand.items()
    return BY_HAND if typed_on else None


def _results(_opened: Opened) -> list[Any]:
    charts = [chart_card(name, title) for name, title in _CHARTS.items()]
    return [html.Div(id="guide-notes", className="contents"), html.Div(charts, className="curves")]


def register(app: Dash) -> None:
    parts = ("compare-answer", "compare-downloads", "guide-notes", "guide-disagreement", "guide-set-aside")
    app.callback(
        *(Output(f"compare-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(part, "children") for part in parts),
        *map(chart_output, _CHARTS),
        *JOB_INPUTS,
        State("place", "data"),
    )(_draw)


def _draw(job: Data, _edition: Any, place: Data) -> list[Any]:
    show_address(place, job, method="guided")
    opened = workspace().analyses.open(job["id"])
    if not isinstance(result := opened.result, Guided):
        return [True] * 3 + [no_update] * (len(ctx.outputs_list) - 3)
    book, flat = as_shown(opened.book, opened.revision), pictures(opened.book, result)
    verdict = result.verdict
    more = [html.P(f"{verdict.headline} {verdict.explanation}", className="fine")] if verdict else []
    charts = (
        guided.picture_chart(book, result, flat, after=False),
        guided.picture_chart(book, result, flat, after=True) if result.stretch.any() else None,
        guided.vi_chart(result),
        guided.weights_chart(book, result),
    )
    return [
        *[False] * 3,
        static(answer_text(result.finding(), result.explanation(), *more)),
        static(download_links("compare", job["id"])),
        caution_notices(result.other_cautions, ()),
        html.Span(guided.disagreement_sentence(result), key=job["id"]),
        static(set_aside_card(book, result.set_aside, result.recipe.options["put_back"])),
        *charts,
    ]
