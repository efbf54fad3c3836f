"""Signs that a text file was cut off, or that cells have slipped out of their columns."""

import numpy as np

from core.arrays import Ints
from core.errors import InputError
from core.gradebook.table import Table


def check_rows_fit(table: Table) -> None:
    """Refuse rows with more cells than there are headings: a stray separator has shifted their marks."""
    widths = table.sheet.row_widths
    if widths is None or not table.heading_row or table.swapped:
        return
    room = int(widths[: table.rows[0]].max()) if any(table.topics) else int(widths[table.heading_row - 1])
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
    if not separator or max(map(len, names), default=0) < len(table.headings):
        return
    for at, name in enumerate(names):
        if name.count(separator) >= max(len(table.headings) - 1, 3):
            place = table.place(at if positions is None else positions[at])
            raise InputError(
                f"The name in {place} runs on over other cells, so a quotation mark is missing or stray "
                "there. Correct it, or export the file again."
            )
