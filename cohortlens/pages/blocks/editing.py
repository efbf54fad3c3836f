"""The Topics card: showing the topics, and every way of changing them."""

import base64
import time
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data
from cohortlens.pages.blocks.views import suggestion_for
from cohortlens.pages.topics import can_undo_topics, change_topics, class_topics, undo_topics
from cohortlens.pages.visit import on_action, workspace
from cohortlens.service.analyses import Opened
from components.blocks.topics import offer, topic_lines
from components.blocks.wording import ORIGINS
from components.controls import Part, action, button, card, fold, line, notice, static
from components.names import some_of
from core.coclustering.topic_table import LARGEST_TOPIC_FILE, read_topics, summary_of
from core.coclustering.topics import (
    LONGEST_TOPIC,
    MOST_TOPICS,
    Topics,
    from_categories,
    from_names,
    one_for_each,
    stated_topics,
    topic_name,
)
from core.errors import InputError
from core.gradebook.model import shortened

_READY_MADE = {
    "categories": ("The file's categories", from_categories),
    "names": ("From the items' names", from_names),
    "items": ("Each item as its own topic", one_for_each),
}
_UPLOAD = "A table (CSV or XLSX) names each item, with its topic or a 1 under each skill that it needs."


def topics_card(opened: Opened) -> Component:
    """Complete but for the topics that the marks suggest, and with its editor out of sight."""
    title, sentence, lines, offers, unfolded, no_undo = _parts(opened)
    tools = [
        button("Undo", "subtle", id="topic-undo", hidden=no_undo, **action("topic-wish", do="undo")),
        button("Add a topic", id="topic-add", **action("topic-wish", do="change", topic="")),
        # The callback refuses a file that is merely too large, since the component would do so in silence.
        dcc.Upload(button("Upload a table"), id="topic-file", max_size=10 * LARGEST_TOPIC_FILE),
    ]
    ways = [html.Ul(id="topic-suggestion", className="lines"), html.Div(offers, id="topic-offers")]
    return card(
        html.Span(title, id="topics-title"),
        html.P(sentence, id="topics-sentence", className="sentence"),
        html.Div(id="topic-message"),
        _editor(),
        html.Div(lines, id="topic-lines"),
        fold("Ready-made topics", html.Div(ways), id="topic-ways", open=unfolded),
        *(dcc.Store(id=name) for name in ("topic-wish", "topic-edited", "topics-changed")),
        tools=tools,
        id="topics",
    )


def _editor() -> Component:
    buttons = [
        button("Save", "filled", id="topic-save", **action("topic-wish", do="save")),
        button("Cancel", id="topic-cancel", **action("topic-wish", do="cancel")),
    ]
    content = [
        dmc.TextInput(
            id="topic-name", label="Name of the topic", maw=360, inputProps={"maxLength": LONGEST_TOPIC}
        ),
        html.Fieldset([html.Legend("Its items"), Part("Ticks", id="topic-items", options=[], value=[])]),
        html.Div(id="topic-error"),
        static(html.Div(buttons, className="row")),
    ]
    return html.Div(content, id="topic-editor", hidden=True)


def register(app: Dash) -> None:
    app.callback(
        *(
            Output(part, "children")
            for part in ("topics-title", "topics-sentence", "topic-lines", "topic-offers")
        ),
        Output("topic-ways", "open"),
        Output("topic-undo", "hidden"),
        Input("topics-changed", "data"),
        State("job", "data"),
        prevent_initial_call=True,
    )(lambda _, job: _parts(workspace().analyses.open(job["id"])))
    app.callback(Output("topic-suggestion", "children"), Input("job", "data"))(_suggest)
    form = State("topic-name", "value"), State("topic-items", "value"), State("topic-edited", "data")
    on_action(app, "topic-wish", State("job", "data"), *form)(_grant)
    app.callback(
        Input("topic-file", "contents"),
        State("topic-file", "filename"),
        State("job", "data"),
        prevent_initial_call=True,
    )(_upload)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "focusTopic"),
        Input("topic-editor", "hidden"),
        Input("topic-lines", "children"),
        Input("topic-edited", "data"),
        prevent_initial_call=True,
    )


