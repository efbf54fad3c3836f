"""How a file was read, as controls that overrule it. Each puts its change in the store `reading-change`."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from dash import html
from dash.development.base_component import Component

from components.controls import Part, action, button, card, fold, line, static
from components.grid import grid
from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.model import Gradebook, LongRole, Reading, Unmatched, counted, shortened
from core.gradebook.scales import SCALE_OF

_MOST_LISTED = 100
_HEADING_LENGTH = 44
_ROLES = {
    "item": "Item (marks)",
    "attribute": "Attribute (filter)",
    "total": "Total (left out)",
    "ignored": "Left out",
    "name": "Name",
    "first_name": "First name",
    "last_name": "Last name",
    "id": "Student id",
    "email": "E-mail address",
    "username": "Username",
    "item_name": "Names the item",
    "item_id": "The item's id",
    "mark": "Holds the mark",
    "maximum": "Holds the maximum",
    "category": "The item's category",
    "time": "Time",
}
_KINDS = {
    "marks": "Marks",
    "binary": "Right or wrong",
    "ordinal": "Ordered levels",
    "counts": "Counts",
    "categories": "Categories",
}


def settings(reading: Reading | None, choices: Choices) -> list[Component]:
    """The choices about the file as a whole. Without a `reading`, the file could not be read that far."""

    def choice(field: str, label: str, options: Mapping[Any, str]) -> Component:
        chosen = getattr(choices, field)
        return _select(field, label, options, getattr(reading, field, None) if chosen is None else chosen)

    rows = {row: f"Row {row}" for row in range(1, max(reading.heading_row if reading else 0, 10) + 11)}
    common = [
        choice("blanks", "A blank means", {"not_assessed": "Not assessed", "zero": "Zero, unless excused"}),
        choice("swapped", "Students run", {False: "Down the side", True: "Across the top"}),
        choice("layout", "Each row is", {"wide": "One student", "long": "One mark or event"}),
    ]
    if reading and len(reading.sheets) > 1:
        common.insert(0, choice("sheet", "Sheet", {sheet: sheet for sheet in reading.sheets}))
    rare = [
        choice("heading_row", "Headings are in", rows | {0: "No row"}),
        choice("decimal_mark", "Decimals are written", {".": "7.5", ",": "7,5"}),
        choice("day_first", "01/02 is", {None: "As detected", True: "1 February", False: "January 2"}),
        choice(
            "repeats",
            "Rows of the same student",
            {None: "As detected", "best": "Keep the best", "separate": "Are different students"},
        ),
    ]
    # Not in the order of their values, or the boxes would move while they are filled in.
    met = sorted(list(reading.word_values.items())[:_MOST_LISTED], key=_word_order) if reading else []
    words = [_word(word, value) for word, value in met]
    parts = [html.Div(common, className="fields"), fold("More choices", html.Div(rare, className="fields"))]
    if words:
        parts += [
            html.H3("What letters, words and codes are worth"),
            html.P("Type a number, or leave a box empty to read that word as a blank.", className="sentence"),
            html.Div(words, className="fields words"),
        ]
    return parts


def columns_card(reading: Reading, book: Gradebook | None) -> Component:
    """Every column with its role and the reason; in a long table, the items that its rows name as well."""
    items = {item.key: item for item in book.items} if book else {}
    left_out = {
        entry.key: entry for entry in (book.left_out if book else ()) if entry.what == "column" and entry.key
    }
    entries = {column.key: (column.heading, column.role, column.reason) for column in reading.columns}
    named_in_rows = {key: (item.name, "item", "Named in the rows") for key, item in items.items()}
    named_in_rows |= {key: (entry.name, "ignored", entry.reason) for key, entry in left_out.items()}
    rows = []
    for key, (heading, role, reason) in (entries | named_in_rows | entries).items():
        item = items.get(key)
        rows.append(
            {
                "id": key,
                "heading": shortened(heading, _HEADING_LENGTH) or "(no heading)",
                "whole": heading,
                "roles": _ROLES[role],
                "max_points": (f"{item.max_points:g}" if item.max_points else "–") if item else "",
                "kinds": _KINDS[item.kind] if item else "",
                "reason": left_out[key].reason if key in left_out else reason,
                "isItem": item is not None,
                "inRows": key not in entries,
            }
        )
    long = reading.layout == "long"
    roles = [
        label
        for role, label in _ROLES.items()
        if (role != "item" if long else role not in get_args(LongRole))
    ]
    choices = f"params.data.inRows ? {json.dumps([_ROLES['item'], _ROLES['ignored']])} : {json.dumps(roles)}"
    for_items = {
        "editable": {"function": "params.data.isItem"},
        "cellClassRules": {"changeable": "params.data.isItem"},
    }
    listed = {"cellEditor": {"function": "ListEditor"}}
    definitions = [
        {"field": "heading", "headerName": "Column", "flex": 5, "tooltipField": "whole"},
        {"field": "roles", "headerName": "Role", "width": 170, "editable": True, "cellClass": "changeable"}
        | listed
        | {"cellEditorParams": {"function": f"({{values: {choices}}})"}},
        {"field": "max_points", "headerName": "Out of", "width": 90} | for_items,
        {
            "field": "kinds",
            "headerName": "Kind",
            "width": 140,
            "cellEditorParams": {"values": list(_KINDS.values())},
        }
        | listed
        | for_items,
        {"field": "reason", "headerName": "Why", "flex": 3, "tooltipField": "reason"},
    ]
    options = {"singleClickEdit": True, "stopEditingWhenCellsLoseFocus": True}
    sentence = (
        "Only items are analysed. Click a role, a maximum or a kind to change it, or press Enter on it."
    )
    return card(
        "Columns",
        html.P(sentence, className="sentence"),
        grid("columns", len(rows), options, columnDefs=definitions, rowData=rows),
    )


def column_change(edit: Mapping[str, Any]) -> dict[str, Any]:
    """An edit in the grid of `columns_card`, as a change to the choices."""
    field, value = edit["colId"], edit["data"][edit["colId"]]
    if field == "max_points":
        value = typed_number(value)
    else:
        value = {label: key for key, label in (_ROLES if field == "roles" else _KINDS).items()}[value]
    return {"field": field, "key": edit["data"]["id"], "value": value}


def typed_number(text: str | None) -> float | None:
    """What a teacher typed, with either decimal mark. Nothing typed is None."""
    text = (text or "").strip()
    if text in ("", "–"):
        return None
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"“{text}” is not a number. Type one such as 12.5, or leave the box empty.")
    return value


def left_out_rows(book: Gradebook) -> Component | None:
    """The rows that are not students. Those that the teacher left out come first."""
    entries = sorted(
        (entry for entry in book.left_out if entry.what == "row"), key=lambda entry: not entry.key
    )
    lines = [
        line(
            entry.name,
            entry.reason,
            *[
                button(
                    "Count as a student",
                    **action("reading-change", field="students", key=entry.key, value=True),
                )
            ]
            * bool(entry.key),
        )
        for entry in entries[:_MOST_LISTED]
    ]
    return static(card("Rows left out", _capped(lines, len(entries)))) if entries else None


def unmatched_list(students: Sequence[Unmatched]) -> Component | None:
    """Those who are not in every file."""
    lines = [line(student.name, student.reason) for student in students[:_MOST_LISTED]]
    title = f"Not in every file: {counted(len(students), 'student')}"
    return static(fold(title, _capped(lines, len(students)), open=len(students) <= 10)) if students else None


def _capped(lines: list[Component], count: int) -> Component:
    rest = [line(f"{count - len(lines):,} more", "Only the first are listed.")] * (count > len(lines))
    return html.Ul(lines + rest, className="lines")


def _select(field: str, label: str, options: Mapping[Any, str], current: Any) -> Component:
    return Part(
        "Choice",
        key=field,
        label=label,
        value=json.dumps(current if current in options else next(iter(options))),
        options=[(json.dumps(value), text) for value, text in options.items()],
        attributes=action("reading-change", field=field, listed=True),
    )


def _word_order(entry: tuple[str, float | None]) -> tuple[bool, float, str]:
    """Those of a known scale first, from its top down."""
    word = entry[0]
    usual = SCALE_OF[word].values.get(word) if word in SCALE_OF else None
    return usual is None, -(usual or 0), word


def _word(word: str, value: float | None) -> Component:
    return Part(
        "Choice",
        key=word,
        label=word.upper() if len(word) <= 2 else word,
        value="" if value is None else f"{value:g}",
        attributes=action("reading-change", field="word_values", key=word, typed=True),
    )
