"""Refusals of input past the limits."""

from core import limits
from core.errors import InputError


def check_limit(size: int, limit: int, things: str, remedy: str) -> None:
    """Refuse more than `limit` of `things`."""
    if size > limit:
        raise InputError(f"There are {size:,} {things}, and the limit is {limit:,}. {remedy}")


def check_class_size(students: int, items: int) -> None:
    """Refuse a table of marks that is too long, too wide or too large."""
    check_limit(students, limits.MAX_STUDENTS, "students", "Split the file by course or year.")
    check_limit(items, limits.MAX_ITEMS, "items", "Export fewer assignments or questions.")
    check_limit(students * items, limits.MAX_CELLS, "cells of marks", "Export fewer students or fewer items.")


def check_sheet_size(rows: int, columns: int, cells_a_mark: float = 4) -> None:
    """Refuse a grid too large for a table within the limits, which may have four columns an item."""
    remedy = "Export a shorter period or fewer columns, and delete any stray cell far from the table."
    if rows > limits.MAX_LONG_ROWS + 100:
        check_limit(rows, limits.MAX_LONG_ROWS, "rows", remedy)
    if columns > 4 * limits.MAX_ITEMS + 100:
        raise InputError(
            f"There are {columns:,} columns, and the limit is {limits.MAX_ITEMS:,} items. {remedy}"
        )
    if rows * columns > cells_a_mark * limits.MAX_CELLS:
        check_limit(rows * columns, limits.MAX_CELLS, "cells", remedy)


def check_file_size(size: int) -> None:
    """Refuse a file of too many bytes."""
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"The file is over the limit of {limits.MAX_FILE_BYTES / 1e6:,.0f} MB. "
            "Export a shorter period or fewer columns."
        )
