"""The three signs. Each test pays for looking at a whole class, so that few are named by chance."""

from statistics import NormalDist

import numpy as np

from core.arrays import Floats, Ints
from core.classroom.conversations import Kind
from core.classroom.conversations.order import times_of
from core.gradebook.guards_sections import sections_of
from core.gradebook.model import Blank, Gradebook, shortened
from core.gradebook.preparation import Prepared, filter_rows, prepare
from core.options import Options
from core.progress import Listener, Progress

type Reasons = dict[int, str]  # by row of the gradebook, the most pressing first

_DUE = 0.6  # the share of a section who have done an item that is due
_MUCH_MISSING = 0.25
_FEWEST_STUDENTS = 10
_FEWEST_MARKS = 5
_FALSE_ALARMS = 0.04  # for each test, in a class of up to `_CLASS` students
_CLASS = 200
_PRIOR = 6  # marks' worth of the class's own unsteadiness that is mixed into a student's
_NOTABLE_DROP = 1.0  # standard deviations of an item
_NOTABLE_GAP = 1.8


def look(book: Gradebook, options: Options, progress: Listener) -> tuple[int, dict[Kind, Reasons]]:
    """The number of students, and who shows each sign that the file allows."""
    prepared, rows = prepare(book, options), filter_rows(book, options.where)
    progress(Progress(0.4, "Looking at each student"))
    found: dict[Kind, Reasons] = {"missing": _missing(book, prepared, rows)}
    items = [book.items[column] for column in prepared.columns]
    if len(prepared.rows) >= _FEWEST_STUDENTS and all(item.kind in ("marks", "binary") for item in items):
        if (times := times_of(items)) is not None:
            found["slipping"] = _slipping(book, prepared, times)
        named = {row for reasons in found.values() for row in reasons}
        unusual = _uneven(book, prepared) | _far_out(prepared)
        found["outlier"] = {row: reason for row, reason in unusual.items() if row not in named}
    return len(rows), found


def _missing(book: Gradebook, prepared: Prepared, rows: Ints) -> Reasons:
    """Blanks, and zeros that the guards took for no work. Excused or partly graded work is not missing."""
    cells = np.ix_(rows, prepared.columns)
    scores, blanks = book.scores[cells], book.blanks[cells]
    items = [book.items[column] for column in prepared.columns]
    if all(item.kind == "counts" for item in items):
        totals = np.nansum(scores, axis=1)
        usual = float(np.median(totals))
        quiet = (at for at in np.argsort(totals, kind="stable") if totals[at] < usual / 5 and usual >= 15)
        return {
            int(rows[at]): f"Little activity: {totals[at]:g} in all, where {usual:g} is usual."
            for at in quiet
        }

    unused = np.ones(scores.shape, np.bool_)
    unused[rows.searchsorted(prepared.rows)] = np.isnan(prepared.matrix)
    lacking = (blanks == Blank.EMPTY) | (blanks == Blank.ABSENT) | (unused & (scores == 0))
    lacking |= (blanks == Blank.UNGRADED).all(axis=1, keepdims=True)  # an attempt that was never finished
    due = lacking | (blanks == Blank.NOT_BLANK)
    sections = sections_of(book.attributes[prepared.split_by], rows) if prepared.split_by else rows * 0
    for section in range(sections.max() + 1):
        inside = sections == section
        due[inside] &= (due & ~lacking)[inside].mean(axis=0) >= _DUE
    lacking &= due
    counts, asked = lacking.sum(axis=1), due.sum(axis=1)
    shares = counts / np.maximum(asked, 1)
    much = (shares >= max(_MUCH_MISSING, 2.5 * shares.mean())) | (shares >= 0.5)
    much &= (counts >= 3) | ((counts == 2) & (shares >= 0.4))
    reasons = {}
    for at in sorted(np.flatnonzero(much).tolist(), key=lambda at: -shares[at]):
        what = "No mark, or a zero," if (scores[at, lacking[at]] == 0).any() else "No mark"
        names = ", ".join(shortened(items[column].name, 30) for column in np.flatnonzero(lacking[at])[:3])
        listed = "" if counts[at] == asked[at] else f": {names}{' and others' if counts[at] > 3 else ''}"
        reasons[int(rows[at])] = f"{what} on {counts[at]} of {asked[at]} items that most have done{listed}."
    return reasons


