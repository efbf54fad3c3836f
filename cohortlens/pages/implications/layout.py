"""The page's frame. Opening it starts the analysis, and callbacks fill the frame in."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.analysis import analysis_page
from cohortlens.pages.implications import comparing
from cohortlens.pages.implications.views import read_settings
from cohortlens.pages.visit import Visit
from cohortlens.service.analyses import Opened
from components.chart import chart_card
from components.controls import action, button, card, named
from components.implications.graph import ImplicationGraph
from components.implications.scene import STROKES
from components.implications.table import rule_grid
from components.implications.trees import PICK
from components.implications.view import DRAWINGS
from core.implication.method import SIA
from core.implication.result import TREES
from core.implication.rules import THRESHOLDS

_SHOWN = {"all": "All rules", "corrected": "Surer than chance", "beyond": "Beyond ability"}
_TYPING_MS = 200


def layout(visit: Visit) -> list[Any]:
    page = analysis_page(
        visit, "implications", [SIA], lambda opened: _results(opened, visit.query), controls=_pass_mark
    )
    stores = (PICK, "implications-settings", "implications-off", "implications-pass-shown")
    return [*page, *(dcc.Store(id=name) for name in stores)]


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
    focus = dmc.Select(
        id="implications-focus",
        placeholder="Follow an item",
        data=[],
        clearable=True,
        searchable=True,
        size="xs",
        limit=100,
        clearButtonProps=named("Stop following this item"),
        **named("Item whose ancestors and descendants are shown"),
    )
    graph = card(
        "Implicative graph",
        html.Div(id="implications-graph-sentence", className="sentence"),
        _graph_settings(opened, query),
        ImplicationGraph(id="implications-graph", scene=None),
        html.Div(id="implications-cone", className="row cone", role="status"),
        tools=[focus],
    )
    rules = card(
        "Rules",
        html.P(id="implications-rules-sentence", className="sentence"),
        rule_grid("implications-rules"),
        id="implications-rules-card",
    )
    return [
        html.Div(id="implications-notes", className="contents"),
        graph,
        rules,
        html.Div([_tree_card(name) for name in TREES], className="implication-trees"),
        *comparing.frame(),
        html.Div(id="implications-set-aside", className="contents"),
        html.Div(id="implications-behind", className="contents"),
    ]


def _graph_settings(opened: Opened, query: Mapping[str, str]) -> Component:
    thresholds, sieve = read_settings(opened, query)
    levels = [
        html.Div(
            [
                dmc.Checkbox(
                    id={"threshold-on": at},
                    checked=bool(threshold),
                    color=STROKES[at][0],
                    **named(f"Use threshold {at + 1}"),
                ),
                _number(
                    {"threshold": at},
                    threshold or THRESHOLDS[at],
                    min=0.5,
                    max=0.999,
                    step=0.01,
                    **named(f"Threshold {at + 1}"),
                ),
            ],
            className="threshold",
        )
        for at, threshold in enumerate(thresholds)
    ]
    confidence = _number(
        "implications-confidence",
        round(100 * sieve.confidence),
        min=0,
        max=100,
        step=5,
        suffix="%",
        label="Least confidence",
    )
    controls = [
        html.Fieldset([html.Legend("Thresholds"), html.Div(levels, className="row")]),
        confidence,
        _choice("implications-only", "Rules", _SHOWN, sieve.only),
        _choice("implications-draw", "Arrows", DRAWINGS, query.get("draw")),
        dmc.Switch(
            id="implications-both-ways",
            label="Also from easier to harder",
            checked=sieve.both_ways,
            size="xs",
            w=120,
        ),
    ]
    return html.Div(controls, className="fields graph-settings")


def _choice(identity: str, label: str, words: Mapping[str, str], value: str | None) -> Component:
    data = [{"value": each, "label": text} for each, text in words.items()]
    chosen = value if value in words else data[0]["value"]
    return dmc.Select(
        id=identity, label=label, data=data, value=chosen, allowDeselect=False, size="xs", w=138
    )


def _number(identity: Any, value: float, **properties: Any) -> Component:
    return dmc.NumberInput(id=identity, value=value, size="xs", debounce=_TYPING_MS, **properties)


def _tree_card(name: str) -> Component:
    cut = dmc.Slider(
        id=f"implications-{name}-cut",
        value=0,
        min=0,
        max=1,
        step=1,
        updatemode="drag",
        flex=1,
        thumbLabel=f"Level at which the {name} tree is cut",
    )
    tools = html.Div(id=f"implications-{name}-tools", className="row")
    return chart_card(
        f"implications-{name}",
        f"{name.title()} tree",
        html.Div([html.Span("Cut", className="fine"), cut], className="row"),
        tools,
    )
