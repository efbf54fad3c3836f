"""From a gradebook to the table that is co-clustered, as counts or as scores."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats, Ints
from core.coclustering.table import Table
from core.errors import InputError
from core.gradebook.model import Gradebook, Item, counted
from core.gradebook.preparation import chosen_columns, filter_rows, guarded
from core.gradebook.scales import scale_ends
from core.options import Options
from core.results import SetAside
from core.sampling import sample_rows

_GLANCE_CELLS = 400_000
_LONG_TAIL = 0.28  # an item's mean over its highest value; marks press against their maximum, counts do not
_LARGEST_COUNT = 1e15


@dataclass(frozen=True, eq=False)
class Source:
    """`table` holds these `rows` and `columns` of the gradebook."""

    table: Table
    rows: Ints
    columns: Ints
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]


def source_of(book: Gradebook, options: Options, kind: Literal["auto", "counts", "scores"]) -> Source:
    """Counts are taken as they are. Scores pass the guards, and become shares of their maxima."""
    rows, columns = filter_rows(book, options.where), chosen_columns(book.items, options.items)
    items = [book.items[column] for column in columns.tolist()]
    if kind == "counts" or (kind == "auto" and all(item.kind == "counts" for item in items)):
        return _counts(book, rows, columns, ())
    if kind == "auto" and _look_like_counts(book, rows, columns, items):
        guess = "These numbers look like counts, and were taken as such. If they are marks, choose scores."
        return _counts(book, rows, columns, (guess,))
    return scores_of(book, options)


def scores_of(book: Gradebook, options: Options) -> Source:
    """Counts that stand beside marks, as when a log is joined to a gradebook, are set aside."""
    chosen = [book.items[column] for column in chosen_columns(book.items, options.items).tolist()]
    marked = tuple(item.key for item in chosen if item.kind != "counts")
    mixed = 0 < len(marked) < len(chosen)
    tallies = [item.key for item in chosen if mixed and item.kind == "counts"]
    kept = guarded(book, options.model_copy(update={"items": marked}) if mixed else options)
    full, cautions = full_marks(book, kept.columns)
    # Under negative marking, or in standardised scores, the lowest mark is where nothing is earned.
    floor = np.minimum(kept.table.lowest, 0)
    shares = kept.marks - floor
    shares /= np.where(full > 0, full, kept.table.highest) - floor
    table = Table.of(np.minimum(shares, 1, out=shares), scores=True)
    set_aside = *(SetAside("item", key, "It holds counts, not marks") for key in tallies), *kept.set_aside
    return Source(table, kept.rows, kept.columns, set_aside, (*kept.cautions, *cautions))


def full_marks(book: Gradebook, columns: Ints) -> tuple[Floats, list[str]]:
    """What these items are out of, and a caution if some of that is a guess.

    A guess is the highest mark in the whole file, so that it does not move with the filter.
    """
    items = [book.items[column] for column in columns.tolist()]
    full = np.array([np.nan if item.max_points is None else item.max_points for item in items], np.float64)
    full[np.isnan(full) & np.array([item.kind == "binary" for item in items], np.bool_)] = 1
    unknown = np.flatnonzero(np.isnan(full))
    if not len(unknown):
        return full, []
    full[unknown] = np.fmax.reduce(book.scores, axis=0, initial=0)[columns[unknown]]
    ends = scale_ends(book)
    for place, item in enumerate(items):
        if item.key in ends:
            full[place] = ends[item.key][1]
    return full, [
        f"The file gives no maximum for {counted(len(unknown), 'item')}, so the highest mark in the class "
        "stands for full marks. Maxima can be set on the Data page."
    ]


def _look_like_counts(book: Gradebook, rows: Ints, columns: Ints, items: Sequence[Item]) -> bool:
    if not len(rows) or any(item.max_points or item.kind in ("ordinal", "categories") for item in items):
        return False
    glance = book.scores[np.ix_(rows[sample_rows(len(rows), _GLANCE_CELLS // len(columns))], columns)]
    blank = np.isnan(glance)
    # A pivoted tally has blanks for its zeros, and mostly ones and twos besides.
    if blank.any() and (blank.all() or (glance == 0).any() or np.median(glance[~blank]) > 2):
        return False
    glance[blank] = 0
    means, highest = glance.mean(axis=0), glance.max(axis=0)
    used = highest > 0
    if not used.any() or statistics.median((means[used] / highest[used]).tolist()) >= _LONG_TAIL:
        return False
    return bool(glance.min() >= 0 and not (glance % 1).any() and len(np.unique(glance)) >= 5)


def _counts(book: Gradebook, rows: Ints, columns: Ints, cautions: tuple[str, ...]) -> Source:
    worded = np.array([book.items[column].kind == "categories" for column in columns.tolist()])
    set_aside = [
        SetAside("item", book.items[at].key, "It holds categories") for at in columns[worded].tolist()
    ]
    columns = columns[~worded]
    whole = (len(rows), len(columns)) == book.scores.shape
    matrix = book.scores if whole else book.scores[np.ix_(rows, columns)]
    # One pass finds the counts, the blanks and whatever is negative.
    table = Table.of(matrix, scores=False)
    values = table.values
    if len(wrong := np.flatnonzero((values < 0) | (values > _LARGEST_COUNT))):
        raise InputError(
            f"“{book.items[columns[table.columns[wrong[0]]]].name}” holds {values[wrong[0]]:g}, which cannot "
            "be a count. Leave that item out, or take the table as scores."
        )
    if blanks := int(np.count_nonzero(np.isnan(values))):
        cautions += (f"In a table of counts a blank is none. This one has {counted(blanks, 'blank')}.",)
        table = Table.of(np.nan_to_num(matrix), scores=False)
    live_rows, live_columns = table.row_sums > 0, table.column_sums > 0
    if live_rows.sum() < 2:
        raise InputError("It takes at least two students with counts above zero. Use the whole class.")
    if not (live_rows.all() and live_columns.all()):
        table = table.take(np.flatnonzero(live_rows)).turned().take(np.flatnonzero(live_columns)).turned()
    why = "Every count is zero"
    set_aside += [SetAside("item", book.items[at].key, why) for at in columns[~live_columns].tolist()]
    set_aside += [SetAside("student", book.student_keys[at], why) for at in rows[~live_rows].tolist()]
    return Source(table, rows[live_rows], columns[live_columns], tuple(set_aside), cautions)
