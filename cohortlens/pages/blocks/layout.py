"""The page's frame: the reteach lists, the topics, and then the blocks. Callbacks fill it in."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.analysis import analysis_page, asked_k
from cohortlens.pages.blocks.views import mastery_of
from cohortlens.pages.visit import Visit
from cohortlens.service.analyses import Opened
from components.chart import chart_card
from components.controls import action, button, card, fold, named, notice
from core.coclustering.method import COCLUSTER
from core.coclustering.topic_table import LARGEST_TOPIC_FILE
from core.coclustering.topics import LONGEST_TOPIC


def layout(visit: Visit) -> list[Any]:
    lead: list[Any] = []

    def results(opened: Opened) -> list[Any]:
        if any(item.kind not in ("counts", "categories") for item in opened.book.items):
            lead.extend([_lists(visit), _topics()])
        else:
            lead.append(notice("Reteach lists need marks. This file has none, so only its blocks are shown."))
        return _blocks(visit)

    head, message, *rest = analysis_page(visit, "blocks", [COCLUSTER], results)
    return [head, message, *lead, *rest]


def _lists(visit: Visit) -> Component:
    slider = dmc.Slider(
        id="mastery",
        value=round(100 * mastery_of(visit.group.id)),
        min=1,
        max=100,
        thumbLabel="Mastery mark, in percent",
        w=220,
    )
    mark = html.Div([html.Strong(id="mastery-label"), slider], className="mastery")
    tools = [
        button("Print", **{"data-print": ""}),
        html.Div(id="reteach-downloads", className="contents"),
    ]
    return html.Section(
        [
            html.Div(
                [html.Div(id="reteach-answer", className="answer-text", role="status"), mark],
                className="answer",
            ),
            html.Div(id="reteach-cautions", className="contents"),
            html.Div([html.H2("Reteach lists"), html.Div(tools, className="row")], className="card-head"),
            html.Div(id="reteach-lists"),
            html.Div(
                [html.H2("Who needs what"), html.Div(id="reteach-combinations")], className="combinations"
            ),
            fold("Every student's points", html.Div(id="reteach-table")),
        ],
        id="reteach",
        className="card",
        hidden=True,
        **named("Reteach lists"),
    )


def _topics() -> Component:
    # The callback refuses a file that is merely too large, since the component would do so in silence.
    upload = dcc.Upload(button("Upload a table"), id="topic-file", max_size=10 * LARGEST_TOPIC_FILE)
    tools = [
        button("Undo", "subtle", id="topic-undo", hidden=True, **action("topic-wish", do="undo")),
        button("Add a topic", **action("topic-wish", do="change", topic="")),
        upload,
    ]
    editor = [
        dmc.TextInput(
            id="topic-name", label="Name of the topic", maw=360, inputProps={"maxLength": LONGEST_TOPIC}
        ),
        dmc.CheckboxGroup(html.Div(id="topic-boxes"), id="topic-items", label="Its items", value=[]),
        html.Div(id="topic-error"),
        html.Div(
            [
                button("Save", "filled", **action("topic-wish", do="save")),
                button("Cancel", **action("topic-wish", do="cancel")),
            ],
            className="row",
        ),
    ]
    offers = [html.Ul(id=name, className="lines") for name in ("topic-suggestion", "topic-offers")]
    return card(
        html.Span(id="topics-title", children="Topics"),
        html.P(id="topics-sentence", className="sentence"),
        html.Div(id="topic-message"),
        html.Div(editor, id="topic-editor", hidden=True),
        html.Ul(id="topic-lines", className="lines"),
        fold("Ready-made topics", html.Div(offers), id="topic-ways"),
        *(dcc.Store(id=name) for name in ("topic-wish", "topic-edited", "topics-changed")),
        tools=tools,
        id="topics",
    )


def _blocks(visit: Visit) -> list[Any]:
    choices = [
        dmc.Select(id=f"block-{name}", data=[], allowDeselect=False, size="xs", **named(label))
        for name, label in (("group", "Group of students"), ("set", "Set of items"))
    ]
    side = [
        card("One block", html.Div(choices, className="row"), html.Div(id="block-details"), id="block-card"),
        card("What sets each group apart", html.Ul(id="blocks-groups", className="lines", tabIndex=0)),
    ]
    return [
        html.Div(id="blocks-cautions", className="contents"),
        html.Div(
            [chart_card("blocks-heatmap", "Students by items"), html.Div(side, className="page")],
            className="map-and-clusters",
        ),
        html.Div(
            [
                chart_card("blocks-summary", "Block averages"),
                chart_card("blocks-criterion", "How many blocks?"),
            ],
            className="curves",
        ),
        html.Div(id="blocks-set-aside", className="contents"),
        dcc.Store(id="block"),
        dcc.Store(id="blocks-first-sets", data=asked_k(visit.query, "sets")),
    ]
