"""The marks that factor and item analysis work on, in the file's own units."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.errors import InputError
from core.factors.correlations import moments
from core.factors.redundancy import find_redundancy
from core.gradebook.model import Gradebook, Item
from core.gradebook.preparation import chosen_columns, guarded
from core.gradebook.text import quoted
from core.options import Options
from core.results import SetAside


@dataclass(frozen=True, eq=False)
class Marks:
    """The gradebook's `rows` on every chosen item that holds marks, even one that a guard set aside.

    `placed` students have enough marks for a score; the few marks of the others still count for the items.
    `modelled` items suit a factor model. `repeats` says by column why an item only repeats others.
    """

    values: Floats
    rows: Ints
    items: tuple[Item, ...]
    placed: Mask
    modelled: Mask
    repeats: dict[int, str]
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each item's mean and standard deviation."""
        return moments(self.values)

    @cached_property
    def ranges(self) -> tuple[Floats, Floats]:
        """Each item's lowest mark and its highest."""
        return np.fmin.reduce(self.values), np.fmax.reduce(self.values)

    def for_model(self) -> Marks:
        """Only the modelled items."""
        if self.modelled.all():
            return self
        items = tuple(compress(self.items, self.modelled))
        values = self.values.compress(self.modelled, axis=1)
        return replace(self, values=values, items=items, modelled=np.ones(len(items), np.bool_), repeats={})


def gather(book: Gradebook, options: Options, most_items: int) -> Marks:
    """As `guarded`, with a further guard against copies and totals."""
    chosen = chosen_columns(book.items, options.items)
    if len(chosen) > most_items:
        raise InputError(
            f"This analysis takes up to {most_items:,} items, and there are {len(chosen):,}. Choose fewer."
        )
    kept = guarded(book, options)
    rows = _with_thin_rows(book, kept.rows, kept.set_aside)
    placed = _among(rows, kept.rows)
    values = book.scores.take(chosen, axis=1)
    values = values if len(rows) == len(values) else values.take(rows, axis=0)
    if any(entry.what == "marks" for entry in kept.set_aside):
        lines, places = np.isnan(kept.marks).nonzero()
        values[placed.nonzero()[0][lines], chosen.searchsorted(kept.columns)[places]] = np.nan
    has_marks = (values == values).any(axis=0) & [book.items[at].kind != "categories" for at in chosen]
    if not has_marks.all():
        values, chosen = values.compress(has_marks, axis=1), chosen[has_marks]
    items, modelled = tuple(book.items[column] for column in chosen), _among(chosen, kept.columns)

    (varied,) = moments(values)[1].nonzero()
    redundancy = find_redundancy(values.take(varied, axis=1), [items[column].name for column in varied])
    found = {int(varied[place]): reason for place, reason in redundancy.reasons.items()}
    repeats = {
        column: reason
        for column, reason in found.items()
        if options.guards and not {items[column].key, items[column].name} & set(options.put_back)
    }
    set_aside = [SetAside("item", items[at].key, why, True) for at, why in repeats.items() if modelled[at]]
    modelled[list(repeats)] = False
    cautions = [
        *kept.cautions,
        *(
            f"{quoted([items[column].name])} distorts the result, so leave it out. {reason}."
            for column, reason in found.items()
            if column not in repeats
        ),
        *(
            f"Any one of {quoted([items[varied[place]].name for place in tied], 6)} can be worked out "
            "from the others. Leave one of them out."
            for tied in redundancy.tied
        ),
    ]
    return Marks(
        values, rows, items, placed, modelled, repeats, (*kept.set_aside, *set_aside), tuple(cautions)
    )


def _among(places: Ints, others: Ints) -> Mask:
    """As `np.isin`, which takes longer than the analysis of a small class. Both are sorted."""
    return np.asarray(others.take(others.searchsorted(places), mode="clip") == places)


def _with_thin_rows(book: Gradebook, rows: Ints, set_aside: tuple[SetAside, ...]) -> Ints:
    """Students with too few marks to place, unless a guard has doubts about those marks."""
    thin = {entry.key for entry in set_aside if entry.what == "student" and not entry.reversible}
    thin -= {entry.key for entry in set_aside if entry.what == "marks"}
    if not thin:
        return rows
    others = np.array([row for row, key in enumerate(book.student_keys) if key in thin], np.int64)
    return np.union1d(rows, others[~np.isnan(book.scores[others]).all(axis=1)])
