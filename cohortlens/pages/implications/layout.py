"""The page's frame. Opening it starts the analysis, and callbacks fill the frame in."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.analysis import analysis_page
from cohortlens.pages.implications import comparing
from cohortlens.pages.implications.views import SETTINGS, read_settings
from cohortlens.pages.visit import Visit
from cohortlens.service.analyses import Opened
from components.controls import action, button
from components.implications.behind import PICK
from components.implications.graph import settings_form
from components.implications.parts import part
from core.implication.method import SIA
from core.implication.result import TREES

_STORES = ("focus", "listing", "cut", "off", "pass-shown")


def layout(visit: Visit) -> list[Any]:
    page = analysis_page(
        visit, "implications", [SIA], lambda opened: _results(opened, visit.query), controls=_pass_mark
    )
    stores = [dcc.Store(id=name) for name in (PICK, *(f"implications-{name}" for name in _STORES))]
    settings = {name: visit.query[name] for name in SETTINGS if name in visit.query}
    return [*page, *stores, dcc.Store(id="implications-settings", data=settings)]


def _pass_mark(opened: Opened) -> Component:
    """Among the settings, so that it stays in reach when a pass mark leaves nothing to analyse."""
    chosen = opened.recipe.options["pass_mark"]
    slider = dmc.Slider(
        id="implications-pass-mark", value=chosen or 50, min=5, max=100, step=5, w=220, thumbLabel="Pass mark"
    )
    automatic = button(
        "Automatic", "subtle", id="implications-pass-auto", **action("other-options", pass_mark=None)
    )
    return html.Fieldset(
        [html.Legend(id="implications-pass-words"), html.Div([slider, automatic], className="row")],
        id="implications-pass",
        hidden=True,
    )


def _results(opened: Opened, query: Mapping[str, str]) -> list[Any]:
    form = settings_form(*read_settings(opened, query), query.get("draw"))
    return [
        html.Div(id="implications-notes", className="contents"),
        part("Graph", "implications-graph", form=form),
        part("Rules", "implications-rules"),
        html.Div([part("Tree", f"implications-{name}") for name in TREES], className="implication-trees"),
        *comparing.frame(),
        html.Div(id="implications-set-aside", className="contents"),
        html.Div(id="implications-behind", className="contents"),
    ]
