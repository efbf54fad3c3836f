"""Item analysis on the Factors page."""

from collections.abc import Mapping
from typing import cast

from dash import html

from cohortlens.pages.factors.view import Drawing, View
from cohortlens.pages.visit import class_path
from cohortlens.report.items import sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from components.answer import answer_text
from components.chart import chart_card
from components.controls import link_button
from components.factors.review import gaps_card, item_chart, items_card, look_again_card, scales_card
from core.factors.items.result import ItemAnalysis


def _draw(opened: Opened, _k: int | None) -> Drawing:
    result = cast(ItemAnalysis, opened.result)
    review = result.review
    factors = link_button(
        "What do they measure?", class_path(opened.analysis.class_id, "factors", method="factors")
    )
    chart = chart_card("items-map", "Difficulty and discrimination", chart=item_chart(review))
    content = [
        html.Div([look_again_card(review), chart], className="side-by-side"),
        scales_card(review),
        gaps_card(review),
        items_card(review),
    ]
    return Drawing([answer_text(result.headline, result.explanation), factors], content, result.cautions)


def _sheets(opened: Opened, _query: Mapping[str, str]) -> Sheets:
    return sheets(opened.book, cast(ItemAnalysis, opened.result))


VIEW = View(draw=_draw, sheets=_sheets)
