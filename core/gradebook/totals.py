"""Finding the columns of a teacher's own sheet that are worked out from other columns."""

import re

import numpy as np

from core.arrays import Floats
from core.gradebook.codes import without_likely_codes
from core.gradebook.declaration import Plan
from core.gradebook.formulas import is_banded, is_rescaled, is_weighted_sum
from core.gradebook.text import fold
from core.gradebook.vocabulary import BAND_WORD, OUTCOME_WORD, SUMMARY_WORD, TASK

_ROWS = 60
_LEAST_ROWS = 6
_MOST_OUTCOMES, _MOST_PARTS = 20, 100
_LIKE_A_TOTAL = re.compile(rf".*{SUMMARY_WORD.pattern}( \S+)?")


def set_totals_aside(columns: dict[Plan, Floats]) -> list[str]:
    """Give the role of total to sums and averages of neighbouring items, and return cautions."""
    plans = list(columns)
    if len(plans) < 3:
        return []
    step = max(len(columns[plans[0]]) // _ROWS, 1)
    sample = np.array([values[::step] for values in columns.values()])
    filled = np.nan_to_num(sample)
    words = [fold(plan.name) for plan in plans]
    is_item = np.ones(len(plans), dtype=np.bool_)
    doubtful = []
    for slot in _suspects(filled, words):
        plan, announced = plans[slot], bool(SUMMARY_WORD.search(words[slot]))
        if plan.chosen:
            continue
        # In a few rows, `Sum of angles` may be a sum by chance.
        telling = announced and (
            sample.shape[1] >= _LEAST_ROWS or _LIKE_A_TOTAL.fullmatch(words[slot]) is not None
        )
        before, after = (np.flatnonzero(is_item[:slot]), slot + 1 + np.flatnonzero(is_item[slot + 1 :]))
        runs = (before[::-1], before, after)
        if any(_is_worked_out(sample[slot], sample[run], telling) for run in runs):
            plan.settle("total", "The sum or average of other columns")
        elif announced and _sums_up_namesakes(words[slot], words):
            plan.settle("total", "Named as the total or average of other columns")
        elif announced and SUMMARY_WORD.fullmatch(words[slot].split()[-1]):
            doubtful.append(plan)
        is_item[slot] = plan.role == "item"
    outcomes = [
        slot for slot, word in enumerate(words) if OUTCOME_WORD.search(word) or slot == len(plans) - 1
    ]
    # A formula may or may not pass over the codes for an absence.
    cleared = without_likely_codes(sample)
    for marks in (sample,) if np.array_equal(cleared, sample, equal_nan=True) else (sample, cleared):
        for slot in outcomes[-_MOST_OUTCOMES:]:
            parts = marks[np.flatnonzero(is_item[:slot])[-_MOST_PARTS:]]
            if (
                is_item[slot]
                and len(parts)
                and _is_an_outcome(marks[slot], words[slot], parts, marks[slot - 1])
            ):
                plans[slot].settle("total", "Worked out from the columns before it")
                is_item[slot] = plans[slot].role == "item"
    return [
        f"“{plan.name}” is read as an item, since it is not the sum or average of the columns beside it. "
        "If it is a total, say so on the Data page."
        for plan in doubtful
        if plan.role == "item"
    ]


def _is_an_outcome(column: Floats, name: str, parts: Floats, neighbour: Floats) -> bool:
    """Whether the column is a percentage, a weighted total or a grade that comes from the parts before it."""
    # Two items with the same marks are for the item analysis to point out.
    if ((parts == column) | np.isnan(parts + column)).all(axis=1).any():
        return False
    sums = np.nancumsum(parts[::-1], axis=0)[1:]
    means = sums / np.maximum(np.cumsum(~np.isnan(parts[::-1]), axis=0)[1:], 1)
    if not OUTCOME_WORD.search(name):
        return is_rescaled(column, np.vstack([sums[-1:], means[-1:]]))
    if is_rescaled(column, np.vstack([neighbour, sums, means])) or is_weighted_sum(column, parts):
        return True
    # A task that is passed or failed may well be passed by just the strongest students.
    is_a_hurdle = TASK.search(name) and len(np.unique(column[~np.isnan(column)])) <= 2
    sources = np.vstack([neighbour] if is_a_hurdle else [neighbour, sums[-1:], means[-1:]])
    return bool(BAND_WORD.search(name)) and is_banded(column, sources)


def _suspects(filled: Floats, words: list[str]) -> list[int]:
    """Columns with a telling name, or whose weighted sum is that of a run of other columns."""
    # Uneven weights make it all but impossible for two different columns to agree by chance.
    sums = filled @ np.sqrt(np.arange(2, filled.shape[1] + 2) + np.pi)
    running = np.concatenate([[0.0], np.cumsum(sums)])
    # With subtotals in between, a grand total is half of all that comes before it.
    ends = np.concatenate([running[:-1] - sums, running[1:] + sums, sums, 2 * sums])
    nearest = np.clip(np.searchsorted(ordered := np.sort(running), ends - 1e-7), 0, len(running) - 1)
    fits = (np.abs(ordered[nearest] - ends) < 1e-6).reshape(4, -1).any(axis=0)
    varied = (np.diff(np.sort(filled, axis=1), axis=1) > 0).sum(axis=1) >= 2
    return [
        slot for slot, word in enumerate(words) if (fits[slot] and varied[slot]) or SUMMARY_WORD.search(word)
    ]


def _is_worked_out(column: Floats, run: Floats, announced: bool) -> bool:
    """Whether the column is the sum of the first two or more of `run`; or their mean, if announced."""
    rows = ~np.isnan(column)
    if len(run) < 2 or rows.sum() < (2 if announced else _LEAST_ROWS):
        return False
    column, run = column[rows], run[:, rows]
    sums = np.nancumsum(run, axis=0)
    # A copy of one column plus columns of zeros is no sum.
    several = np.cumsum((np.nan_to_num(run) != 0).any(axis=1)) >= 2
    if (several & (np.abs(sums - column) < 1e-6).all(axis=1)).any():
        return True
    divisors = (np.maximum(np.cumsum(~np.isnan(run), axis=0), 1), np.arange(1, len(run) + 1)[:, None])
    # Among marks of only a few values, a column may well lie within half a point of a mean by chance.
    rounding = 0.5 if (column % 1 == 0).all() and len(np.unique(column)) >= _LEAST_ROWS else 0.051
    return announced and any(
        (several & (np.abs(sums / d - column) <= rounding).all(axis=1)).any() for d in divisors
    )


def _sums_up_namesakes(name: str, names: list[str]) -> bool:
    """`Quiz average` beside `Quiz 1` and `Quiz 2`."""
    stem = " ".join(SUMMARY_WORD.sub("", name).split()).removesuffix("s")
    return (
        bool(stem) and sum(other.startswith(stem) and not SUMMARY_WORD.search(other) for other in names) >= 2
    )
