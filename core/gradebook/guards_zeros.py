"""The guard against zeros that stand for no work: students who withdrew or stopped, and stray zeros.

Earned zeros come with marks that are nearly as low. A zero is suspect where the student's other marks lead
one to expect far more, and such near misses are lacking.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.gradebook.guards import Finding, Table, zeros_as_blanks
from core.gradebook.guards_items import LOW_SHARE, earned_by_those_ahead, full_marks
from core.kernels import kernel
from core.sampling import sample_rows

_SAMPLE = 400  # students from whom the items are learnt
_FEWEST_STUDENTS = 8
_FEWEST_ITEMS = 3
# Surprise is how far above zero a mark was expected, in standard deviations.
_NOTED = 1.75
_SUSPECT = 2.5
_CERTAIN = 4.0  # for a lone zero
_STOPPED = 4.5  # for a run of zeros together
_RUN_SHARE = 0.2  # of a student's marks
_LOW_WORK = 0.45  # of the class's marks; a student below it may well earn a zero
# Shares of an item's marks.
_MANY_NEAR_MISSES = 0.08
_COMMON_ZEROS = 0.12
_WIDESPREAD_ZEROS = 0.3

# Rows of the items' model. Its means and deviations leave the zeros out.
_MEAN, _DEVIATION, _STEP, _WEIGHT, _ZEROS, _LOW, _COUNT = range(7)


class _Survey(NamedTuple):
    """The zeros and near misses that came as a surprise, as flat indexes, and each student's level."""

    cells: Ints
    surprises: Floats
    levels: Floats


def missing_work(table: Table) -> Finding:
    """Students who withdrew or stopped if there are any, and otherwise suspect zeros."""
    if table.lowest.all() or len(table.rows) < _FEWEST_STUDENTS or table.is_quiz:
        return Finding()
    graded = table.is_work & ~table.right_wrong
    if np.count_nonzero(graded) < _FEWEST_ITEMS:
        return Finding()
    (several,) = (table.zeros >= 2).nonzero()
    several = several[table.zeros[several] >= _RUN_SHARE * table.marks[several]]
    if len(several) and (withdrawn := _withdrawn(table, several, graded)):
        return Finding(students=withdrawn)

    sample = sample_rows(len(table.rows), _SAMPLE)
    model, within = _item_model(table.scores, sample, graded)
    survey = _Survey(*_survey(table.scores, sample, model, within))
    if not len(several) and _threshold(survey.surprises, table.scores.take(survey.cells) == 0) == np.inf:
        return Finding()
    earned = graded & _earned_zeros(table, sample, model, survey)
    if np.count_nonzero(earned) * 2 > np.count_nonzero(graded):
        return Finding()

    doubtful = graded & ~earned & ~table.kept_items
    wanted = doubtful[survey.cells % len(graded)]
    threshold = _threshold(survey.surprises[wanted], table.scores.take(survey.cells[wanted]) == 0)
    if len(sample) < len(table.rows):
        rows = several if threshold == np.inf else table.zeros.nonzero()[0]
        survey = _Survey(*_survey(table.scores, np.ascontiguousarray(rows), model, within))
    wanted = doubtful[survey.cells % len(graded)] & (table.scores.take(survey.cells) == 0)
    zeros, surprises = survey.cells[wanted], survey.surprises[wanted]
    # An item that many lack says nothing about any one student.
    personal = doubtful & (model[_ZEROS] < _WIDESPREAD_ZEROS * model[_COUNT])
    if stopped := _stopped(table, several, personal, zeros, surprises, threshold):
        return Finding(students=stopped)
    return zeros_as_blanks(
        table, zeros[surprises >= threshold], "beside the other marks, that looks like missing work"
    )


