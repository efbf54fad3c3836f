"""From a file to a gradebook: choose the sheet, the headings and the format, then read the table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from core import limits
from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError, Choices, NoMarksError, Option
from core.gradebook.columns import apply_chosen_roles, plan_columns
from core.gradebook.damage import check_rows_fit
from core.gradebook.declaration import OWN_SHEET, Format
from core.gradebook.formats import FORMATS
from core.gradebook.grid import Grid
from core.gradebook.long import LongReader
from core.gradebook.long_detection import is_long, settle_long_columns
from core.gradebook.model import IDENTITY_ROLES, Gradebook, Reading
from core.gradebook.orientation import students_run_across, swapped_table
from core.gradebook.sheet import Sheet
from core.gradebook.sizes import check_class_size, check_file_size
from core.gradebook.table import Table
from core.gradebook.text import fold, narrow, quoted
from core.gradebook.vocabulary import SCHOOLWORK
from core.gradebook.wide import WideReader
from core.gradebook.workbook import Workbook

_AS_DETECTED = Choices()


def read_gradebook(
    source: str | os.PathLike[str] | bytes | BinaryIO, choices: Choices | None = None, **changes: Any
) -> Gradebook:
    """Read a gradebook or LMS export from a path, bytes or a binary file.

    Overrule the reading with `choices` or with its fields: `read_gradebook(path, sheet="Spring")`.
    """
    choices = choices or _AS_DETECTED
    return interpret(Workbook.open(_bytes_of(source)), choices.changed(**changes) if changes else choices)


def interpret(workbook: Workbook, choices: Choices = _AS_DETECTED) -> Gradebook:
    """Read the chosen sheet, or else the first that holds a table of marks."""
    names = tuple(sheet.name for sheet in workbook.sheets)
    if choices.sheet is not None and choices.sheet not in names:
        raise ChoiceNeededError(
            f"The file has no sheet “{choices.sheet}”. Choose one that it has: {quoted(list(names))}.",
            [Option(name or "The only sheet", choices.changed(sheet=name)) for name in names],
        )
    books: list[Gradebook] = []
    failures: list[NoMarksError] = []
    for sheet in workbook.sheets:
        if choices.sheet in (None, sheet.name):
            reading = Reading(names, sheet.name, blanks=choices.blanks)
            try:
                books.append(_read_sheet(sheet, choices, reading))
            except ChoiceNeededError as failure:
                # Another sheet is an answer to any question.
                failure.reading = failure.reading or reading
                if not isinstance(failure, NoMarksError):
                    raise
                failures.append(failure)
            if books and _merit(books[-1]) == (True, True):
                break
    if books:
        return replace(max(books, key=_merit), choices=(choices.changes(),))
    if not failures:
        raise InputError("The workbook has no worksheet. Save the table of marks as XLSX or CSV.")
    raise max(failures, key=lambda failure: len(failure.reading.columns) if failure.reading else 0)


def _merit(book: Gradebook) -> tuple[bool, bool]:
    """A sheet of notes or grade boundaries has numbers too, but rarely schoolwork and a class."""
    columns = book.reading.columns if book.reading else ()
    students, items = book.scores.shape
    return (
        students > 1 and (items > 1 or bool(SCHOOLWORK.search(fold(book.items[0].name)))),
        (students >= 10 and items >= 3) or any(column.role in IDENTITY_ROLES for column in columns),
    )


def _bytes_of(source: str | os.PathLike[str] | bytes | BinaryIO) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if not isinstance(source, str | os.PathLike):
        data = source.read(limits.MAX_FILE_BYTES + 1)
        if not isinstance(data, bytes):
            raise InputError("The file was opened as text. Open it in binary mode, or give its path.")
        return data
    try:
        with Path(source).open("rb") as file:
            check_file_size(os.fstat(file.fileno()).st_size)
            return file.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"“{source}” cannot be opened: {error.strerror}. Check the name and the folder."
        ) from None


def _read_sheet(sheet: Sheet, choices: Choices, reading: Reading) -> Gradebook:
    grid = Grid(sheet)
    if not grid.top or not any(map(any, grid.top)):
        raise NoMarksError(
            "The table is empty. Export the grades again, or choose another sheet.", reading=reading
        )
    declared, table = _find_table(grid, choices)
    if declared.refusal:
        raise InputError(declared.refusal)
    if len(table.rows):
        check_rows_fit(table)
        table = declared.prepare(table) if declared.prepare else table
    reading = replace(reading, heading_row=table.heading_row, swapped=table.swapped)
    if not len(table.rows):
        raise NoMarksError(
            "There are no students under the headings. Export the grades again with the class's rows.",
            reading=reading,
        )
    plans = plan_columns(table, declared)
    chosen_long = any(choices.roles.get(plan.key) in ("item_name", "item_id") for plan in plans)
    if choices.layout:
        long = choices.layout == "long"
    else:
        long = chosen_long or declared.layout == "long" or (declared is OWN_SHEET and is_long(table, plans))
    if long and declared.layout == "wide":
        settle_long_columns(table, plans)
    apply_chosen_roles(plans, choices)
    return (LongReader if long else WideReader)(table, plans, declared, choices, reading).read()


def _find_table(grid: Grid, choices: Choices) -> tuple[Format, Table]:
    line = grid.heading_line() if choices.heading_row is None else grid.line_of(choices.heading_row)
    if not choices.swapped:
        # An export's headings may be sparser than its rows, so its signature is sought nearby too.
        nearby = range(min(max(line, 0) + 3, len(grid.top))) if choices.heading_row is None else ()
        for candidate in dict.fromkeys(at for at in (line, *nearby) if at >= 0):
            headings = narrow("\n".join(grid.top[candidate]))
            for declared in FORMATS:
                if declared.signed_by(headings):
                    table = grid.table(candidate, own_sheet=False)
                    if declared.confirm is None or declared.confirm(table):
                        return declared, table
    table = grid.table(line, own_sheet=True)
    if choices.swapped or (
        choices.swapped is None and choices.layout != "long" and students_run_across(table)
    ):
        check_class_size(0, len(table.rows))
        table = swapped_table(grid, line)
    return OWN_SHEET, table
