"""The view of a method that gives loadings and scores for each k."""

from collections.abc import Callable, Mapping
from typing import Any

from dash.development.base_component import Component

from cohortlens.pages.analysis import asked_k
from cohortlens.pages.factors.view import Drawing, View
from cohortlens.report.presenting import Presentation
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from components.answer import answer_text, k_picker
from components.chart import Chart, chart_card
from core.factors.scored import ScoredResult


def scored_view(
    noun: str,
    loadings: Callable[[Any, int], Component],
    curve: Callable[[Any, int], Chart],
    present: Callable[..., Presentation],
) -> View:
    """`loadings` and `curve` take the result and the k that is shown."""

    def draw(opened: Opened, asked: int | None) -> Drawing:
        result = opened.result
        assert isinstance(result, ScoredResult)
        k, explanation = result.solution(asked).k, result.explanation
        if k != result.k:
            explanation += f" You are looking at k = {k}; the suggestion is {result.k}."
        picker = k_picker([each.k for each in result.solutions], k, result.k, f"{noun}s shown")
        answer = [answer_text(result.finding, explanation), picker]
        return Drawing(answer, [], result.cautions, k, [loadings(result, k)])

    def curves(result: ScoredResult[Any], k: int) -> Component:
        return chart_card(
            f"{result.recipe.method}-curve", f"How many {noun.lower()}s?", chart=curve(result, k)
        )

    def sheets(opened: Opened, query: Mapping[str, str]) -> Sheets:
        return present(opened.book, opened.result, asked_k(query)).sheets()

    return View(draw=draw, sheets=sheets, curves=curves)
