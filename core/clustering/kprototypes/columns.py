"""Which columns k-prototypes takes as categories, and their codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.gradebook.guards_sections import SECTION_HEADING
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared

_FEW_VALUES = 12
_MOST_VALUES = 100


@dataclass(frozen=True, eq=False)
class Category:
    """`codes` has a place in `values` for each prepared student, and -1 for a blank."""

    name: str
    values: tuple[str, ...]
    codes: Ints
    is_attribute: bool


def categories_of(book: Gradebook, prepared: Prepared, attributes: Sequence[str] | None) -> list[Category]:
    """The items that hold categories, and then the chosen attributes or else the fitting ones."""
    found = []
    for column in prepared.columns.tolist():
        if (item := book.items[column]).kind == "categories":
            words = {value: word for word, value in item.levels}
            marks = book.scores[prepared.rows, column].tolist()
            texts = ["" if mark != mark else words.get(mark, f"{mark:g}") for mark in marks]
            found.append(_coded(item.name, texts, is_attribute=False))
    for heading in book.attributes if attributes is None else attributes:
        if heading not in book.attributes:
            remedy = (
                f"Choose from: {', '.join(book.attributes)}." if book.attributes else "The file has none."
            )
            raise InputError(f"There is no attribute “{heading}”. {remedy}")
        category = _coded(heading, np.array(book.attributes[heading], object)[prepared.rows].tolist(), True)
        if attributes is not None or _fits(category):
            found.append(category)
    if crowded := [each for each in found if len(each.values) > _MOST_VALUES]:
        raise InputError(
            f"“{crowded[0].name}” has {len(crowded[0].values):,} different values, and a category can have "
            f"{_MOST_VALUES}. Leave it out."
        )
    return [each for each in found if len(each.values) > 1]


def indicators(category: Category) -> Floats:
    """A column of 0 and 1 for each value, and NaN throughout for a blank."""
    table = np.vstack([np.eye(len(category.values)), np.full(len(category.values), np.nan)])
    return np.asarray(table[category.codes])


def _coded(name: str, texts: Sequence[str], is_attribute: bool) -> Category:
    values = tuple(sorted(set(texts) - {""}))
    places = {value: place for place, value in enumerate(values)}
    return Category(name, values, np.array([places.get(text, -1) for text in texts]), is_attribute)


def _fits(category: Category) -> bool:
    in_words = any(character.isalpha() for value in category.values[:_FEW_VALUES] for character in value)
    few = len(category.values) <= min(_FEW_VALUES, len(category.codes) / 2)
    return in_words and few and not SECTION_HEADING.search(category.name)