def _withdrawn(table: Table, several: Ints, graded: Mask) -> dict[int, str]:
    """Nothing but zeros, unless that is only the far end of a class whose marks reach down to zero."""
    zeros, marks = table.zeros[several], table.marks[several]
    rows = several[(zeros == marks) & (zeros >= _FEWEST_ITEMS) & ~table.kept_students[several]]
    if not len(rows):
        return {}
    theirs = table.scores[several[(zeros < marks) & (zeros >= 0.4 * marks)]][:, graded]
    shares = np.where(theirs > 0, theirs / table.highest[graded], 0).sum(axis=1)
    if np.count_nonzero(shares < 0.35 * (theirs > 0).sum(axis=1)) >= max(len(rows) / 2, 2):
        return {}
    others = table.scores[sample_rows(len(table.rows), _SAMPLE)][:, graded] / table.means[graded]
    others = others[(others > 0).any(axis=1)]
    relative = others[others == others]
    if (
        len(others)
        and relative.std() > 0.5 * relative.mean()
        and np.nanmean(others, axis=1).min() < relative.mean() / 3
    ):
        return {}
    return dict.fromkeys(rows.tolist(), "Zero on every item, as for a student who withdrew")


def _earned_zeros(table: Table, sample: Ints, model: Floats, survey: _Survey) -> Mask:
    """Items whose zeros come with low marks, or go to the students who are behind on the rest."""
    zeros, low, counts = model[_ZEROS], model[_LOW], model[_COUNT]
    near = np.bincount(survey.cells[table.scores.take(survey.cells) > 0] % len(zeros), minlength=len(zeros))
    earned: Mask = near >= np.maximum(_MANY_NEAR_MISSES * counts, 2)
    common = zeros >= np.maximum(_COMMON_ZEROS * counts, 3)
    if common.any():
        enough = np.minimum(zeros / 6, (counts - zeros) / 10)
        throughout = low[common].sum() >= max(enough[common].sum(), 2)
        hard = model[_MEAN] <= LOW_SHARE * full_marks(table)
        earned |= common & ((low >= np.maximum(enough, 2)) | throughout | hard)
        for column in np.flatnonzero(~earned & common & (zeros >= _WIDESPREAD_ZEROS * counts)):
            earned[column] = earned_by_those_ahead(table.scores[sample, column], survey.levels)
    return earned


def _threshold(surprises: Floats, zero: Mask) -> float:
    """The surprise from which zeros most outnumber near misses, each of which counts for two."""
    order = (-surprises).argsort(kind="stable")[: np.count_nonzero(surprises >= _SUSPECT)]
    if not len(order):
        return np.inf
    lead = (zero[order] * 3 - 2).cumsum()
    best = lead.argmax()
    least = float(surprises[order[best]])
    if lead[best] >= 3:
        return least
    certain = lead[: np.count_nonzero(surprises >= _CERTAIN)]
    return _CERTAIN if len(certain) and certain[-1] > 0 else np.inf


def _stopped(
    table: Table, several: Ints, personal: Mask, zeros: Ints, surprises: Floats, threshold: float
) -> dict[int, str]:
    """Students whose marks end in a run of surprising zeros, or half of whose marks are suspect zeros."""
    rows, order = several[~table.kept_students[several]], np.flatnonzero(personal)
    if not len(rows) or not len(zeros):
        return {}
    if all(dates := [table.items[column].date or "" for column in order]):
        order = order[np.argsort(dates, kind="stable")]
    scores, cells = table.scores[np.ix_(rows, order)], rows[:, None] * len(personal) + order
    places = zeros.searchsorted(cells).clip(max=len(zeros) - 1)
    surprise = np.where(zeros[places] == cells, surprises[places], 0)
    marks, zero = (scores == scores).sum(axis=1), scores == 0
    run = zero & ~np.logical_or.accumulate(scores[:, ::-1] > 0, axis=1)[:, ::-1]
    lengths, together = run.sum(axis=1), (surprise * run).sum(axis=1)
    ended = lengths >= np.maximum(_RUN_SHARE * marks, 2)
    ended &= together >= np.maximum(2 * lengths, _STOPPED * np.sqrt(lengths))
    lacking = (surprise >= threshold).sum(axis=1) >= np.maximum(marks / 2, 2)
    return {
        int(rows[place]): f"Zero on the last {lengths[place]} items, as for a student who stopped"
        if ended[place]
        else f"Zero on {table.zeros[rows[place]]} items, which looks like missing work"
        for place in np.flatnonzero(ended | lacking)
    }


