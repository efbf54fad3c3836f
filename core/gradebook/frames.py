"""A gradebook from a DataFrame or an array, taken as it is: no heading is interpreted."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.errors import InputError
from core.gradebook.model import Gradebook, Item, unique_keys
from core.gradebook.sizes import check_class_size
from core.limits import MAX_ITEMS

if TYPE_CHECKING:
    import pandas as pd

_NUMERIC_KINDS = "biuf"


def from_frame(table: pd.DataFrame | NDArray[Any]) -> Gradebook:
    """A row a student, NaN for a blank. Numeric and boolean columns are items, the rest attributes.
    A table with nothing but words holds items of categories.

    A DataFrame's index names the students; an array's rows and columns are numbered from 1.
    """
    if getattr(table, "ndim", None) != 2:
        raise InputError("The data must be a table with a row for each student and a column for each item.")
    check_class_size(*table.shape)
    if isinstance(table, np.ndarray):
        if table.dtype.kind not in _NUMERIC_KINDS:
            raise InputError("The array does not hold numbers. Convert it to floats, with NaN for a blank.")
        students = _numbered(1, len(table) + 1, 1)
        names = [f"Item {number}" for number in range(1, table.shape[1] + 1)]
        return _gradebook(
            students,
            students,
            names,
            np.asarray(np.ma.filled(table.astype(np.float64, copy=False), np.nan)),
            {},
        )

    import pandas as pd

    attributes: dict[str, tuple[str, ...]] = {}
    if not all(dtype.kind in _NUMERIC_KINDS for dtype in set(table.dtypes.tolist())):
        table, attributes = _without_text(table)
    if isinstance(table.index, pd.RangeIndex):
        keys = students = _numbered(table.index.start, table.index.stop, table.index.step)
    else:
        students = tuple(map(str, table.index.tolist()))
        keys = (
            students
            if table.index.is_unique and table.index.dtype != object
            else tuple(unique_keys(students))
        )
    if attributes and len(table) and not table.shape[1]:
        return _of_categories(keys, students, attributes)
    scores = table.to_numpy(np.float64)
    return _gradebook(keys, students, [str(name) for name in table.columns.tolist()], scores, attributes)


@lru_cache(maxsize=4)
def _numbered(start: int, stop: int, step: int) -> tuple[str, ...]:
    return tuple(map(str, range(start, stop, step)))


def _without_text(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    # Numbers or booleans with None among them arrive as objects.
    table = table.convert_dtypes() if (table.dtypes == "object").any() else table
    numeric = np.array([dtype.kind in _NUMERIC_KINDS for dtype in table.dtypes])
    text = table.loc[:, ~numeric]
    cells = text.astype(object).where(text.notna(), "").to_numpy().T.tolist()
    headings = unique_keys([str(name) for name in text.columns])
    return table.loc[:, numeric], {
        h: tuple(map(str, values)) for h, values in zip(headings, cells, strict=True)
    }


def _of_categories(
    keys: tuple[str, ...], students: tuple[str, ...], columns: dict[str, tuple[str, ...]]
) -> Gradebook:
    """A column in which most values are one of a kind, such as a name, stays an attribute."""
    levels = {name: sorted(set(texts) - {""}) for name, texts in columns.items()}
    codes = {
        name: {word: float(code) for code, word in enumerate(words)}
        for name, words in levels.items()
        if len(words) <= len(students) / 2
    }
    scores = np.array([[words.get(text, np.nan) for text in columns[name]] for name, words in codes.items()])
    rest = {name: texts for name, texts in columns.items() if name not in codes}
    book = _gradebook(keys, students, list(codes), scores.T, rest)
    items = (replace(item, kind="categories", levels=tuple(codes[item.name].items())) for item in book.items)
    return replace(book, items=tuple(items))


def _gradebook(
    keys: tuple[str, ...],
    students: tuple[str, ...],
    names: list[str],
    values: Floats,
    attributes: dict[str, tuple[str, ...]],
) -> Gradebook:
    if not values.size:
        lacking = "rows" if names else "numeric column"
        raise InputError(f"The table has no {lacking}. Give a row for each student, with marks as numbers.")
    # Every method's declaration imports this module, and must not wait for Numba.
    from core.gradebook.passes import copy_by_rows

    scores, blanks, binary, infinite = copy_by_rows(values)
    if infinite:
        row, column = np.argwhere(np.isinf(scores))[0]
        raise InputError(
            f"Column “{names[column]}” is infinite in row {row + 1}. Replace it with a mark, or NaN for a "
            "blank."
        )
    items = tuple(map(_item, unique_keys(names), names, binary.tolist(), strict=True))
    return Gradebook(keys, students, items, scores, blanks, attributes=attributes)


@lru_cache(maxsize=MAX_ITEMS)
def _item(key: str, name: str, binary: bool) -> Item:
    """A script analyses the same columns again and again, and making them anew costs as much as the marks."""
    return Item(key, name, kind="binary" if binary else "marks")
