"""What the page does for every method."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from cohortlens.pages.analysis import Data, analysis_page, download_links, show_address
from cohortlens.pages.factors import cfa, epca, factors, items, lcfa
from cohortlens.pages.header import header
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import Visit, workspace
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from core.gradebook.model import Gradebook
from core.registry import METHODS

_VIEWS = {"factors": factors.VIEW, "items": items.VIEW, "cfa": cfa.VIEW, "lcfa": lcfa.VIEW, "epca": epca.VIEW}


def layout(visit: Visit) -> list[Any]:
    view = None if "analysis" in visit.query else _VIEWS.get(visit.query.get("method", ""))
    if view and isinstance(visit.contents.outcome, Gradebook) and (invitation := view.invitation(visit)):
        return [header(visit, "factors", visit.where()), invitation]
    methods = [METHODS[name] for name in _VIEWS]
    page = analysis_page(visit, "factors", methods, _results, view.given(visit) if view else None, _controls)
    return [*page, dcc.Store(id="factors-redraw")]


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"factors-{part}", "hidden") for part in ("results", "answer", "downloads")),
        *(Output(f"factors-{part}", "children") for part in ("answer", "content", "downloads")),
        *JOB_INPUTS,
        Input("k", "data"),
        Input("factors-redraw", "data"),
        State("place", "data"),
    )(_draw)
    for view in _VIEWS.values():
        view.register(app)


def sheets(opened: Opened, query: Mapping[str, str]) -> Sheets:
    if opened.recipe.method not in _VIEWS:
        raise NotFoundError
    return _VIEWS[opened.recipe.method].sheets(opened, query)


def _controls(opened: Opened) -> Any:
    return _VIEWS[opened.recipe.method].controls(opened)


def _results(opened: Opened) -> list[Any]:
    content = html.Div(id="factors-content", className="contents")
    return [content, *_VIEWS[opened.recipe.method].frame(opened)]


def _draw(job: Data, _edition: Any, k: Data | None, _redraw: Any, place: Data) -> list[Any]:
    opened = workspace().analyses.open(job["id"])
    if opened.result is None:
        show_address(place, job)
        return [True] * 3 + [no_update] * 3
    drawing = _VIEWS[opened.recipe.method].draw(opened, (k or {}).get("k"))
    shown = {} if drawing.k is None else {"k": drawing.k}
    show_address(place, job, **(shown if k else {}))
    return [*[False] * 3, drawing.answer, drawing.content, download_links("factors", job["id"], **shown)]
