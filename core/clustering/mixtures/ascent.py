"""When EM stops, and its acceleration by squared extrapolation (Varadhan and Roland 2008).

A model's parameters are a function of its sums, so the sums are what is extrapolated. A cycle is two plain
steps and a leap, which is undone if the objective fell.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32, Mask
from core.kernels import inner

# The layers of a trail: the sums that a pass has just made, those at the cycle's start, and before its leap.
FRESH, _START, _BEFORE_LEAP = range(3)
_OBJECTIVE, _REACH = range(2)
_ROUNDING = 2e-6  # of a student's log likelihood in single precision
_AT_REST = 1e-12
_STEEPEST_FALL = 0.1  # a count that a leap took to zero could never grow again


class Effort(NamedTuple):
    """A run stops once a cycle gains less than `tolerance` a student, after `passes`, or when told to."""

    tolerance: float
    passes: int
    stop: Mask


@inner
def is_last(step: int, effort: Effort) -> bool:
    """Whether a run ends with this pass whatever it finds. Nothing then needs the pass's sums."""
    return step == 0 if effort.passes == 1 else step % 3 == 1 and step + 1 >= effort.passes


@inner
def advance(
    step: int,
    objective: float,
    sums: Floats32,
    trail: Floats32,
    state: Floats,
    students: int,
    effort: Effort,
    counts: bool,
) -> bool:
    """After pass `step`, which made `trail[FRESH]` from `sums`: move `sums` on, or return True at the end.

    `trail[FRESH]` is cleared for the next pass. Step -1 is the one that sums a starting partition.
    A single pass only evaluates one run's sums. With `counts`, no sum may go below zero.
    """
    fresh, start, before = trail[FRESH], trail[_START], trail[_BEFORE_LEAP]
    if is_last(step, effort):
        return True
    if step == 0:
        state[_OBJECTIVE], state[_REACH] = objective, 4.0
    if step % 3 != 1:
        fell = step > 0 and step % 3 == 2 and not objective >= state[_OBJECTIVE] - _ROUNDING * students
        if fell:
            state[_REACH] = max(state[_REACH] / 8, 1.0)
        source = before if fell else fresh
        for row in range(len(sums)):
            for column in range(sums.shape[1]):
                start[row, column] = sums[row, column]
                sums[row, column] = source[row, column]
                fresh[row, column] = 0.0
        return False

    speed = bend = np.float32(0.0)
    for row in range(len(sums)):
        for column in range(sums.shape[1]):
            first, second = sums[row, column] - start[row, column], fresh[row, column] - sums[row, column]
            speed += first * first
            bend += (second - first) * (second - first)
            before[row, column] = fresh[row, column]
            fresh[row, column] = 0.0
    # The sums show a slow drift long after the objective's gains are lost in its rounding.
    drift, gain = speed / students**2, (objective - state[_OBJECTIVE]) / students
    settled = drift < _AT_REST or not (gain > effort.tolerance or drift > effort.tolerance / 10)
    if settled or effort.stop[0]:
        return True

    state[_OBJECTIVE] = objective
    length = np.float32(min(max(np.sqrt(speed / (bend + 1e-30)), 1.0), state[_REACH]))
    if length >= 0.99 * state[_REACH]:
        state[_REACH] *= 2
    for row in range(len(sums)):
        for column in range(sums.shape[1]):
            first, second = sums[row, column] - start[row, column], before[row, column] - sums[row, column]
            leap = start[row, column] + length * (first + first + length * (second - first))
            least = np.float32(_STEEPEST_FALL) * before[row, column]
            sums[row, column] = least if counts and leap < least else leap
    return False
