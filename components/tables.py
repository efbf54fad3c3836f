"""Tables by column, for grids and for files alike, and numbers as a teacher reads them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Ints
from core.gradebook.model import Blank, Gradebook, Item

_BLANK_WORDS = {
    Blank.EXCUSED: "excused",
    Blank.UNGRADED: "ungraded",
    Blank.ABSENT: "absent",
    Blank.NOT_ASSIGNED: "not assigned",
    Blank.UNREADABLE: "unreadable",
}


@dataclass(frozen=True, eq=False)
class Column:
    """Text, or an array of numbers with NaN for a blank. `blanks` says why each is blank."""

    heading: str
    values: Sequence[str] | NDArray[Any]
    blanks: NDArray[np.uint8] | None = None

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.values, np.ndarray) and self.values.dtype != object

    def at(self, rows: Ints) -> Column:
        """The values in some rows."""
        return Column(self.heading, np.asarray(self.values, dtype=None if self.is_numeric else object)[rows])

    def cell(self, row: int) -> str:
        """As it is shown."""
        value = self.values[row]
        if not self.is_numeric:
            return str(value)
        if np.isnan(value):
            return "–" if self.blanks is None else _BLANK_WORDS.get(Blank(self.blanks[row]), "–")
        return number(float(value), 2)


def as_table(columns: Sequence[Column]) -> tuple[list[str], list[list[str]]]:
    """The head and the body of a small table."""
    rows = range(len(columns[0].values))
    return [column.heading for column in columns], [[column.cell(row) for column in columns] for row in rows]


def number(value: float | None, decimals: int = 1) -> str:
    """Without trailing zeros, and with two more decimals where it would otherwise show as 0."""
    if value is None or np.isnan(value):
        return "–"
    places = decimals + 2 if abs(value) < 10**-decimals else decimals
    text = f"{value:,.{places}f}"
    text = text.rstrip("0").rstrip(".") if places else text
    return "0" if text == "-0" else text


def fixed(value: float | None, decimals: int = 2) -> str:
    """With the same decimals all down a column, as coefficients are read."""
    return "–" if value is None or np.isnan(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def percent(share: float | None) -> str:
    """A share from 0 to 1."""
    return "–" if share is None or np.isnan(share) else f"{share:.0%}"


def item_heading(item: Item) -> str:
    """An item's name, with its maximum if the file gives one."""
    return item.name + (f" /{number(item.max_points, 2)}" if item.max_points else "")


def attribute_label(heading: str, value: str) -> str:
    """A value such as `A` means little without its heading; `Section 1` has it already."""
    return value if heading in value else f"{heading}: {value}"


def mean_text(item: Item, mean: float) -> str:
    """The mean of a right/wrong item is the share who got it right."""
    if item.kind == "binary" or np.isnan(mean):
        return percent(mean)
    return f"{mean:,.2f}" if abs(mean) < 1 else f"{mean:,.1f}"


def book_columns(book: Gradebook) -> list[Column]:
    """Names, marks, attributes and ids."""
    texts = [
        Column(heading, values)
        for table in (book.attributes, book.identifiers)
        for heading, values in table.items()
    ]
    return [Column("Student", book.students), *mark_columns(book), *texts]


def mark_columns(book: Gradebook) -> list[Column]:
    """A column an item."""
    return [
        Column(item_heading(item), book.scores[:, column], book.blanks[:, column])
        for column, item in enumerate(book.items)
    ]


def without_names(book: Gradebook) -> Gradebook:
    """For a projector. The numbers are shuffled, since a class knows its own alphabetical order."""
    order = np.argsort([hashlib.sha256(key.encode()).digest()[:8] for key in book.student_keys])
    digits = len(str(len(order)))
    return replace(
        book,
        students=tuple(f"Student {place + 1:0{digits}}" for place in np.argsort(order).tolist()),
        identifiers={},
        attributes={},
        left_out=tuple(
            replace(entry, name="A row") if entry.what == "row" else entry for entry in book.left_out
        ),
        unmatched=tuple(replace(entry, name="A student") for entry in book.unmatched),
        cautions=(),
    )
