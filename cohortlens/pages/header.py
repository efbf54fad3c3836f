"""The head of a class's pages: its name, how its file was read, and the filter that all pages share."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, html
from dash.development.base_component import Component

from cohortlens.pages.visit import Visit, Where, class_path, go_to, names_hidden, on_action, workspace
from components.controls import button, named, static
from components.glossary import TERMS
from components.names import without_naming_attributes
from components.tables import attribute_label
from core.gradebook.model import Gradebook, counted

_MOST_VALUES = 60
_TERMS = {"data-terms": json.dumps([[term.name, term.meaning, term.pattern] for term in TERMS])}


def header(visit: Visit, slug: str, where: Where, *tools: Any) -> Component:
    """`where` is the filter that the page is showing."""
    group, book = visit.group, visit.contents.outcome
    title = [html.H1(group.name), *[html.Span("Simulated", className="badge")] * bool(group.example)]
    line: list[Any] = [book.describe() if isinstance(book, Gradebook) else "This class cannot be read yet."]
    if slug != "data":
        notes = len(book.cautions) if isinstance(book, Gradebook) else 0
        words = f"See {counted(notes, 'note')} on the reading" if notes else "Check the reading"
        line += [" ", html.A(words, href=class_path(group.id, "data"))]
    stores = [
        dcc.Store(id="place", data={"class": group.id, "page": slug, "where": where, "view": view_of(visit)}),
        dcc.Store(id="filter-pick"),
    ]
    controls = [*(_filter(book, where) if isinstance(book, Gradebook) else []), *tools]
    return html.Div(
        [
            static(html.Div(title, className="row")),
            html.Div(controls, className="row page-tools"),
            static(
                html.Div([html.P(line), button("Explain the terms", "subtle", **_TERMS)], className="reading")
            ),
            *stores,
        ],
        className="page-head",
    )


def view_of(visit: Visit) -> dict[str, str]:
    """The part of an address that says which of a page's methods is in view."""
    return {"method": visit.query["method"]} if "method" in visit.query else {}


def register(app: Dash) -> None:
    @app.callback(Input("filter", "value"), State("place", "data"), prevent_initial_call=True)
    def choose(values: list[str], place: dict[str, Any]) -> None:
        where: Where = {}
        for heading, value in sorted(map(json.loads, values)):
            where.setdefault(heading, []).append(value)
        _set_filter(place, where)

    @on_action(app, "filter-pick", State("place", "data"))
    def pick(picked: dict[str, Any], place: dict[str, Any]) -> None:
        _set_filter(place, place["where"] | picked["where"])


def _set_filter(place: dict[str, Any], where: Where) -> None:
    if where != place["where"]:
        workspace().classes.edit(place["class"], "filter", "", where or None)
        go_to(class_path(place["class"], place["page"], **place["view"]))


def _filter(book: Gradebook, where: Where) -> list[Component]:
    choices, shown = [], without_naming_attributes(book) if names_hidden() else book
    for heading, column in book.attributes.items():
        naming = heading not in shown.attributes
        if naming and heading not in where:
            continue
        values = set(where[heading]) if naming else set(column) - {""}
        # A column with a value for each student is a note or a name, not a way to divide the class.
        if heading in where or (len(set(column)) > 1 and len(values) <= min(_MOST_VALUES, len(column) / 2)):
            items = [
                {
                    "value": json.dumps([heading, value]),
                    "label": attribute_label(heading, "hidden" if naming else value),
                }
                for value in sorted(values, key=lambda value: (len(value) if value.isdigit() else 0, value))
            ]
            choices.append({"group": heading, "items": items})
    if not choices:
        return []
    chosen = [json.dumps([heading, value]) for heading, values in where.items() for value in values]
    control = dmc.MultiSelect(
        id="filter",
        data=choices,
        value=chosen,
        placeholder=None if chosen else "All students",
        size="xs",
        className="filter",
        comboboxProps={"width": 260, "position": "bottom-end"},
        **named("Show only these students"),
    )
    return [control]
