"""A quasi-Newton climb of the likelihood."""

import numpy as np

from core.arrays import Floats, Mask
from core.factors.lcfa.likelihood import Table, evaluate
from core.kernels import kernel

_MEMORY = 8
_MOST_STEPS = 1500
_LONGEST_STEP = 3.0


@kernel
def climb(
    table: Table, values: Floats, k: int, prior: Floats, scales: Floats, tolerance: float, stop: Mask
) -> float:
    """L-BFGS, in place, until three steps in a row gain less than `tolerance`. Returns the height reached.

    `scales` is a guess at each parameter's inverse curvature.
    """
    size = len(values)
    chances, scores = np.empty((len(prior), 1 << k)), np.empty((k, len(table.counts)))
    gradient, ahead, trial, step = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    moves, turns = np.empty((_MEMORY, size)), np.empty((_MEMORY, size))
    bends, shares = np.empty(_MEMORY), np.empty(_MEMORY)
    height = evaluate(table, values, prior, gradient, chances, scores)[0]
    known, calm, stretch = 0, 0, 1.0
    for _ in range(_MOST_STEPS):
        for at in range(size):
            step[at] = gradient[at]
        for back in range(min(known, _MEMORY)):
            slot, total = (known - 1 - back) % _MEMORY, 0.0
            for at in range(size):
                total += moves[slot, at] * step[at]
            shares[slot] = total = total / bends[slot]
            for at in range(size):
                step[at] -= total * turns[slot, at]
        for at in range(size):
            step[at] *= stretch * scales[at]
        for earlier in range(max(known - _MEMORY, 0), known):
            slot, total = earlier % _MEMORY, 0.0
            for at in range(size):
                total += turns[slot, at] * step[at]
            total = shares[slot] - total / bends[slot]
            for at in range(size):
                step[at] += total * moves[slot, at]
        promise, longest = 0.0, _LONGEST_STEP
        for at in range(size):
            promise += step[at] * gradient[at]
            longest = max(longest, abs(step[at]))
        length, reached = _LONGEST_STEP / longest, height
        for _halving in range(25):
            for at in range(size):
                trial[at] = values[at] + length * step[at]
            reached = evaluate(table, trial, prior, ahead, chances, scores)[0]
            if reached > height + 1e-4 * length * promise:
                break
            length /= 3
        if not reached > height:
            break
        bend, spread = 0.0, 0.0
        for at in range(size):
            turn = gradient[at] - ahead[at]
            bend += length * step[at] * turn
            spread += scales[at] * turn * turn
        if bend > 1e-10 * spread:
            slot = known % _MEMORY
            for at in range(size):
                moves[slot, at], turns[slot, at] = length * step[at], gradient[at] - ahead[at]
            bends[slot], stretch, known = bend, bend / spread, known + 1
        else:  # not concave here, so what was learnt misleads
            known, stretch = 0, 2.0
        for at in range(size):
            values[at], gradient[at] = trial[at], ahead[at]
        calm = calm + 1 if reached - height < tolerance else 0
        height = reached
        if calm == 3 or stop[0]:
            break
    return height
