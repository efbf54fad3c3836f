"""The passes over every mark that come before any analysis. Large tables are spread over the cores."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Mask
from core.kernels import kernel
from core.threads import over_rows

_BAND = 128  # columns that are turned together, within the processor's cache
_COUNT, _SUM, _SQUARES, _LOWEST, _HIGHEST = range(5)


def copy_by_rows(values: Floats) -> tuple[Floats, NDArray[np.uint8], Mask, bool]:
    """The values in C order, their blanks, which columns hold only 0 and 1, and whether any is infinite."""
    scores, blanks = np.empty(values.shape), np.empty(values.shape, np.uint8)

    def copy(start: int, end: int) -> tuple[Floats, int]:
        for first in range(0, values.shape[1], _BAND):
            scores[start:end, first : first + _BAND] = values[start:end, first : first + _BAND]
        return _look_over(scores, blanks, start, end)

    others, infinite = zip(*over_rows(copy, *values.shape), strict=True)
    return scores, blanks, reduce(np.add, others) == 0, any(infinite)


def summarise(scores: Floats) -> tuple[Floats, Ints, Ints]:
    """Each item's count, mean, standard deviation, lowest and highest; each student's marks and zeros."""
    origin, tallies = _first_marks(scores), np.empty((2, len(scores)), np.int64)
    parts = over_rows(lambda start, end: _add_up(scores, origin, tallies, start, end), *scores.shape)
    return _combine(np.array(parts), origin), tallies[0], tallies[1]


def scaled(scores: Floats, centre: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """`(scores - centre) / spread`, and the sum of each of its rows."""
    matrix, sums = np.empty(scores.shape), np.empty(len(scores))
    over_rows(lambda start, end: _scale(scores, centre, spread, matrix, sums, start, end), *scores.shape)
    return matrix, sums


@kernel
def majorities(scores: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """For each item, the mark that most of these students have, if any does, and the share who have it."""
    items = scores.shape[1]
    marks, leads, agreeing, seen = np.zeros(items), np.zeros(items), np.zeros(items), np.zeros(items)
    for student in rows:  # Boyer and Moore's vote
        row = scores[student]
        for item in range(items):
            present = row[item] == row[item]
            marks[item] = row[item] if present & (leads[item] == 0) else marks[item]
            leads[item] += 1.0 if row[item] == marks[item] else -1.0 if present else 0.0
            seen[item] += 1.0 if present else 0.0
    for student in rows:
        row = scores[student]
        for item in range(items):
            agreeing[item] += 1.0 if row[item] == marks[item] else 0.0
    for item in range(items):
        agreeing[item] /= max(seen[item], 1.0)
    return marks, agreeing


@kernel
def _look_over(scores: Floats, blanks: NDArray[np.uint8], start: int, end: int) -> tuple[Floats, int]:
    """Fill `blanks`. Count each item's marks that are neither 0 nor 1, and all that are infinite."""
    items = scores.shape[1]
    others, infinite = np.zeros(items), 0
    for student in range(start, end):
        row, blank = scores[student], blanks[student]
        for item in range(items):
            others[item] += 1.0 if abs(row[item] * (row[item] - 1)) > 0 else 0.0
            infinite += abs(row[item]) == np.inf
        for item in range(items):
            blank[item] = row[item] != row[item]
    return others, infinite


@kernel
def _first_marks(scores: Floats) -> Floats:
    """A mark of each item: summing from it loses no digits."""
    origin = np.zeros(scores.shape[1])
    for item in range(len(origin)):
        for student in range(len(scores)):
            if not np.isnan(scores[student, item]):
                origin[item] = scores[student, item]
                break
    return origin


@kernel
def _add_up(scores: Floats, origin: Floats, tallies: Ints, start: int, end: int) -> Floats:
    items = len(origin)
    part = np.zeros((5, items))
    counts, sums, squares = part[_COUNT], part[_SUM], part[_SQUARES]
    lowest, highest = part[_LOWEST], part[_HIGHEST]
    for item in range(items):
        lowest[item], highest[item] = np.inf, -np.inf
    for student in range(start, end):
        row, count, nothing = scores[student], 0, 0
        for item in range(items):
            present = not np.isnan(row[item])
            gap = row[item] - origin[item] if present else 0.0
            count += present
            nothing += row[item] == 0
            counts[item] += present
            sums[item] += gap
            squares[item] += gap * gap
        for item in range(items):
            lowest[item] = row[item] if row[item] < lowest[item] else lowest[item]
            highest[item] = row[item] if row[item] > highest[item] else highest[item]
        tallies[0, student], tallies[1, student] = count, nothing
    return part


@kernel
def _combine(parts: Floats, origin: Floats) -> Floats:
    """Means take the place of the sums, and deviations that of the squares."""
    whole: Floats = parts[0]
    for item in range(len(origin)):
        for part in range(1, len(parts)):
            for total in (_COUNT, _SUM, _SQUARES):
                whole[total, item] += parts[part, total, item]
            whole[_LOWEST, item] = min(whole[_LOWEST, item], parts[part, _LOWEST, item])
            whole[_HIGHEST, item] = max(whole[_HIGHEST, item], parts[part, _HIGHEST, item])
        count, shift = whole[_COUNT, item], whole[_SUM, item] / whole[_COUNT, item]
        whole[_SQUARES, item] = np.sqrt((whole[_SQUARES, item] - shift * whole[_SUM, item]) / (count - 1))
        whole[_SUM, item] = origin[item] + shift
    return whole


@kernel
def _scale(
    scores: Floats, centre: Floats, spread: Floats, matrix: Floats, sums: Floats, start: int, end: int
) -> None:
    for student in range(start, end):
        row, out, running = scores[student], matrix[student], 0.0
        for item in range(len(row)):
            value = (row[item] - centre[item]) / spread[item]
            out[item] = value
            running += 0.0 if np.isnan(value) else value
        sums[student] = running
