"""Alternating Newton steps, and the deviance that they leave.

Students and items are treated alike: each is a small regression on the other side, sixteen at a time.
"""

from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Floats32, Ints, Mask
from core.exponential import LOWEST_POWER, exp_series
from core.kernels import inner, kernel
from core.lanes import filled, if_equal, if_less, load, store, total

WIDTH = 16
GAUSSIAN, BERNOULLI, POISSON = range(3)
_MOST_ROUNDS = 500
_STEADYING = 1e-4  # lets a student or an item with nothing to go on stay where it is
# Going beyond Newton's step saves rounds. No family's curvature grows faster than e^t, so within this reach
# of a natural parameter the objective still falls, and need not be looked at.
_BEYOND, _REACH = 1.3, 1.1


class Side(NamedTuple):
    """`marks` is (fits, tiles of this side, the other side, WIDTH), with NaN for a blank.

    A mark's family is the sum of its two sides' `families`, and its weight the product of their `weights`.
    """

    marks: Floats32
    families: Floats32
    weights: Floats32


@kernel
def descend(
    sides: tuple[Side, Side], rows: tuple[Floats32, Floats32], penalty: float, least_gain: float, stop: Mask
) -> None:
    """In place, until a round gains too little. The students come first, and then the items.

    `rows` are (fits, 1 + k, padded side), and begin with the students' ones and the items' intercepts.
    """
    size = rows[0].shape[1]
    system = np.empty((size, size + 1, WIDTH), np.float32)
    for fit in range(len(rows[0])):
        for _ in range(_MOST_ROUNDS):
            gain = 0.0
            for at in range(2):
                side, other, own, design = sides[at], sides[1 - at], rows[at][fit], rows[1 - at][fit]
                for tile in range(side.marks.shape[1]):
                    _gather(side.marks[fit, tile], side, other, own, design, tile * WIDTH, 1 - at, system)
                    gain += _solve(own, tile * WIDTH, 1 - at, penalty, system)
                    _move(own, design, side.marks.shape[2], tile * WIDTH, 1 - at, system)
            _balance(rows[0][fit], rows[1][fit], sides[1].marks.shape[2])
            if gain <= least_gain or stop[0]:
                break


@inner
def _gather(
    marks: Floats32,
    side: Side,
    other: Side,
    own: Floats32,
    design: Floats32,
    start: int,
    first: int,
    system: Floats32,
) -> None:
    """The upper triangle of a tile's curvature, with its gradient as a last column."""
    size, zero = len(own), filled(0.0, WIDTH)
    for row in range(size):
        for column in range(size + 1):
            store(system, (row, column, 0), zero)
    families, weights = load(side.families, (start,), WIDTH), load(side.weights, (start,), WIDTH)
    for at in range(len(marks)):
        natural, mark = zero, load(marks, (at, 0), WIDTH)
        for row in range(size):
            natural = natural + load(own, (row, start), WIDTH) * design[row, at]
        mean, variance = _moments(natural, families + other.families[at])
        weight = weights * other.weights[at]
        slope = if_equal(mark, mark, (mean - mark) * weight, 0.0)
        bend = if_equal(mark, mark, variance * weight, 0.0)
        for row in range(first, size):
            store(system, (row, size, 0), load(system, (row, size, 0), WIDTH) + slope * design[row, at])
            part = bend * design[row, at]
            for column in range(row, size):
                cell = (row, column, 0)
                store(system, cell, load(system, cell, WIDTH) + part * design[column, at])


@inner
def _moments(natural: Any, family: Any) -> tuple[Any, Any]:
    below = if_less(natural, 0.0, natural, natural * -1.0)
    small = exp_series(if_less(below, LOWEST_POWER, LOWEST_POWER, below))
    inverse = filled(1.0, WIDTH) / if_equal(family, BERNOULLI, small + 1.0, small)
    count, chance = if_less(natural, 0.0, small, inverse), if_less(natural, 0.0, small * inverse, inverse)
    return (
        if_equal(family, GAUSSIAN, natural, if_equal(family, BERNOULLI, chance, count)),
        if_equal(family, GAUSSIAN, 1.0, if_equal(family, BERNOULLI, small * inverse * inverse, count)),
    )


