"""From the ids and settings that the browser holds to what is to be drawn."""

from collections.abc import Mapping
from typing import Any, get_args

from cohortlens.pages.visit import as_shown, workspace
from cohortlens.report.implications import sheets, student_sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.implications.behind import Picked
from components.implications.view import DRAWINGS, View, usual_thresholds
from core.implication.method import ImplicationOptions
from core.implication.result import Implications
from core.implication.rules import THRESHOLDS, Only, Sieve
from core.implication.students import Students

SETTINGS = ("thresholds", "confidence", "only", "draw", "both-ways")  # of the graph, in an address


def view_of(
    opened: Opened, settings: Mapping[str, Any], focus: str | None = None, for_page: bool = True
) -> View | None:
    """None while the analysis has no result. `settings` are as in an address; a faulty one is passed over."""
    result = opened.result
    if not isinstance(result, Implications):
        return None

    def students() -> Students:
        options = ImplicationOptions.parse(result.recipe.options)
        key = ("implication-students", opened.analysis.id, opened.analysis.edition)
        return workspace().memory.get(key, lambda: Students(opened.book, options))

    thresholds, sieve = read_settings(opened, settings)
    return View(
        as_shown(opened.book, opened.revision) if for_page else opened.book,
        result,
        students,
        sieve,
        thresholds,
        settings["draw"] if settings.get("draw") in DRAWINGS else "clearest",
        next((at for at, variable in enumerate(result.variables) if variable.name == focus), None),
    )


def read_settings(opened: Opened, settings: Mapping[str, Any]) -> tuple[tuple[float | None, ...], Sieve]:
    """The thresholds and the sieve, by default the recipe's."""
    options = opened.recipe.options
    thresholds = tuple(_number(text, 0.5, 0.9999) for text in settings.get("thresholds", "").split("_"))
    if len(thresholds) != len(THRESHOLDS) or not any(thresholds):
        thresholds = usual_thresholds(options["threshold"])
    percent, only = _number(settings.get("confidence", ""), 0, 100), settings.get("only")
    return thresholds, Sieve(
        min(filter(None, thresholds)),
        options["confidence"] if percent is None else percent / 100,
        only if only in get_args(Only) else "all",  # type: ignore[arg-type]
        "both-ways" in settings,
    )


def tables(opened: Opened, query: Mapping[str, str]) -> Sheets:
    """What the page downloads: everything, one sheet, or the students behind a path or class."""
    if (view := view_of(opened, query, for_page=False)) is None:
        raise NotFoundError
    picked = Picked.parse(view, query)
    return student_sheets(view, picked) if picked else sheets(view, query.get("sheet"))


def _number(text: str, low: float, high: float) -> float | None:
    try:
        return value if low <= (value := float(text)) <= high else None
    except ValueError:
        return None
