"""Factor scores in place of marks, as what a clustering starts from."""

from dataclasses import replace

import numpy as np

from core.factors.exploratory.scores import factor_scores
from core.gradebook.model import Gradebook, Item, shortened, unique_keys
from core.gradebook.preparation import Prepared


def on_factors(book: Gradebook, marks: Prepared, factors: int, seed: int) -> Prepared:
    """Each factor becomes an item, named after the two items that follow it most closely."""
    items = [book.items[column] for column in marks.columns]
    scores = factor_scores(
        book.scores[np.ix_(marks.rows, marks.columns)] + 0 * marks.matrix, factors, seed, items
    )
    filled = np.nan_to_num(marks.matrix)
    closest = np.argsort(-np.abs(scores.T @ filled) / np.linalg.norm(filled, axis=0), axis=1)[:, :2]
    numbered = [f"Factor {number + 1}" for number in range(factors)]
    keys = unique_keys([*(item.key for item in book.items), *numbered])[-factors:]
    added = [
        Item(key, f"{name} ({', '.join(shortened(items[at].name, 14) for at in places)})")
        for key, name, places in zip(keys, numbered, closest, strict=True)
    ]
    everyone = np.full((len(book.students), factors), np.nan)
    everyone[marks.rows] = scores
    derived = replace(
        book,
        items=(*book.items, *added),
        scores=np.hstack([book.scores, everyone]),
        blanks=np.hstack([book.blanks, np.isnan(everyone).view(np.uint8)]),
    )
    centre = scores.mean(axis=0)
    return replace(
        marks,
        matrix=np.ascontiguousarray(scores - centre),
        columns=len(book.items) + np.arange(factors),
        centre=centre,
        spread=np.ones(factors),
        book=derived,
        marks=marks.matrix,
    )
