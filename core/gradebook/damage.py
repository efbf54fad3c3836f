"""Signs that a file was cut off, or that marks are not where their heading or student is."""

from itertools import pairwise

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError
from core.gradebook.table import Table
from core.gradebook.text import column_letters


def check_rows_fit(table: Table) -> None:
    """Refuse rows with more cells than there are headings: a stray separator has shifted their marks."""
    widths = table.sheet.row_widths
    if widths is None or not table.heading_row or table.swapped:
        return
    # The lower of two rows of headings may be the longer one.
    room = int(widths[table.heading_row - 1 : table.heading_row + any(table.topics)].max())
    longer = np.flatnonzero(widths[table.rows] > room)
    # Empty cells beyond the last heading do no harm when that is how most rows end.
    if 2 * longer.size > len(table.rows):
        spilt = [np.array(table.texts(index, longer)) != "" for index in range(room, len(table.headings))]
        longer = longer[np.any(spilt, axis=0)]
    if longer.size:
        separator = "tab" if table.sheet.separator == "\t" else f"“{table.sheet.separator}”"
        raise InputError(
            f"{table.place(longer[0]).capitalize()} has {widths[table.rows[longer[0]]]} cells under {room} "
            f"headings, so its marks may be in the wrong columns. Look there for a stray {separator} or "
            "quotation mark, or for a missing heading, or export the file again."
        )


def ends_in_mid_row(table: Table) -> bool:
    """Whether the file stops without a line end, in the only row that is short."""
    widths = table.sheet.row_widths
    if widths is None or not table.sheet.unterminated or table.rows[-1] != len(widths) - 1:
        return False
    others = widths[table.rows[:-1]]
    full = widths[table.heading_row - 1] if table.heading_row else others.max(initial=0)
    return bool(widths[-1] < full and (others >= full).all())


def check_names_whole(table: Table, names: list[str], positions: Ints | None = None) -> None:
    """Refuse a name that has swallowed a row, as happens after a quotation mark that is not closed."""
    separator = table.sheet.separator
    if not separator or separator not in "".join(names) or max(map(len, names)) < len(table.headings):
        return
    for at, name in enumerate(names):
        if name.count(separator) >= max(len(table.headings) - 1, 3):
            place = table.place(at if positions is None else positions[at])
            raise InputError(
                f"The name in {place} runs on over other cells, so a quotation mark is missing or stray "
                "there. Correct it, or export the file again."
            )


def check_one_table(table: Table, position: int, columns: list[int]) -> None:
    """Refuse a second row of headings that names other items: the marks below it are not the same ones."""
    row = table.row(position)
    if not any(table.topics) and any(
        row[at].lower() not in ("", table.headings[at].lower()) for at in columns
    ):
        raise ChoiceNeededError(
            f"A second table with other headings starts in {table.place(position)}. Give each table a "
            "sheet or a file of its own; files can be joined into one class."
        )


def check_one_class(table: Table, name_columns: list[int]) -> None:
    """Refuse two lists of students side by side, whose marks would be taken for one student's."""
    for first, second in pairwise(name_columns):
        if table.headings[first] == table.headings[second] and second > first + 1:
            pairs = [
                (row[first].lower(), row[second].lower()) for row in table.top if row[first] and row[second]
            ]
            if 2 * sum(left != right for left, right in pairs) > len(pairs):
                raise ChoiceNeededError(
                    f"Columns {column_letters(first)} and {column_letters(second)} list different students "
                    "side by side. Put them in one list, with a row for each student."
                )
