"""From a log to each student's tally of steps, a step being one activity and the next."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints, Labels, Mask
from core.clustering.sequences import SequencesOptions
from core.clustering.sequences.states import States, find_states
from core.errors import InputError
from core.gradebook.model import Gradebook, Item, counted, shortened, unique_keys
from core.gradebook.preparation import Prepared, chosen_columns, filter_rows
from core.results import SetAside

_MOST_STATES = 24
_MOST_CELLS = 12_000_000
_FEWEST_STEPS = 3
_MOST_SHOWN = 40  # steps, in profiles and on the map


@dataclass(frozen=True, eq=False, kw_only=True)
class PreparedSteps(Prepared):
    """Its `book` has a further item for each common step: how many in 100 of a student's steps are such.

    `tallies` has a column for each of the `cells` that occur in a table of (states + 1, states): a row for
    the state before, and a last row for the state in which a student starts.
    """

    states: tuple[str, ...]
    cells: Ints
    tallies: Floats


def prepare_steps(book: Gradebook, options: SequencesOptions) -> PreparedSteps:
    """Activities that are not among the chosen items are passed over, as if they had not happened."""
    if (events := book.events) is None:
        raise InputError(
            "Sequences need a log, with a row for each thing that a student did, but this file has a row for "
            "each student. Use a log with the columns Student, Activity and Time, or another method."
        )
    rows, columns = filter_rows(book, options.where), chosen_columns(book.items, options.items)
    chosen = np.isin(events.students, rows, kind="table") & np.isin(events.items, columns, kind="table")
    who, what = events.students[chosen], events.items[chosen]
    steps = np.maximum(np.bincount(who, minlength=len(book.students)) - 1, 0)
    enough = steps >= min(_FEWEST_STEPS, np.median(steps[steps > 0]) if steps.any() else 1)
    set_aside = tuple(
        SetAside(
            "student", book.student_keys[row], f"Not enough activity to place: {counted(steps[row], 'step')}"
        )
        for row in rows[~enough[rows]].tolist()
    )
    rows = np.flatnonzero(enough)
    if len(rows) < 2:
        raise InputError(
            f"The log has a sequence for {'only one student' if len(rows) else 'no student'}, and "
            "it takes at least two to compare. Use a log of the whole class, over a longer time."
        )
    who, what = who[enough[who]], what[enough[who]]
    order = who.argsort(kind="stable").astype(np.int32)
    used = np.bincount(what, minlength=len(book.items)) > 0
    who, what = _places(enough)[who[order]], _places(used)[what[order]]
    if used.sum() < 2:
        raise InputError(
            "The log has only one activity, so there is no order to compare. Choose more activities."
        )

    goes_on = who[1:] == who[:-1]
    states = find_states(
        [book.items[column] for column in np.flatnonzero(used).tolist()],
        what[:-1][goes_on],
        what[1:][goes_on],
        options.states,
        min(_MOST_STATES, math.isqrt(_MOST_CELLS // len(rows))),
    )
    size, path = len(states.names), states.of_item.astype(np.int32)[what]
    taken = np.append(np.int32(size), np.where(goes_on, path[:-1], size)) * size + path
    occurs = np.bincount(taken) > 0
    cells = np.flatnonzero(occurs)
    tallies = np.bincount(who * len(cells) + _places(occurs)[taken], minlength=len(rows) * len(cells))
    return _described(book, rows, states, cells, tallies.reshape(len(rows), -1).astype(np.float64), set_aside)


def _places(kept: Mask) -> Labels:
    """Each entry's place among those that are kept. Four bytes will do, and a log has millions of events."""
    return np.asarray(kept.cumsum() - 1, np.int32)


def _described(
    book: Gradebook, rows: Ints, states: States, cells: Ints, tallies: Floats, set_aside: tuple[SetAside, ...]
) -> PreparedSteps:
    size = len(states.names)
    steps = tallies[:, : cells.searchsorted(size**2)]
    lengths = steps.sum(axis=1)
    shown = np.sort(np.argsort(-steps.sum(axis=0), kind="stable")[:_MOST_SHOWN])
    shares = np.ascontiguousarray(100 * steps[:, shown] / lengths[:, None])
    names = [
        " → ".join(shortened(states.names[state], 40) for state in divmod(cell, size))
        for cell in cells[shown]
    ]
    items = tuple(Item(key, name, 100, "counts") for key, name in zip(unique_keys(names), names, strict=True))
    scores = np.hstack([book.scores, np.full((len(book.students), len(items)), np.nan)])
    scores[rows, len(book.items) :] = shares
    return PreparedSteps(
        matrix=shares - shares.mean(axis=0),
        rows=rows,
        columns=np.arange(len(items)) + len(book.items),
        centre=shares.mean(axis=0),
        spread=np.ones(len(items)),
        levels=lengths + shares[:, 0] / 1000,  # the busiest cluster comes first
        set_aside=set_aside,
        cautions=states.cautions,
        book=replace(
            book,
            items=book.items + items,
            scores=scores,
            blanks=np.isnan(scores).view(np.uint8),
            make_events=None,
        ),
        states=states.names,
        cells=cells,
        tallies=tallies,
    )
