"""The page's frame. Opening it starts the analysis, and callbacks fill the frame in."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from cohortlens.pages.analysis import analysis_page
from cohortlens.pages.clusters import trees
from cohortlens.pages.clusters.beside import beside_panel
from cohortlens.pages.visit import Visit, as_shown
from cohortlens.report.clusters import roster_columns
from cohortlens.service.analyses import Opened
from components.chart import chart_card
from components.controls import card, hidden_from_readers, named, relay, search_box
from components.grid import grid_later, student_grid
from core.registry import CLUSTERINGS


def layout(visit: Visit) -> list[Any]:
    stores = (dcc.Store(id=name) for name in ("cluster", "student", "step", "rename", "renamed"))
    relays = map(relay, ("drawn", "drawn-choice"))
    factors = {name: visit.query[name] for name in visit.query.keys() & {"factors"}}
    return [*analysis_page(visit, "clusters", CLUSTERINGS, _results, factors), *stores, *relays]


def _results(opened: Opened) -> list[Any]:
    axes = [
        dmc.Select(
            id=f"axis-{way}",
            placeholder=f"{way.title()}: best view",
            leftSection=html.Span(arrow, **hidden_from_readers()),
            leftSectionPointerEvents="none",
            clearable=True,
            searchable=True,
            limit=200,
            size="xs",
            data=[],
            value=None,
            clearButtonProps=named("Back to the best view"),
            **named(f"Item on the axis that runs {way}"),
        )
        for way, arrow in (("across", "→"), ("up", "↑"))
    ]
    steps = html.Div(id="stepper", className="row")
    roster = student_grid("roster", roster_columns(as_shown(opened.book, opened.revision)))
    return [
        html.Div(id="cautions", className="contents"),
        html.Div(
            [
                chart_card(
                    "voronoi",
                    "Map of the class",
                    html.Div([html.Div(axes, className="row axes"), steps], className="row spread"),
                ),
                html.Section(
                    html.Div(id="cluster-cards", tabIndex=0), className="clusters", **named("The clusters")
                ),
            ],
            className="map-and-clusters",
        ),
        *trees.frames(),
        html.Div(id="method-cards", className="contents"),
        chart_card("profiles", "Profiles"),
        html.Div(id="set-aside", className="contents"),
        html.Div(
            [
                chart_card("look-alikes", "Against classes without groups"),
                chart_card("elbow", "Elbow curve"),
                chart_card("criteria", "BIC and AIC"),
                chart_card("silhouette", "Silhouette"),
            ],
            className="curves",
        ),
        *beside_panel(),
        card(
            "Roster",
            html.P(id="roster-sentence", className="sentence"),
            grid_later(roster),
            tools=[search_box("roster-search")],
        ),
        html.Div(id="student-card", className="contents"),
    ]