def _parts(opened: Opened) -> list[Any]:
    book, class_id = opened.book, opened.analysis.class_id
    topics = class_topics(class_id, book)
    offers = [
        offer(title, source, made)
        for source, (title, make) in _READY_MADE.items()
        if (made := make(book.items))
        and made != (topics or one_for_each(book.items))
        and len(made) <= MOST_TOPICS
    ]
    stated, origin = stated_topics(book.items)
    if not topics:
        opening = "Put items that test the same thing into a topic, and each topic gets one list."
    elif topics == stated:
        opening = f"{ORIGINS[origin]} An item may be in several."
    else:
        opening = "An item may be in several topics."
    return [
        "Topics" if topics else "Which items belong to which topic?",
        f"{opening} {_UPLOAD}",
        *(
            static(html.Ul(lines, className="lines")) if lines else None
            for lines in (topic_lines(book, topics), offers)
        ),
        not topics,
        not can_undo_topics(class_id),
    ]


def _suggest(job: Data) -> Any:
    opened, title = workspace().analyses.open(job["id"]), "Found in the marks"
    suggestion = suggestion_for(opened)
    if not suggestion.topics:
        return line("None found in the marks", suggestion.reason)
    names = {item.key: item.name for item in opened.book.items}
    listed = [
        f"{topic}: {some_of([names[key] for key in keys])}" for topic, keys in suggestion.topics.items()
    ]
    return offer(title, "marks", suggestion.topics, "\n".join([suggestion.reason, *listed]))


def _grant(wish: Data, job: Data, name: str | None, keys: list[str], edited: str | None) -> None:
    opened = workspace().analyses.open(job["id"])
    match wish["do"]:
        case "change":
            _open_editor(opened, wish["topic"])
        case "cancel":
            set_props("topic-editor", {"hidden": True})
        case "save":
            try:
                _save(opened, edited or "", topic_name(name or ""), set(keys))
            except InputError as error:
                set_props("topic-error", {"children": notice(str(error), tone="error")})
        case "remove":
            _change(opened, lambda topics: {each: topics[each] for each in topics if each != wish["topic"]})
        case "use" if wish["source"] == "marks":
            _change(opened, lambda _: suggestion_for(opened).topics)
        case "use":
            _change(opened, lambda _: _READY_MADE[wish["source"]][1](opened.book.items))
        case "undo":
            undo_topics(opened.analysis.class_id)
            _show_change()


def _open_editor(opened: Opened, topic: str) -> None:
    keys = class_topics(opened.analysis.class_id, opened.book).get(topic, [])
    boxes = [{"label": shortened(item.name, 100), "value": item.key} for item in opened.book.items]
    set_props("topic-items", {"options": boxes, "value": keys})
    set_props("topic-name", {"value": topic})
    set_props("topic-edited", {"data": topic})
    set_props("topic-error", {"children": None})
    set_props("topic-editor", {"hidden": False})


def _save(opened: Opened, old: str, name: str, ticked: set[str]) -> None:
    shown = [item.key for item in opened.book.items]
    if not name or not (keys := [key for key in shown if key in ticked]):
        raise InputError("A topic needs a name and at least one ticked item.")

    def saved(topics: Topics) -> Topics:
        others = class_topics(opened.analysis.class_id, opened.book).keys() - {old}
        if name.casefold() in map(str.casefold, others):
            raise InputError(f"There is a topic “{name}” already. Choose another name, or change that one.")
        # Items that are left out on the Data page cannot be ticked, and keep their topic.
        unseen = sorted(set(topics.get(old, ())).difference(shown))
        renamed = {name if each == old else each: members for each, members in topics.items()}
        return renamed | {name: keys + unseen}

    _change(opened, saved)


def _upload(contents: str | None, filename: str, job: Data) -> None:
    if not contents:
        return
    set_props("topic-file", {"contents": None})  # so that the same file can come again
    opened = workspace().analyses.open(job["id"])
    try:
        table = read_topics(base64.b64decode(contents.partition(",")[2]), opened.book)
        _change(opened, lambda _: table.topics)
        message = notice(f"{filename}: {summary_of(table)}", tone="caution" if table.notes else "info")
    except InputError as error:
        message = notice(f"{filename}: {error}", tone="error")
    set_props("topic-message", {"children": message})


def _change(opened: Opened, change: Callable[[Topics], Topics]) -> None:
    change_topics(opened.analysis.class_id, opened.book, change)
    _show_change()


def _show_change() -> None:
    set_props("topic-editor", {"hidden": True})
    set_props("topic-message", {"children": None})
    set_props("topics-changed", {"data": time.time()})
