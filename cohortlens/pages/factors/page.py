"""What the page does for every method."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from cohortlens.pages.ahead import ahead_output, nearest_first, sent_ahead
from cohortlens.pages.analysis import Data, analysis_page, download_links, show_address
from cohortlens.pages.factors import cfa, epca, factors, items, lcfa
from cohortlens.pages.header import header
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.visit import Visit, as_shown, workspace
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.answer import caution_notices
from components.controls import static
from components.factors.exploratory import RENAME_STORE
from components.set_aside import set_aside_card
from core.gradebook.model import Gradebook
from core.registry import METHODS

_VIEWS = {"factors": factors.VIEW, "items": items.VIEW, "cfa": cfa.VIEW, "lcfa": lcfa.VIEW, "epca": epca.VIEW}
_FOR_EACH_K = [
    Output(f"factors-{part}", "children") for part in ("answer", "content", "details", "downloads")
]


def layout(visit: Visit) -> list[Any]:
    view = None if "analysis" in visit.query else _VIEWS.get(visit.query.get("method", ""))
    if view and isinstance(visit.contents.outcome, Gradebook) and (invitation := view.invitation(visit)):
        return [header(visit, "factors", visit.where()), invitation]
    methods = [METHODS[name] for name in _VIEWS]
    page = analysis_page(visit, "factors", methods, _results, view.given(visit) if view else None, _controls)
    return [*page, *(dcc.Store(id=name) for name in ("factors-drawn", "factors-renamed", RENAME_STORE))]


def register(app: Dash) -> None:
    app.callback(
        *(Output(f"factors-{part}", "hidden") for part in ("results", "answer", "downloads")),
        Output("factors-drawn", "data"),
        *(Output(f"factors-{part}", "children") for part in ("curves", "set-aside")),
        *_FOR_EACH_K,
        *JOB_INPUTS,
        Input("k", "data"),
        Input("factors-renamed", "data"),
        State("place", "data"),
        State("factors-drawn", "data"),
    )(_draw)
    app.callback(ahead_output("k"), Input("factors-drawn", "data"), prevent_initial_call=True)(_send_ahead)
    for view in _VIEWS.values():
        view.register(app)


def sheets(opened: Opened, query: Mapping[str, str]) -> Sheets:
    if opened.recipe.method not in _VIEWS:
        raise NotFoundError
    return _VIEWS[opened.recipe.method].sheets(opened, query)


def _controls(opened: Opened) -> Any:
    return _VIEWS[opened.recipe.method].controls(opened)


def _results(_opened: Opened) -> list[Any]:
    parts = "content", "curves", "details", "set-aside"
    return [html.Div(id=f"factors-{part}", className="contents") for part in parts]


def _draw(
    job: Data, edition: Any, k: Data | None, renamed: Any, place: Data, before: Data | None
) -> list[Any]:
    opened = workspace().analyses.open(job["id"])
    if opened.result is None:
        show_address(place, job)
        return [True] * 3 + [None] + [no_update] * (2 + len(_FOR_EACH_K))
    shown, for_k = _for_one_k(opened, (k or {}).get("k"))
    show_address(place, job, **(shown if k else {}))
    drawn = {"job": job, "edition": edition, "renamed": renamed}
    once = [no_update] * 3 if drawn == before else [drawn, *_for_every_k(opened, shown.get("k"))]
    return [*[False] * 3, *once, *for_k]


def _for_one_k(opened: Opened, k: int | None) -> tuple[Data, list[Any]]:
    """What the address says of the k that is shown, and the values of `_FOR_EACH_K`."""
    result: Any = opened.result
    drawing = _VIEWS[opened.recipe.method].draw(opened, k)
    shown = {} if drawing.k is None else {"k": drawing.k}
    links = download_links("factors", opened.analysis.id, **shown)
    notices = html.Div(caution_notices(drawing.cautions, result.set_aside), className="contents")
    return shown, list(map(static, (drawing.answer, [notices, *drawing.content], drawing.details, links)))


def _for_every_k(opened: Opened, k: int | None) -> list[Any]:
    result: Any = opened.result
    book = as_shown(opened.book, opened.revision)
    set_aside = set_aside_card(book, result.set_aside, opened.recipe.options["put_back"])
    return [static(_VIEWS[opened.recipe.method].curves(result, k)), static(set_aside)]


def _send_ahead(drawn: Data | None) -> Data | None:
    opened = workspace().analyses.open(drawn["job"]["id"]) if drawn else None
    result: Any = opened and opened.result
    if not (drawn and opened and hasattr(result, "solutions")):
        return None
    details = [{"k": k} for k in nearest_first([each.k for each in result.solutions], result.k)]
    return sent_ahead(drawn["job"], _FOR_EACH_K, details, lambda detail: _for_one_k(opened, detail["k"])[1])
