"""Preparing marks for models that are not upset by an item on which nearly everyone is alike."""

from collections.abc import Callable

import numpy as np

from core.arrays import Floats
from core.gradebook.model import Gradebook, Item
from core.gradebook.preparation import Prepared, prepare
from core.options import Options

MOST_STEPS = 7


def prepare_keeping(
    book: Gradebook, options: Options, keep: Callable[[Item, Floats], bool], categories: bool = False
) -> Prepared:
    """As `prepare`, but an item that a guard would set aside stays if `keep` says so of it and its marks."""
    options = options.model_copy(update={"scale": "zscore"})
    prepared = prepare(book, options, categories)
    guarded = {entry.key for entry in prepared.set_aside if entry.what == "item" and entry.reversible}
    back = [
        item.key
        for at, item in enumerate(book.items)
        if item.key in guarded and keep(item, book.scores[:, at])
    ]
    if not back:
        return prepared
    return prepare(book, options.model_copy(update={"put_back": (*options.put_back, *back)}), categories)


def short_scale(marks: Floats) -> bool:
    """Whether marks lie within a few steps, as answers do and as work that is not yet due does not."""
    return bool(np.nanmax(marks) - np.nanmin(marks) < MOST_STEPS)
