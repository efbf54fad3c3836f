"""Exploratory factor analysis on the Factors page."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from dash import Dash, State, html, set_props

from cohortlens.pages.analysis import Data, asked_k
from cohortlens.pages.factors.view import Drawing, View
from cohortlens.pages.visit import address, class_path, on_action, workspace
from cohortlens.report.factors import loadings, sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.classes import LONGEST_NAME
from components.chart import chart_card
from components.controls import link_button, named
from components.factors import exploratory
from components.factors.curves import r_squared_chart, scree_chart
from components.factors.exploratory import RENAME_STORE, Shown
from components.factors.review import look_again_card
from core.factors.exploratory.result import Factoring

NAME_EDITS = "factor-name"


def shown_solution(opened: Opened, k: int | None) -> Shown:
    """The solution for this k, or else the suggested one, under the names that the teacher gave."""
    result = cast(Factoring, opened.result)
    solution = result.solution(k)
    shown = Shown(result, solution, solution.names)
    renames = workspace().classes.edits(opened.analysis.class_id, NAME_EDITS)
    return replace(
        shown, names=[renames.get(shown.key(factor), name) for factor, name in enumerate(shown.names)]
    )


def factor_names(opened: Opened, k: int | None) -> list[str]:
    """What the factors of a solution are called."""
    return list(shown_solution(opened, k).names)


def _draw(opened: Opened, k: int | None) -> Drawing:
    shown, class_id, analysis_id = shown_solution(opened, k), opened.analysis.class_id, opened.analysis.id
    result, k = shown.result, shown.solution.k

    def download(label: str, name: str, **query: Any) -> Any:
        link = address(f"/analyses/{analysis_id}/factors.csv", k=k, **query)
        return link_button(label, link, download="", **named(name))

    cards: list[Any] = [
        exploratory.factors_card(
            shown,
            download("Download students' scores", "Download students' scores"),
            link_button("Cluster students by these", class_path(class_id, "clusters", factors=k)),
        )
    ]
    if result.review:
        every_item = link_button("Item analysis", class_path(class_id, "factors", method="items"))
        cards.append(look_again_card(result.review, every_item))
    confirm = link_button(
        "Test as a model", class_path(class_id, "factors", method="cfa", start=analysis_id, k=k)
    )
    as_csv = download("CSV", "Download the loadings as CSV", table="loadings")
    content = [html.Div(cards, className="side-by-side")]
    details = [exploratory.loadings_card(shown, as_csv), exploratory.scales_card(shown, confirm)]
    return Drawing(exploratory.answer(shown), content, result.cautions_for(shown.solution), k, details)


def _curves(result: Factoring, k: int) -> Any:
    cards = [
        chart_card("factors-scree", "Scree plot", chart=scree_chart(result, k)),
        chart_card("factors-r-squared", "R-squared", chart=r_squared_chart(result, k)),
    ]
    return html.Div(cards, className="curves")


def _register(app: Dash) -> None:
    @on_action(app, RENAME_STORE, State("place", "data"))
    def rename(change: Data, place: Data) -> None:
        name = change["value"].strip()[:LONGEST_NAME]
        workspace().classes.edit(place["class"], NAME_EDITS, change["factor"], name or None)
        set_props("factors-renamed", {"data": time.time()})


def _sheets(opened: Opened, query: Mapping[str, str]) -> Sheets:
    shown = shown_solution(opened, asked_k(query))
    return {"Loadings": loadings(shown)} if query.get("table") == "loadings" else sheets(opened.book, shown)


VIEW = View(draw=_draw, sheets=_sheets, curves=_curves, register=_register)
