"""The labels that guide a clustering: where they come from, and the roster in which they are set by hand."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data
from cohortlens.pages.compare.columns import (
    LONG_LIST,
    choice_groups,
    column_choices,
    offered,
    usual_column,
    visit_of,
    with_totals,
)
from cohortlens.pages.visit import Visit, as_shown, class_path, go_to, names_hidden, on_action, workspace
from components.compare.grid import stretchy_grid
from components.compare.guided import roster_columns
from components.controls import action, button, card, search_box
from components.grid import grid_later, grid_rows
from components.tables import Column
from core.classroom.groupings import from_column
from core.classroom.guided.result import Guided
from core.gradebook.model import Gradebook
from core.gradebook.preparation import filter_rows

BY_HAND = "hand"
_SOURCE = "guide-source"  # "" -> BY_HAND, or a column's choice
_LABELS = "guide-label"  # a student's key -> their label
_LONGEST_LABEL = 40
_MOST_COUNTED = 8


def usual_source(visit: Visit) -> str:
    """The last that was chosen, if the class still has it."""
    stored: str = workspace().classes.edits(visit.group.id, _SOURCE).get("", "")
    return (
        stored
        if stored == BY_HAND or stored in offered(column_choices(visit))
        else usual_column(visit, to_guide=True) or BY_HAND
    )


def labels_option(visit: Visit, source: str) -> str | dict[str, str]:
    """A column's heading. Totals are not in the gradebook that is analysed, so theirs go by student's key."""
    book, heading = visit.contents.book, source.removeprefix("column/")
    if source == BY_HAND:
        stored = workspace().classes.edits(visit.group.id, _LABELS)
        return {key: stored[key] for key in book.student_keys if key in stored}
    if heading in book.attributes or heading not in with_totals(visit).attributes:
        return heading
    names = from_column(with_totals(visit), heading).name_of_each()
    return {key: name for key, name in zip(book.student_keys, names, strict=True) if name}


def are_too_few(labels: str | dict[str, str]) -> bool:
    """To guide by."""
    return isinstance(labels, dict) and len(set(labels.values())) < 2


def source_picker(visit: Visit, source: str | None) -> Component:
    """None is for labels that came with a recipe."""
    choices = [*choice_groups({"Your own": {BY_HAND: "Set by hand"}}), *column_choices(visit)]
    return dmc.Select(
        id="guide-source",
        label="Labels from",
        placeholder="This analysis's recipe",
        data=choices,
        value=source,
        allowDeselect=False,
        **LONG_LIST,
    )


def roster_card(visit: Visit, source: str | None, book: Gradebook) -> Component:
    """Of `book`, which may have its names hidden. Labels by hand are typed into it."""
    grid = stretchy_grid("guide-roster", roster_columns(book, None), 1 if source == BY_HAND else None)
    typing: list[Any] = []
    if source == BY_HAND:
        count = html.P(_count(visit), id="guide-count", className="sentence", role="status")
        typing = [count, button("Guide by these labels", "filled", **action("guide-run"))]
    return card(
        "Labels and clusters",
        html.P(id="guide-disagreement", className="sentence"),
        html.Div(typing, className="row spread"),
        grid_later(grid),
        dcc.Store(id="guide-run"),
        tools=[search_box("guide-search")],
    )


def register(app: Dash) -> None:
    place, source = State("place", "data"), State("guide-source", "value")
    app.callback(Input("guide-source", "value"), place, prevent_initial_call=True)(_choose_source)
    app.callback(
        Output("guide-count", "children"),
        Input("guide-roster", "cellValueChanged"),
        place,
        prevent_initial_call=True,
    )(_set_labels)
    on_action(app, "guide-run", place)(_guide_by_hand)
    app.callback(
        Output("guide-roster", "getRowsResponse"),
        Input("guide-roster", "getRowsRequest"),
        State("guide-search", "value"),
        State("job", "data", allow_optional=True),
        source,
        place,
        prevent_initial_call=True,
    )(_fill_roster)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("guide-disagreement", "children"),
        Input("guide-search", "value"),
        State("guide-roster", "id"),
        prevent_initial_call=True,
    )


def _choose_source(source: str, place: Data) -> None:
    workspace().classes.edit(place["class"], _SOURCE, "", source)
    go_to(class_path(place["class"], "compare", method="guided"))


def _guide_by_hand(_wish: Data, place: Data) -> None:
    if are_too_few(labels_option(visit_of(place["class"]), BY_HAND)):
        words = "It takes two different labels. Type them under “Your label” first."
        set_props("guide-count", {"children": words})
    else:
        _choose_source(BY_HAND, place)


def _set_labels(changes: list[Data] | None, place: Data) -> str:
    visit = visit_of(place["class"])
    for change in changes or ():
        key = visit.contents.book.student_keys[int(change["data"]["id"])]
        label = " ".join(str(change.get("value") or "").split())[:_LONGEST_LABEL]
        # "pass" and "Pass" are one label, spelt as it was first.
        others = workspace().classes.edits(visit.group.id, _LABELS)
        spellings = {each.casefold(): each for student, each in others.items() if student != key}
        workspace().classes.edit(visit.group.id, _LABELS, key, spellings.get(label.casefold(), label) or None)
    return _count(visit)


def _count(visit: Visit) -> str:
    labels = labels_option(visit, BY_HAND)
    counts = Counter(labels.values() if isinstance(labels, dict) else ())
    if not counts:
        return (
            "Under “Your label”, type a word such as “secure” or “not yet” for the students you are sure of."
        )
    listed = ", ".join(f"{label} ({count})" for label, count in counts.most_common(_MOST_COUNTED))
    return f"Labelled so far: {listed}{', …' * (len(counts) > _MOST_COUNTED)}."


def _fill_roster(
    wanted: Data | None, search: str | None, job: Data | None, source: str | None, place: Data
) -> Data:
    visit, opened = visit_of(place["class"]), workspace().analyses.open(job["id"]) if job else None
    book, revision = (opened.book, opened.revision) if opened else (visit.contents.book, visit.revision)
    result = opened.result if opened and isinstance(opened.result, Guided) else None
    shown = as_shown(book, revision)
    columns, rows = roster_columns(shown, result), filter_rows(book, place["where"])
    if source == BY_HAND:
        stored = workspace().classes.edits(visit.group.id, _LABELS)
        columns[1] = Column(columns[1].heading, [stored.get(key, "") for key in book.student_keys])
    if names_hidden():
        rows = rows[np.argsort(np.array(columns[0].values)[rows])]
    if result:
        rows = rows[np.argsort(~np.isin(rows, result.disagreeing), kind="stable")]
    return grid_rows(columns, rows, search, wanted, by_name=False)