def _slipping(book: Gradebook, prepared: Prepared, times: Floats) -> Reasons:
    """A falling line through a student's z-scores, so that work which got harder for all does not count."""
    timed = np.flatnonzero(times == times)
    enough = np.flatnonzero((~np.isnan(prepared.matrix[:, timed])).sum(axis=1) >= _FEWEST_MARKS)
    if len(enough) < _FEWEST_STUDENTS:
        return {}
    marks = prepared.matrix[np.ix_(enough, timed)]
    when = np.where(np.isnan(marks), np.nan, times[timed])
    when -= np.nanmean(when, axis=1, keepdims=True)
    span = np.nansum(when**2, axis=1) + 1e-12
    slopes = np.nansum(when * marks, axis=1) / span
    freedom = (marks == marks).sum(axis=1) - 2
    squares = np.maximum(np.nanvar(marks, axis=1) * (freedom + 2) - slopes**2 * span, 0)
    variances = (squares + _PRIOR * squares.sum() / freedom.sum()) / (freedom + _PRIOR) + 1e-9
    falls = _as_normal(-slopes * np.sqrt(span / variances), freedom + 3 * _PRIOR)
    drops = -slopes * (np.nanmax(when, axis=1) - np.nanmin(when, axis=1))
    reasons = {}
    for at in _beyond(np.where(drops >= _NOTABLE_DROP, falls, 0)):
        order = [place for place in np.argsort(times[timed], kind="stable") if not np.isnan(marks[at, place])]
        ends = (order[: max(len(order) // 3, 2)], order[-max(len(order) // 3, 2) :])
        row = int(prepared.rows[enough[at]])
        early, late = (_standing(book, prepared, row, timed[end]) for end in ends)
        reasons[row] = (
            f"Went from {early} on the first {len(ends[0])} pieces of work to {late} on the latest."
        )
    return reasons


def _far_out(prepared: Prepared) -> Reasons:
    """A level far from everyone else's (Grubbs's test)."""
    levels, count = prepared.levels - prepared.levels.mean(), len(prepared.levels)
    others = np.maximum((levels**2).sum() - levels**2 * count / (count - 1), 1e-9) / (count - 2)
    gaps = _as_normal(np.abs(levels) * np.sqrt(count / (count - 1) / others), count - 2)
    # Marks trail off below, so the lowest of an ordinary class is further out than a bell curve has it.
    sides = np.where(levels > 0, "above", "below")
    return {
        int(prepared.rows[at]): f"Marks far {sides[at]} everyone else's, overall."
        for at in _beyond(gaps - 0.3)
        if np.count_nonzero(levels * np.sign(levels[at]) > 0.8 * abs(levels[at])) <= 2 + count // 1_000
    }


def _uneven(book: Gradebook, prepared: Prepared) -> Reasons:
    """Marks that swing far more than anyone else's. On right/wrong items a slip or a guess would do that."""
    graded = np.flatnonzero([book.items[column].kind == "marks" for column in prepared.columns])
    enough = np.flatnonzero((~np.isnan(prepared.matrix[:, graded])).sum(axis=1) >= _FEWEST_MARKS)
    if len(enough) < _FEWEST_STUDENTS:
        return {}
    gaps = prepared.matrix[np.ix_(enough, graded)]
    gaps -= np.nanmean(gaps, axis=1, keepdims=True)
    freedom = (gaps == gaps).sum(axis=1) - 1
    swings = np.cbrt(np.nansum(gaps**2, axis=1) / freedom)  # near to normal (Wilson and Hilferty)
    usual = float(np.median(swings))
    spread = np.maximum(1.48 * np.median(np.abs(swings - usual)), 1.25 * usual * np.sqrt(2 / 9 / freedom))
    reasons = {}
    for at in _beyond((swings - usual) / (spread + 1e-9)):
        if np.nanmax(np.abs(gaps[at])) >= _NOTABLE_GAP:
            row, places = int(prepared.rows[enough[at]]), (np.nanargmax(gaps[at]), np.nanargmin(gaps[at]))
            high, low = (
                f"{_standing(book, prepared, row, graded[[place]])} on "
                f"{shortened(book.items[prepared.columns[graded[place]]].name, 30)}"
                for place in places
            )
            reasons[row] = f"Unusually uneven marks: {high}, but {low}."
    return reasons


def _standing(book: Gradebook, prepared: Prepared, row: int, places: Ints) -> str:
    """A student's marks on some prepared columns beside the class's: `72% (class 65%)`."""
    columns = prepared.columns[places]
    own, usual = book.scores[row, columns], prepared.centre[places]
    maxima = np.array([book.items[column].max_points or np.nan for column in columns])
    if np.isnan(maxima).any():
        return f"{round(own.mean(), 1):g} (class {round(usual.mean(), 1):g})"
    return f"{(own / maxima).mean():.0%} (class {(usual / maxima).mean():.0%})"


def _as_normal(t: Floats, freedom: Ints | int) -> Floats:
    """The normal deviate that is as rare as Student's t (Wallace 1959)."""
    return np.asarray(
        np.sign(t) * (8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(t**2 / freedom))
    )


def _beyond(deviates: Floats) -> list[int]:
    """The places of those that are too large for chance in a class of this size, the largest first."""
    (places,) = (deviates > -NormalDist().inv_cdf(_FALSE_ALARMS / min(len(deviates), _CLASS))).nonzero()
    return sorted(places.tolist(), key=lambda at: -deviates[at])
