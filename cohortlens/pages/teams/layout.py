"""The page's frame. Opening it forms the teams, and callbacks fill the frame in."""

import heapq
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.analysis import analysis_page
from cohortlens.pages.teams.edits import KINDS, class_rules, unchanged_analysis
from cohortlens.pages.visit import Visit, as_shown
from cohortlens.service.analyses import Opened
from components.chart import chart_card
from components.controls import action, button, card, named, search_box, static
from components.teams.board import TeamBoard
from core.classroom.groupings import dividing_attributes
from core.classroom.teams import TEAMS
from core.gradebook.model import Gradebook

PICKERS = {"team-rule-first": "A student", "team-rule-second": "Another student"}
MOST_OFFERED = 400


def layout(visit: Visit) -> list[Any]:
    book = visit.contents.outcome
    rules = class_rules(visit.group.id, book) if isinstance(book, Gradebook) else {}
    if "analysis" not in visit.query and (latest := unchanged_analysis(visit, rules)):
        visit = replace(visit, query={"analysis": latest})
    stores = (
        dcc.Store(id=name) for name in ("team-move", "team-moved", "team-page", "team-rule", "team-again")
    )
    return [*analysis_page(visit, "teams", [TEAMS], _results, rules, _within), *stores]


def student_choices(opened: Opened, search: str = "", chosen: str | None = None) -> list[dict[str, str]]:
    """For a picker of students: the first by name of those that a search finds, and the one it holds."""
    names, wanted = as_shown(opened.book, opened.revision).students, search.casefold()
    found = (row for row, name in enumerate(names) if wanted in name.casefold())
    rows = heapq.nsmallest(MOST_OFFERED, found, key=lambda row: names[row].casefold())
    rows += [int(chosen)] if chosen and int(chosen) not in rows else []
    return [{"value": str(row), "label": names[row]} for row in rows]


def _within(opened: Opened) -> Component | None:
    chosen = opened.recipe.options["within"]
    headings = list(dict.fromkeys([*dividing_attributes(opened.book, numbers=False), *chosen]))
    if not headings:
        return None
    boxes = [dmc.Checkbox(value=heading, label=f"Within each “{heading}”") for heading in headings]
    return dmc.CheckboxGroup(html.Div(boxes, className="row"), id="team-within", value=chosen, mt=12)


def _results(opened: Opened) -> list[Any]:
    choices = student_choices(opened)
    pickers = [
        dmc.Select(
            id=name,
            data=choices,
            searchable=True,
            placeholder=label,
            size="xs",
            w=220,
            **named(label),
        )
        for name, label in PICKERS.items()
    ]
    adders = [button(f"Keep {kind}", **action("team-rule", do="add", kind=kind)) for kind in KINDS]
    return [
        html.Div(id="team-notes", className="contents"),
        card(
            "The teams",
            TeamBoard(id="team-board", board=None),
            html.Div(id="team-moves", className="row"),
            tools=[button("Other teams", **action("team-again")), search_box("team-search")],
        ),
        card(
            "Rules",
            html.Div([*pickers, static(adders)], className="row"),
            html.Div(id="team-rule-error"),
            html.Div(id="team-rules"),
        ),
        chart_card("team-balance", "Balance"),
        html.Div(id="team-set-aside", className="contents"),
    ]
