"""Polychoric correlations, of which the tetrachoric is the case of two marks.

Thresholds come from each item's own margin, and then each pair's likelihood is maximised.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from core.arrays import Floats, Ints
from core.kernels import inner, kernel
from core.progress import Report
from core.threads import spread

_MOST_LEVELS = 12  # an item with more is cut into this many bands of equal size
_SIDE = _MOST_LEVELS + 1
_BLANK = _MOST_LEVELS
_WIDEST_ANGLE = math.asin(0.999)
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_IMPOSSIBLE = 1e-11  # a cell's probability below this is lost in rounding
_CELLS_PER_TASK = 20_000_000


@dataclass(frozen=True, eq=False)
class Levels:
    """Marks as ranks from 0, a row an item. `shares` is who ranks below each level, and `cuts` that as z."""

    codes: NDArray[np.uint8]
    counts: Ints
    shares: Floats
    cuts: Floats


def as_levels(marks: Floats) -> Levels:
    """Every column must have two different marks."""
    students, items = marks.shape
    codes = np.full((items, students), _BLANK, np.uint8)
    counts, shares = np.empty(items, np.int64), np.ones((items, _SIDE))
    for item, column in enumerate(marks.T):
        present = column == column
        values, sizes = np.unique(column[present], return_counts=True)
        below = (sizes.cumsum() - sizes) / sizes.sum()
        if len(values) > _MOST_LEVELS:
            middles = below + sizes / sizes.sum() / 2
            _, firsts = np.unique((middles * _MOST_LEVELS).astype(int), return_index=True)
            values, below = values[firsts], below[firsts]
        codes[item, present] = values.searchsorted(column[present], side="right") - 1
        counts[item], shares[item, : len(values)] = len(values), below
    return Levels(codes, counts, shares, ndtri(shares))


def polychoric_correlations(levels: Levels, report: Report | None = None) -> Floats:
    """Not smoothed. NaN where a pair has no spread among the students whom it shares."""
    items, students = levels.codes.shape
    matrix = np.eye(items)
    tasks = min(1 + items * items * (students + 4_000) // (2 * _CELLS_PER_TASK), items)

    def fill(first: int) -> None:
        _fill_rows(levels.codes, levels.counts, levels.shares, levels.cuts, first, tasks, matrix)

    spread(fill, range(tasks), report)
    return matrix


@kernel
def _fill_rows(
    codes: NDArray[np.uint8],
    counts: Ints,
    shares: Floats,
    cuts: Floats,
    first: int,
    step: int,
    matrix: Floats,
) -> None:
    tally = np.empty((_SIDE, _SIDE), np.int64)
    table, below, slopes = np.empty((_SIDE, _SIDE)), np.empty((_SIDE, _SIDE)), np.empty((_SIDE, _SIDE))
    margins = np.empty((2, _SIDE))
    for one in range(first, len(codes), step):
        for other in range(one):
            rows, columns, downs, acrosses = counts[one], counts[other], codes[one], codes[other]
            tally.fill(0)
            for student in range(len(downs)):
                tally[downs[student], acrosses[student]] += 1
            total, angle = _count(tally, rows, columns, table, margins), np.nan
            if total:
                if rows == columns == 2:
                    _fill_empty_cell(table, margins, total)
                for _ in range(2):
                    for row in range(rows + 1):
                        for column in range(columns + 1):
                            below[row, column] = shares[one, row] * shares[other, column]
                    angle = _best_angle(table, rows, columns, cuts[one], cuts[other], below, slopes)
                    if abs(angle) < _WIDEST_ANGLE - 1e-3:
                        break
                    # Nobody is out of order, so the likelihood has no peak. Add one student at random.
                    for row in range(rows):
                        for column in range(columns):
                            table[row, column] += margins[0, row] * margins[1, column] / (total * total)
            matrix[one, other] = matrix[other, one] = math.sin(angle)


@inner
def _count(tally: Ints, rows: int, columns: int, table: Floats, margins: Floats) -> float:
    """Fill the table and its margins. Returns its total, or 0 if either item has no spread in it."""
    total = largest = 0.0
    for level in range(_SIDE):
        margins[0, level] = margins[1, level] = 0.0
    for row in range(rows):
        for column in range(columns):
            table[row, column] = tally[row, column]
            margins[0, row] += table[row, column]
            margins[1, column] += table[row, column]
            total += table[row, column]
            largest = max(largest, max(margins[0, row], margins[1, column]))
    return total if largest < total else 0.0


@inner
def _fill_empty_cell(table: Floats, margins: Floats, total: float) -> None:
    """Move half a student into an empty cell, and keep the margins.

    Never more than half of what chance would put there, or two very easy items would seem closely related.
    """
    for cell in range(4):
        row, column = cell // 2, cell % 2
        if table[row, column] == 0:
            moved = 0.5 * min(1.0, margins[0, row] * margins[1, column] / total)
            table[row, column] += moved
            table[1 - row, 1 - column] += moved
            table[row, 1 - column] -= moved
            table[1 - row, column] -= moved


@inner
def _best_angle(
    table: Floats, rows: int, columns: int, downs: Floats, acrosses: Floats, below: Floats, slopes: Floats
) -> float:
    """The arcsine of the likeliest correlation, by secant steps within a bracket.

    `below` starts as the joint distribution function under independence. Its slope along the angle has a
    closed form, so it is carried from each angle to the next by a short quadrature.
    """
    angle, low, high, step, earlier = 0.0, -_WIDEST_ANGLE, _WIDEST_ANGLE, 0.0, 0.0
    for _ in range(60):
        for row in range(rows + 1):
            for column in range(columns + 1):
                slopes[row, column] = 0.0
        _add_slopes(slopes, rows, columns, downs, acrosses, angle, 1.0)
        score = information = 0.0
        for row in range(rows):
            for column in range(columns):
                if table[row, column]:
                    chance = _cell(below, row, column)
                    pull = _cell(slopes, row, column) / chance if chance > _IMPOSSIBLE else -1e3 * angle
                    score += table[row, column] * pull
                    information += table[row, column] * pull * pull
        low, high = (angle, high) if score > 0 else (low, angle)
        if step and (earlier - score) * step > 0:
            information = (earlier - score) / step
        step = score / (information + 1e-12)
        if abs(step) < 1e-6 or high - low < 1e-6:
            break
        if not low < angle + step < high:
            step = (low + high) / 2 - angle
        reach = 0.35 * (math.pi / 2 - abs(angle))  # within which five nodes are exact enough
        step, earlier = max(-reach, min(reach, step)), score
        for node in range(len(_NODES)):
            at = angle + step * (1 + _NODES[node]) / 2
            _add_slopes(below, rows, columns, downs, acrosses, at, _WEIGHTS[node] * step / 2)
        angle += step
    return angle


@inner
def _add_slopes(
    grid: Floats, rows: int, columns: int, downs: Floats, acrosses: Floats, angle: float, weight: float
) -> None:
    sine = math.sin(angle)
    scale = 0.5 / (1 - sine * sine)
    for row in range(1, rows):
        for column in range(1, columns):
            down, across = downs[row], acrosses[column]
            distance = down * down + across * across - 2 * sine * down * across
            grid[row, column] += weight / (2 * math.pi) * math.exp(-scale * distance)


@inner
def _cell(grid: Floats, row: int, column: int) -> float:
    area: float = (
        grid[row + 1, column + 1] - grid[row, column + 1] - grid[row + 1, column] + grid[row, column]
    )
    return area
