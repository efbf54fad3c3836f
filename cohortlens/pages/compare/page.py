"""Which of the page's two views an address asks for."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, html

from cohortlens.pages.analysis import unreadable
from cohortlens.pages.compare import guided, labels, pair, recipes
from cohortlens.pages.visit import Visit, class_path
from cohortlens.report import guided as guided_report
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.controls import named, static
from core.classroom.guided.result import Guided
from core.errors import InputError


def layout(visit: Visit) -> list[Any]:
    if isinstance(visit.contents.outcome, InputError):
        return unreadable(visit, "compare")
    is_guided = visit.query.get("method") == "guided" or "analysis" in visit.query
    head, *rest = (guided if is_guided else pair).layout(visit)
    views = [
        html.A(words, href=class_path(visit.group.id, "compare", **query), **here)
        for words, query, here in (
            ("Two groupings", {}, _current(not is_guided)),
            ("Guided clustering", {"method": "guided"}, _current(is_guided)),
        )
    ]
    return [
        head,
        static(html.Div(views, className="compare-views", role="navigation", **named("Views"))),
        *rest,
    ]


def register(app: Dash) -> None:
    for part in (pair, guided, labels, recipes):
        part.register(app)


def tables(opened: Opened, query: Mapping[str, str]) -> Sheets:
    """What the page downloads."""
    if "first" in query:
        return pair.tables(opened.analysis.class_id, query)
    if not isinstance(opened.result, Guided):
        raise NotFoundError
    return guided_report.sheets(opened.book, opened.result)


def _current(is_current: bool) -> dict[str, Any]:
    return {"aria-current": "true"} if is_current else {}
