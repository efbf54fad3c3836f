"""Finding the students that an option names."""

from collections.abc import Collection
from typing import Any

import numpy as np

from core.errors import InputError
from core.gradebook.model import Gradebook

_FRACTIONAL = (float, np.floating)


def as_text(value: Any) -> str:
    """A student or a label from a script. pandas turns whole numbers into floats beside a blank."""
    whole = isinstance(value, _FRACTIONAL) and value.is_integer()
    return str(int(value) if whole else value)


def rows_of(book: Gradebook, wanted: Collection[str], option: str) -> dict[str, int]:
    """The row of each student, given by key or by a name that only one has."""
    from core.gradebook.preparation import resolve  # declarations use this module, and import no kernel

    rows = resolve(list(wanted), book.student_keys, book.students, "students") if wanted else {}
    if unknown := [name for name in wanted if name not in rows]:
        raise InputError(
            f"The option “{option}” names “{unknown[0]}”, who is not in this class. Give a student's key, or "
            "their name as the file spells it."
        )
    return rows