@kernel
def _item_model(scores: Floats, sample: Ints, graded: Mask) -> tuple[Floats, float]:
    """The model of each item, and the share of the marks' variance that a student's level leaves open."""
    items = scores.shape[1]
    model, sums = np.zeros((7, items)), np.zeros((3, items))
    means, steps, weights, zeros = model[_MEAN], model[_STEP], model[_WEIGHT], model[_ZEROS]
    counts, low, totals, squares, before = model[_COUNT], model[_LOW], sums[0], sums[1], sums[2]
    for item in range(items):
        steps[item] = np.inf
    for student in sample:
        row = scores[student]
        for item in range(items):
            mark = row[item] if row[item] > 0 else 0.0
            counts[item] += 1.0 if row[item] == row[item] else 0.0
            zeros[item] += 1.0 if row[item] == 0 else 0.0
            totals[item] += mark
            squares[item] += mark * mark
        for item in range(items):
            gap = abs(row[item] - before[item])
            steps[item] = gap if (gap > 0) & (gap < steps[item]) else steps[item]
            before[item] = row[item] if row[item] > 0 else before[item]
    for item in range(items):
        count = counts[item] - zeros[item]
        if graded[item] and count > 1:
            means[item] = totals[item] / count
            variance = (squares[item] - totals[item] * means[item]) / (count - 1)
            model[_DEVIATION, item] = np.sqrt(abs(variance) + steps[item] * steps[item] / 12)
            weights[item] = 1 / model[_DEVIATION, item]
        else:
            steps[item] = -np.inf

    within = freedom = 0.0
    for student in sample:
        row, count, total, square = scores[student], 0.0, 0.0, 0.0
        for item in range(items):
            used = row[item] * weights[item] > 0
            standing = (row[item] - means[item]) * weights[item] if used else 0.0
            count += 1.0 if used else 0.0
            total += standing
            square += standing * standing
            low[item] += 1.0 if used & ((row[item] <= steps[item]) | (row[item] * 3 <= means[item])) else 0.0
        if count > 1:
            within, freedom = within + square - total * total / count, freedom + count - 1
    return model, 0.02 + 0.98 * within / freedom if within < freedom else 1.0


@kernel
def _survey(scores: Floats, rows: Ints, model: Floats, within: float) -> tuple[Ints, Floats, Floats]:
    """Expect each mark of these students from its item and from their level."""
    items, means, steps, weights = scores.shape[1], model[_MEAN], model[_STEP], model[_WEIGHT]
    cells, surprises = np.empty(len(rows) * items, np.int64), np.empty(len(rows) * items)
    levels, found = np.zeros(len(rows)), 0
    for place in range(len(rows)):
        row, count, own, usual, low = scores[rows[place]], 0.0, 0.0, 0.0, 0
        for item in range(items):
            used = row[item] * weights[item] > 0
            count += 1.0 if used else 0.0
            own += row[item] * weights[item] if used else 0.0
            usual += means[item] * weights[item] if used else 0.0
            low += (row[item] <= steps[item]) | (row[item] * 2 <= means[item])
        trust = (1 - within) * count / ((1 - within) * count + within)
        levels[place] = (own - usual) * trust / count if count else 0.0
        if low and own > _LOW_WORK * usual:
            doubt = np.sqrt(within + (1 - within) * (1 - trust))
            for item in range(items):
                if row[item] <= steps[item] or row[item] * 2 <= means[item]:
                    # Both ways of expecting a mark must agree that it is high: by adding and by scaling.
                    added, scaled = (
                        means[item] + levels[place] * model[_DEVIATION, item],
                        means[item] * own / usual,
                    )
                    expected = added if added < scaled else scaled
                    surprise = expected * weights[item] / doubt
                    if surprise >= _NOTED and (row[item] <= steps[item] or row[item] * 3 <= expected):
                        cells[found], surprises[found] = rows[place] * items + item, surprise
                        found += 1
    return cells[:found], surprises[:found], levels