@inner
def _solve(own: Floats32, start: int, first: int, penalty: float, system: Floats32) -> float:
    """Add the ridge, and leave Newton's step in the last column. Returns the gain that it promises."""
    size, gain = len(own), filled(0.0, WIDTH)
    for row in range(first, size):
        ridge = penalty if row else 0.0
        bend = load(system, (row, row, 0), WIDTH) * (1 + _STEADYING) + (ridge + _STEADYING)
        slope = load(system, (row, size, 0), WIDTH) + load(own, (row, start), WIDTH) * ridge
        store(system, (row, row, 0), bend)
        store(system, (row, size, 0), slope)
    for pivot in range(first, size):
        bend, slope = load(system, (pivot, pivot, 0), WIDTH), load(system, (pivot, size, 0), WIDTH)
        gain = gain + slope * slope / bend
        for row in range(pivot + 1, size):
            multiple = load(system, (pivot, row, 0), WIDTH) / bend
            for column in range(row, size + 1):
                cell = (row, column, 0)
                store(
                    system,
                    cell,
                    load(system, cell, WIDTH) - multiple * load(system, (pivot, column, 0), WIDTH),
                )
    for row in range(size - 1, first - 1, -1):
        step = load(system, (row, size, 0), WIDTH)
        for column in range(row + 1, size):
            step = step - load(system, (row, column, 0), WIDTH) * load(system, (column, size, 0), WIDTH)
        store(system, (row, size, 0), step / load(system, (row, row, 0), WIDTH))
    return float(total(gain) / 2)


@inner
def _move(own: Floats32, design: Floats32, others: int, start: int, first: int, system: Floats32) -> None:
    size, furthest = len(own), filled(_REACH / _BEYOND, WIDTH)
    for at in range(others):
        change = filled(0.0, WIDTH)
        for row in range(first, size):
            change = change + load(system, (row, size, 0), WIDTH) * design[row, at]
        change = if_less(change, 0.0, change * -1.0, change)
        furthest = if_less(furthest, change, change, furthest)
    length = filled(_REACH, WIDTH) / furthest
    for row in range(first, size):
        store(
            own, (row, start), load(own, (row, start), WIDTH) - load(system, (row, size, 0), WIDTH) * length
        )


@inner
def _balance(scores: Floats32, items: Floats32, students: int) -> None:
    """Lower the penalty without changing the fit, which alternating steps would take many rounds to do.

    Each component takes in some of each other one, or of the ones, and is split evenly between the sides.
    """
    for one in range(1, len(scores)):
        for other in range(len(scores)):
            pull, room = -_dot(scores[one], scores[other]), _dot(scores[other], scores[other]) + 1e-12
            if other:
                pull, room = pull + _dot(items[one], items[other]), room + _dot(items[one], items[one])
            share = np.float32(pull / room / (2 if one == other else 1))
            for student in range(students):
                scores[one, student] += share * scores[other, student]
            share /= np.float32(1 + share if one == other else 1)
            for item in range(items.shape[1]):
                items[other, item] -= share * items[one, item]


@inner
def _dot(first: Floats32, second: Floats32) -> float:
    sums = filled(0.0, WIDTH)
    for start in range(0, len(first), WIDTH):
        sums = sums + load(first, (start,), WIDTH) * load(second, (start,), WIDTH)
    return float(total(sums))


@kernel
def losses(
    values: Floats, families: Ints, weights: Floats, scores: Floats, items: Floats
) -> tuple[Floats, Floats]:
    """Half the weighted deviance of each student and of each item, over all fits. NaN is a blank."""
    fits, students, count = values.shape
    by_student, by_item, natural = np.zeros(students), np.zeros(count), np.empty(count)
    for fit in range(fits):
        for student in range(students):
            for item in range(count):
                natural[item] = items[fit, 0, item]
            for row in range(1, items.shape[1]):
                score = scores[fit, row, student]
                for item in range(count):
                    natural[item] += score * items[fit, row, item]
            for item in range(count):
                mark, value = values[fit, student, item], natural[item]
                if mark != mark:
                    continue
                if families[item] == GAUSSIAN:
                    loss = (mark - value) ** 2 / 2
                elif families[item] == BERNOULLI:
                    small = exp_series(max(-abs(value), LOWEST_POWER))
                    loss = max(value, 0.0) + np.log(1 + small) - mark * value
                else:
                    loss = np.exp(min(value, -LOWEST_POWER)) + mark * (np.log(max(mark, 1.0)) - 1 - value)
                by_student[student] += weights[item] * loss
                by_item[item] += weights[item] * loss
    return by_student, by_item
