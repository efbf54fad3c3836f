"""The one table that every reader produces and every method consumes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels

ItemKind = Literal["marks", "binary", "ordinal", "counts", "categories"]

IdentityRole = Literal["name", "first_name", "last_name", "id", "email", "username"]
# What the columns of a long table (a row for each student and item) can be, besides identity and attributes.
LongRole = Literal["item_name", "item_id", "mark", "maximum", "category", "time"]
Role = Literal["item", "attribute", "total", "ignored", IdentityRole, LongRole]
IDENTITY_ROLES: tuple[Role, ...] = get_args(IdentityRole)


class Blank(IntEnum):
    """Why a cell has no mark."""

    NOT_BLANK = 0
    EMPTY = 1
    EXCUSED = 2
    UNGRADED = 3
    ABSENT = 4
    NOT_ASSIGNED = 5
    UNREADABLE = 6


@dataclass(frozen=True)
class Item:
    """A column of marks. `key` is unique and stable; `name` may repeat.

    A binary item holds only 0 and 1. `levels` pairs each word that the item was read from with its value.
    `date` is an ISO day. `interval` marks a variable that a CHIC file wants cut into intervals.
    """

    key: str
    name: str
    max_points: float | None = None
    kind: ItemKind = "marks"
    category: str | None = None
    date: str | None = None
    levels: tuple[tuple[str, float], ...] = ()
    interval: bool = False


@dataclass(frozen=True)
class LeftOut:
    """A row or column of the file that is neither a student nor an item, and why.

    `key` names it in `Choices.students` or `Choices.roles`, and is empty if it cannot be brought back.
    """

    what: Literal["row", "column"]
    name: str
    reason: str
    key: str = ""


@dataclass(frozen=True)
class Column:
    """A column of the file and the part it plays. An item has the key of its column."""

    key: str
    heading: str
    role: Role
    reason: str


@dataclass(frozen=True)
class Reading:
    """The decisions taken in reading a file, each of which `Choices` can overrule.

    `heading_row` counts from 1, and is 0 for a table without headings.
    `word_values` holds the letters and words met among the marks; None means read as a blank.
    """

    sheets: tuple[str, ...] = ()
    sheet: str = ""
    heading_row: int = 1
    swapped: bool = False
    layout: Literal["wide", "long"] = "wide"
    columns: tuple[Column, ...] = ()
    word_values: Mapping[str, float | None] = field(default_factory=dict)
    decimal_mark: Literal[".", ","] = "."
    blanks: Literal["not_assessed", "zero"] = "not_assessed"


@dataclass(frozen=True, eq=False)
class Events:
    """The rows of a log or long table, oldest first, as indexes into the gradebook's students and items.

    `marks` is None for a log of visits. `seconds` counts from 1970, and is None without clock times.
    """

    students: Labels
    items: Labels
    marks: Floats | None = None
    seconds: Floats | None = None

    def renumbered(self, students: Ints, items: Ints) -> Events:
        """The events under new indexes, without those whose student or item maps to -1."""
        who, what = students.astype(np.int32)[self.students], items.astype(np.int32)[self.items]
        kept = (who >= 0) & (what >= 0)
        marks, seconds = (None if values is None else values[kept] for values in (self.marks, self.seconds))
        return Events(who[kept], what[kept], marks, seconds)


@dataclass(frozen=True, eq=False)
class Origins:
    """Whose each row of a file's table is, left out or not.

    `rows` are the sheet's rows, or its columns if students run across. Their `codes` index `keys`.
    """

    keys: Sequence[str]
    codes: Labels
    rows: Ints

    def rows_of(self, keys: Collection[str]) -> Ints:
        """Every row of these students."""
        return np.unique(self.rows[np.array([key in keys for key in self.keys])[self.codes]])

    def only_in(self, rows: Ints) -> set[str]:
        """The keys that have no rows but these."""
        elsewhere = np.unique(self.codes[~np.isin(self.rows, rows)])
        return set(self.keys) - {self.keys[code] for code in elsewhere.tolist()}

    def first_rows(self) -> dict[str, int]:
        """Where each key first appears."""
        codes, firsts = np.unique(self.codes, return_index=True)
        rows = sorted(zip(self.rows[firsts].tolist(), codes.tolist(), strict=True), reverse=True)
        return {self.keys[code]: row for row, code in rows}


@dataclass(frozen=True)
class Unmatched:
    """A student of one joined file (numbered from 0) who was not found in every other, and why."""

    file: int
    key: str
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Gradebook:
    """Students by items, in the file's own units, with NaN for a blank.

    Everything about students is stored by column, an entry a student, so that a large class stays cheap.
    `reading` and `origins` are None unless the gradebook comes from one file. `choices` has what was
    overruled in each file.
    """

    student_keys: tuple[str, ...]
    students: tuple[str, ...]
    items: tuple[Item, ...]
    scores: Floats
    blanks: NDArray[np.uint8]
    identifiers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    source: str = "Table"
    left_out: tuple[LeftOut, ...] = ()
    cautions: tuple[str, ...] = ()
    reading: Reading | None = None
    choices: tuple[dict[str, Any], ...] = ()
    unmatched: tuple[Unmatched, ...] = ()
    make_events: Callable[[], Events] | None = field(default=None, repr=False)
    origins: Origins | None = field(default=None, repr=False)

    @cached_property
    def events(self) -> Events | None:
        """The order of events, if the file was a log or a long table. Worked out on first use."""
        return self.make_events() if self.make_events else None

    def events_under(self, students: Ints, items: Ints) -> Callable[[], Events] | None:
        """A maker of the events under new indexes, for a gradebook derived from this one."""
        make = self.make_events
        return None if make is None else lambda: make().renumbered(students, items)

    def describe(self) -> str:
        """One line on how the file was read."""
        source = self.source
        if self.reading and len(self.reading.sheets) > 1:
            source += f", sheet “{self.reading.sheet}”"
        if self.reading and self.reading.swapped:
            source += ", students across the top"
        blanks = int(np.count_nonzero(self.blanks))
        line = f"{source}: {counted(len(self.students), 'student')}, {counted(len(self.items), 'item')}, "
        line += f"{counted(blanks, 'blank')}."
        tally = Counter(entry.what for entry in self.left_out)
        if tally:
            line += (
                f" Left out: {', '.join(counted(tally[what], what) for what in sorted(tally, reverse=True))}."
            )
        if self.unmatched:
            line += f" Not in every file: {counted(len(self.unmatched), 'student')}."
        return line

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> Gradebook:
        """The students at these row indexes, in that order."""
        indexes = np.asarray(rows, dtype=np.int64)
        wanted = indexes.tolist()

        def pick(values: tuple[str, ...]) -> tuple[str, ...]:
            return tuple([values[row] for row in wanted])

        places = np.full(len(self.students), -1)
        places[indexes] = np.arange(len(indexes))
        return replace(
            self,
            student_keys=pick(self.student_keys),
            students=pick(self.students),
            scores=self.scores[indexes],
            blanks=self.blanks[indexes],
            identifiers={heading: pick(values) for heading, values in self.identifiers.items()},
            attributes={heading: pick(values) for heading, values in self.attributes.items()},
            make_events=self.events_under(places, np.arange(len(self.items))),
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {
            "source": self.source,
            "students": list(self.students),
            "student_keys": list(self.student_keys),
            "items": [item.name for item in self.items],
            "item_keys": [item.key for item in self.items],
            "item_kinds": [item.kind for item in self.items],
            "max_points": [item.max_points for item in self.items],
            "scores": np.where(np.isnan(self.scores), None, self.scores).tolist(),  # type: ignore[call-overload]
            "attributes": {heading: list(values) for heading, values in self.attributes.items()},
            "left_out": [dict(vars(entry)) for entry in self.left_out],
            "cautions": list(self.cautions),
        }


def counted(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, longest: int) -> str:
    """A name cut to fit. Long names often differ only at their end or in their last number, so that stays."""
    if len(text) <= longest:
        return text
    ending = longest // 3
    number = max((found.end() for found in re.finditer(r"\d+", text)), default=0)
    if longest > 5 and longest - ending <= number <= len(text) - ending:
        head = longest - ending - 2
        return f"{text[:head].rstrip()}…{text[max(number - ending, head) : number].lstrip()}…"
    return text[: longest - ending - 1].rstrip() + "…" + text[len(text) - ending :]


def unique_keys(labels: Sequence[str]) -> list[str]:
    """The labels, with ` #2`, ` #3` and so on after those that came before."""
    taken = set(labels)
    if len(taken) == len(labels):
        return list(labels)
    seen: Counter[str] = Counter()
    keys = []
    for label in labels:
        seen[label] += 1
        while seen[label] > 1 and f"{label} #{seen[label]}" in taken:
            seen[label] += 1
        keys.append(label if seen[label] == 1 else f"{label} #{seen[label]}")
    return keys
