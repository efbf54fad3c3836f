"""Whether a column follows from others by a formula other than their plain sum or mean."""

import numpy as np

from core.arrays import Floats

_BY_CHANCE = 1e-4
_LEAST_ROWS, _LEAST_VALUES = 10, 5
_FIT_SLACK = 1.5  # a fit to rounded numbers misses some by more than their rounding


def is_rescaled(column: Floats, sources: Floats) -> bool:
    """Whether the column is a rounded multiple of one of the sources, as a percentage is."""
    rounding = _rounding(column)
    with np.errstate(divide="ignore", invalid="ignore"):
        known = ~np.isnan(sources + column)
        factors = np.where(known, column, 0).sum(axis=1) / np.where(known, sources, 0).sum(axis=1)
        fits = ~(np.abs(factors[:, None] * sources - column) > _FIT_SLACK * rounding).any(axis=1)
    return any(
        _is_no_chance(column[known[at]], sources[at, known[at]][:, None], rounding)
        for at in np.flatnonzero(fits & np.isfinite(factors)).tolist()
    )


def is_weighted_sum(column: Floats, parts: Floats) -> bool:
    """Whether some weights give the column, with a blank as 0 or among the students who have none."""
    rounding = _rounding(column)
    for filled in (np.nan_to_num(parts), parts):
        rows = ~np.isnan(column + filled.sum(axis=0))
        wanted, given = column[rows], filled[:, rows].T
        if _is_no_chance(wanted, given, rounding):
            weights = np.linalg.lstsq(given, wanted)[0]
            if np.abs(given @ weights - wanted).max() <= _FIT_SLACK * rounding:
                return True
    return False


def is_banded(column: Floats, sources: Floats) -> bool:
    """Whether the order on one of the sources settles the column, as for a letter, a pass or a rank."""
    for source in sources:
        rows = ~np.isnan(column + source)
        order = np.argsort(source[rows])
        rises, steps = np.diff(source[rows][order]) > 1e-9, np.diff(column[rows][order])
        if rises.sum() + 1 < _LEAST_VALUES or rows.sum() < _LEAST_ROWS or steps[~rises].any():
            continue
        # One student who fails may well be the weakest elsewhere too.
        varied = rows.sum() - np.unique(column[rows], return_counts=True)[1].max() > 2
        if varied and ((steps >= 0).all() or (steps <= 0).all()):
            return True
    return False


def _rounding(column: Floats) -> float:
    known = column[~np.isnan(column)]
    return next((0.5 / 10**digits for digits in (0, 1) if (known.round(digits) == known).all()), 0.005)


def _is_no_chance(column: Floats, given: Floats, rounding: float) -> bool:
    """Whether even a closely related item would hardly fit this well in so many different rows."""
    if len(column) <= given.shape[1] or len(np.unique(column)) < _LEAST_VALUES:
        return False
    free_rows = len(np.unique(given, axis=0)) - given.shape[1]
    return bool(free_rows > 2 and min(2 * _FIT_SLACK * rounding / column.std(), 1) ** free_rows < _BY_CHANCE)
