"""A division of a class into named groups: by a column, by hand, or as found in another gradebook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.gradebook.matching import People, match
from core.gradebook.model import Gradebook, Item
from core.gradebook.numbers import parse_number
from core.limits import MAX_K

_FEW_VALUES = 6  # a column of numbers with more is cut into bands
_BANDS = 3
_GRADE = re.compile(r"([A-F])([+\-−]?)")
_SIGNS = {"+": 0, "": 1}


@dataclass(frozen=True, eq=False)
class Grouping:
    """`labels` has an entry for each student of a gradebook: an index into `names`, or -1.

    It is `banded` if it was cut from numbers or grades, and `item` is the key of the item that it came from.
    """

    title: str
    labels: Ints
    names: tuple[str, ...]
    banded: bool = False
    item: str | None = None

    def among(self, rows: Ints) -> Grouping:
        """Of these students only, without the groups that none of them is in."""
        labels, kept = np.full(len(self.labels), -1), self.labels[rows]
        used = np.unique(kept[kept >= 0])
        labels[rows] = np.where(kept >= 0, used.searchsorted(kept), -1)
        return replace(self, labels=labels, names=tuple(self.names[group] for group in used.tolist()))

    def carried(self, places: Ints) -> Grouping:
        """For another gradebook, whose students are at these `places` in this one."""
        return replace(self, labels=np.where(places >= 0, self.labels[places], -1))

    def name_of_each(self, missing: str = "") -> np.ndarray[tuple[int], np.dtype[np.object_]]:
        return np.array([*self.names, missing], dtype=object)[self.labels]


def places_in(other: Gradebook, book: Gradebook) -> Ints:
    """For each student of `book`, their row in `other`, or -1."""
    places, (found, _) = np.full(len(book.students), -1), match(People(book), People(other))
    places[list(found)] = list(found.values())
    return places


def from_words(title: str, words: Sequence[str | None]) -> Grouping:
    """A group for each different word. None and a blank stand for unknown."""
    names = sorted({word.strip() for word in set(words) if word} - {""}, key=_natural)
    if len(names) > MAX_K:
        raise InputError(
            f"{title} has {len(names):,} different values, and the limit is {MAX_K}. Choose one that divides "
            "the class into a few groups."
        )
    numbers = {name: number for number, name in enumerate(names)}
    labels = np.array([numbers.get(word.strip(), -1) if word else -1 for word in words], np.int64)
    return Grouping(title, labels, tuple(names))


def from_column(book: Gradebook, heading: str, bands: int | None = None) -> Grouping:
    """By an attribute or an item. Many numbers are cut into equal `bands`, and B+ and B- count as B."""
    if heading in book.attributes:
        return _from_attribute(heading, book.attributes[heading], bands)
    columns = [place for place, item in enumerate(book.items) if item.key == heading]
    columns = columns or [place for place, item in enumerate(book.items) if item.name == heading]
    if len(columns) > 1:
        keys = ", ".join(f"“{book.items[column].key}”" for column in columns)
        raise InputError(f"Several items are called “{heading}”. Choose one by its key: {keys}.")
    if not columns:
        choices = "".join(f"“{name}”, " for name in book.attributes)
        raise InputError(f"There is no column “{heading}”. Choose {choices and choices + 'or '}an item.")
    return _from_item(book.items[columns[0]], book.scores[:, columns[0]], bands)


def dividing_attributes(book: Gradebook, numbers: bool = True) -> list[str]:
    """The attributes that divide the class into groups. With `numbers`, also those that can be banded."""

    def divides(column: Sequence[str]) -> bool:
        values = set(column) - {""}
        if len(values) <= min(MAX_K, len(column) / 2):
            return len(values) > 1
        return numbers and (_are_grades(values) or _as_numbers(values) is not None)

    return [heading for heading, column in book.attributes.items() if divides(column)]


def _from_attribute(heading: str, column: Sequence[str], bands: int | None) -> Grouping:
    values = set(column) - {"", "-"}
    if len(values) > _FEW_VALUES and _are_grades(values):
        return from_words(heading, [value[:1] if value in values else None for value in column])
    # Sections may be numbered, so whole numbers that many students share stay as they are.
    numbered = all(map(str.isdecimal, values)) and len(values) <= min(MAX_K, len(column) / 5)
    if len(values) > _FEW_VALUES and not numbered and (numbers := _as_numbers(values)):
        return _banded(heading, np.array([numbers.get(value, np.nan) for value in column]), bands)
    return replace(
        from_words(f"“{heading}”", [value if value in values else None for value in column]), title=heading
    )


def _from_item(item: Item, marks: Floats, bands: int | None) -> Grouping:
    values = np.unique(marks[~np.isnan(marks)])
    if len(values) > _FEW_VALUES and item.kind != "categories":
        return replace(_banded(item.name, marks, bands), item=item.key)
    words = {value: word for word, value in reversed(item.levels)}
    named = [None if mark != mark else words.get(mark, f"{mark:g}") for mark in marks.tolist()]
    return replace(from_words(f"“{item.name}”", named), title=item.name, item=item.key)


def _banded(title: str, numbers: Floats, bands: int | None) -> Grouping:
    """From the highest down, as clusters are numbered. Equal numbers stay together."""
    known = ~np.isnan(numbers)
    values, places, counts = np.unique(-numbers[known], return_inverse=True, return_counts=True)
    middles = (counts.cumsum() - counts / 2) / counts.sum()
    _, firsts, band = np.unique(
        (middles * (bands or _BANDS)).astype(int), return_index=True, return_inverse=True
    )
    labels = np.full(len(numbers), -1)
    labels[known] = band[places]
    ends = zip(0 - values[np.append(firsts[1:], len(values)) - 1], 0 - values[firsts], strict=True)
    names = tuple(f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in ends)
    return Grouping(title, labels, names, banded=True)


def _are_grades(values: set[str]) -> bool:
    return all(map(_GRADE.fullmatch, values - {"-"}))


def _as_numbers(values: set[str]) -> dict[str, float] | None:
    numbers = {}
    for value in values - {"-"}:
        text = value.rstrip("%\N{NO-BREAK SPACE} ")
        if (number := parse_number(text if "." in text else text.replace(",", "."))) is None:
            return None
        numbers[value] = number
    return numbers


def _natural(name: str) -> tuple[list[str], str]:
    """`Section 2` comes before `Section 10`, and `B+` before `B`."""
    if grade := _GRADE.fullmatch(name):
        return [grade[1].casefold(), str(_SIGNS.get(grade[2], 2))], name
    return [
        part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())
    ], name
