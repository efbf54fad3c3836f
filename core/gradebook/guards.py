"""What a guard sees, and what it answers. A guard finds one kind of gradebook accident."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.gradebook.model import Item


@dataclass(frozen=True, eq=False)
class Table:
    """The marks that are still in play, at `rows` and `columns` of the gradebook, and each item's summary.

    `marks` and `zeros` count each student's. The `kept` masks are what the teacher has put back.
    """

    scores: Floats
    rows: Ints
    columns: Ints
    items: list[Item]
    marks: Ints
    zeros: Ints
    counts: Floats
    means: Floats
    deviations: Floats
    lowest: Floats
    highest: Floats
    kept_students: Mask
    kept_items: Mask

    @cached_property
    def is_work(self) -> Mask:
        """Items that hold marks for work, unlike ratings, counts or standardised scores."""
        marked: Mask = np.array([item.kind in ("marks", "binary") for item in self.items])
        return marked & (self.lowest >= 0)

    @cached_property
    def right_wrong(self) -> Mask:
        """Items with zero and one other mark. Only two values give as much variance as the range allows."""
        variances = self.deviations**2 * (1 - 1 / self.counts)
        return np.asarray(
            (self.lowest == 0) & (variances >= self.means * (self.highest - self.means) * (1 - 1e-9))
        )

    @cached_property
    def is_quiz(self) -> bool:
        """In a table of mostly right/wrong items, zeros and easy items are what is being measured."""
        return bool(np.count_nonzero(self.right_wrong) * 2 > len(self.items))


@dataclass(frozen=True, eq=False)
class Finding:
    """Reasons by row or column of the table. `marks` has one for each student with a mark among `cells`.

    `cells` are flat indexes of marks that are to count as blanks.
    """

    students: Mapping[int, str] = field(default_factory=dict)
    items: Mapping[int, str] = field(default_factory=dict)
    marks: Mapping[int, str] = field(default_factory=dict)
    cells: Ints | None = None

    def __bool__(self) -> bool:
        return bool(self.students or self.items or self.marks)


def zeros_as_blanks(table: Table, cells: Ints, why: str) -> Finding:
    """The finding that these zeros are no marks, apart from those that were put back."""
    if not len(cells):
        return Finding()
    rows, columns = np.divmod(cells, len(table.items))
    free = ~(table.kept_students[rows] | table.kept_items[columns])
    names: dict[int, list[str]] = {}
    for row, column in zip(rows[free].tolist(), columns[free].tolist(), strict=True):
        names.setdefault(row, []).append(table.items[column].name)
    return Finding(
        marks={row: f"{_zeros_on(found)}: {why}" for row, found in names.items()}, cells=cells[free]
    )


def _zeros_on(names: list[str]) -> str:
    if len(names) == 1:
        return f"The zero on “{names[0]}” counts as a blank"
    rest = f"“{names[1]}”" if len(names) == 2 else f"{len(names) - 1} more items"
    return f"The zeros on “{names[0]}” and {rest} count as blanks"
