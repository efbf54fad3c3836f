"""Every change on the Data page makes a new revision, and draws the page again."""

import json

from dash import ClientsideFunction, Dash, Input, Output, State
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data
from cohortlens.pages.data import erasing
from cohortlens.pages.visit import as_shown, go_to, names_hidden, on_action, workspace
from cohortlens.service.classes import Source
from components.controls import action, button
from components.grid import grid_rows
from components.reading import column_change, typed_number
from components.tables import book_columns
from core.gradebook.choices import Choices
from core.gradebook.matching import People, match
from core.gradebook.model import Gradebook
from core.gradebook.preparation import filter_rows

_PLACE, _FILE = State("place", "data"), State("file", "data")


def register(app: Dash) -> None:
    app.callback(
        Output("table", "getRowsResponse"),
        Input("table", "getRowsRequest"),
        State("table-search", "value"),
        _PLACE,
        prevent_initial_call=True,
    )(_fill_table)
    app.clientside_callback(
        ClientsideFunction("cohortlens", "reloadGrid"),
        Input("table-search", "value"),
        State("table", "id"),
        prevent_initial_call=True,
    )
    app.callback(
        Output("selected-student", "children"),
        Input("table", "selectedRows"),
        _PLACE,
        prevent_initial_call=True,
    )(_offer_to_leave_out)
    app.callback(Input("columns", "cellValueChanged"), _PLACE, _FILE, prevent_initial_call=True)(
        _edit_columns
    )
    on_action(app, "reading-change", _PLACE, _FILE)(_change)
    on_action(app, "leave-out", _PLACE)(_leave_out)
    on_action(app, "remove-file", _PLACE)(_remove_file)
    on_action(app, "erase-student", _PLACE)(erasing.erase)


def _books(place: Data) -> tuple[Gradebook, Gradebook]:
    """The class, as it is and as it is shown."""
    _, revision = workspace().classes.get(place["class"])
    book = workspace().classes.contents(revision).book
    return book, as_shown(book, revision)


def _fill_table(wanted: Data | None, search: str, place: Data) -> Data:
    book, shown = _books(place)
    return grid_rows(
        book_columns(shown), filter_rows(book, place["where"]), search, wanted, by_name=names_hidden()
    )


def _offer_to_leave_out(selected: list[Data] | None, place: Data) -> list[Component] | None:
    if not selected:
        return None
    # The name comes with the key: the browser's row may be from before a change in another tab.
    (book, shown), row = _books(place), int(selected[0]["id"])
    key, name = book.student_keys[row], shown.students[row]
    return [button(f"Leave out {name}", **action("leave-out", key=key)), erasing.erase_button(name, key)]


def _edit_columns(edits: list[Data] | None, place: Data, file: str) -> None:
    for edit in edits or ():
        _change(column_change(edit), place, file)


def _change(change: Data, place: Data, file: str) -> None:
    """`all` replaces the choices; `field` sets one, or with `key` one entry of it."""

    def changed(source: Source) -> Choices:
        choices = source.choices
        if source.upload_id != change.get("file", file):
            return choices
        if "all" in change:
            return Choices().changed(**change["all"])
        field, value = change["field"], change["value"]
        if change.get("typed"):
            value = typed_number(value)
        elif change.get("listed"):
            value = json.loads(value)
        return choices.changed(
            **{field: getattr(choices, field) | {change["key"]: value} if "key" in change else value}
        )

    workspace().classes.choose(place["class"], changed)
    go_to()


def _leave_out(student: Data, place: Data) -> None:
    """From every file that has them."""
    book, _ = _books(place)
    if student["key"] not in book.student_keys:
        return
    row = book.student_keys.index(student["key"])

    def without(source: Source) -> Choices:
        assert isinstance(source.outcome, Gradebook)
        keys = source.outcome.student_keys
        place_in_file = (
            None if source.outcome is book else match(People(book), People(source.outcome))[0].get(row)
        )
        key = student["key"] if place_in_file is None else keys[place_in_file]
        return (
            source.choices.changed(students=source.choices.students | {key: False})
            if key in keys
            else source.choices
        )

    workspace().classes.choose(place["class"], without)
    go_to()


def _remove_file(removal: Data, place: Data) -> None:
    workspace().classes.remove_file(place["class"], removal["file"])
    go_to()
