"""The likelihood of two-level factors.

The parameters run: each factor's log odds, each answer's intercept, and a row of slopes for each factor.
A factor's levels count as -1/2 and 1/2, and bit r of a class's number is its level of factor r.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints
from core.exponential import LOWEST_POWER, exp_series
from core.kernels import inner, kernel

_BLOCK = 528  # patterns whose working values stay in the processor's cache, which a power of two would clog
_FACTORS_OF_A_LOG = 128  # sums of up to 64 chances can be multiplied this often without overflow


class Table(NamedTuple):
    """The patterns of answers. `firsts`, `slots` and `steps` are those of a `Coding`.

    `reached` has a row a slope, with each pattern's step there. `counts` students gave each pattern, and
    `given` each answer. Pattern r has no answer to the items `lacking[blanks[r]:blanks[r + 1]]`.
    """

    reached: NDArray[np.uint8]
    counts: Floats
    given: Floats
    blanks: Ints
    lacking: NDArray[np.uint32]
    firsts: Ints
    slots: Ints
    steps: Floats


@kernel
def evaluate(
    table: Table, values: Floats, prior: Floats, gradient: Floats, chances: Floats, scores: Floats
) -> tuple[float, float]:
    """The log-likelihood with and without the prior, which holds each answer's made-up count.

    Fills in the gradient, each answer's chance in each class, and each pattern's chance of a higher level.
    With no interactions, a pattern needs one sum a factor rather than one a class.
    """
    (answers, classes), (k, patterns), items = chances.shape, scores.shape, len(table.firsts) - 1
    norms, excused = np.empty((items, classes)), np.zeros((items, classes))
    base, sizes = np.empty(classes), np.zeros(classes)
    shares, work = np.empty((classes, min(patterns, _BLOCK))), np.empty((2, max(_BLOCK, classes)))
    imagined = 0.0  # students in each class
    for answer in range(table.firsts[1]):
        imagined += prior[answer] / classes
    made_up, log_likelihood = _classes(table, values, prior, k, chances, norms, base, work[0]), 0.0
    for group in range(classes):
        made_up += imagined * base[group]
    for at in range(len(gradient)):
        gradient[at] = 0.0

    for start in range(0, patterns, _BLOCK):
        end = min(start + _BLOCK, patterns)
        _logits(table, values[k + answers :], start, end, k, base, shares, work[0])
        _spare(table.blanks[start : end + 1], table.lacking, norms, shares)
        log_likelihood += _share_out(table.counts[start:end], shares, sizes, work[0], work[1])
        _excuse(table.blanks[start : end + 1], table.lacking, shares, excused)
        _levels(table, start, end, shares, scores, gradient[k + answers :], work[0])

    for factor in range(k):
        share = 1 / (1 + np.exp(-values[factor]))
        for group in range(classes):
            gradient[factor] += (sizes[group] + imagined) * ((group >> factor & 1) - share)
    expected = work[0]
    for item in range(items):
        for answer in range(table.firsts[item], table.firsts[item + 1]):
            log_likelihood += table.given[answer] * values[k + answer]
            gradient[k + answer] = table.given[answer] + prior[answer]
            for group in range(classes):
                expected[group] = (sizes[group] - excused[item, group] + imagined) * chances[answer, group]
                gradient[k + answer] -= expected[group]
            for factor in range(k if table.steps[answer] else 0):
                total = 0.0
                for group in range(classes):
                    total += expected[group] * ((group >> factor & 1) - 0.5)
                slope = k + answers + factor * len(table.reached) + table.slots[answer]
                gradient[slope] -= table.steps[answer] * total
    return log_likelihood + made_up, log_likelihood


@inner
def _classes(
    table: Table,
    values: Floats,
    prior: Floats,
    k: int,
    chances: Floats,
    norms: Floats,
    base: Floats,
    top: Floats,
) -> float:
    """Fill in the chances, each item's log normaliser, and each class's log size less all of those.

    Returns the made-up answers' share of the intercepts. Their slopes cancel over the classes.
    """
    (answers, classes), made_up = chances.shape, 0.0
    base[0] = 0.0
    for factor in range(k):
        lower = -np.log1p(np.exp(values[factor]))
        _split(base, factor, lower, lower + values[factor])
    for item in range(len(norms)):
        first, last, total = table.firsts[item], table.firsts[item + 1], norms[item]
        for group in range(classes):
            top[group], total[group] = -np.inf, 0.0
        for answer in range(first, last):
            logits = chances[answer]
            logits[0] = values[k + answer]
            made_up += prior[answer] * logits[0]
            for factor in range(k):
                slope = values[k + answers + factor * len(table.reached) + table.slots[answer]]
                _split(logits, factor, -slope * table.steps[answer] / 2, slope * table.steps[answer] / 2)
            for group in range(classes):
                top[group] = max(top[group], logits[group])
        for answer in range(first, last):
            for group in range(classes):
                chances[answer, group] = _exp(chances[answer, group] - top[group])
                total[group] += chances[answer, group]
        for group in range(classes):
            share = 1 / total[group]
            for answer in range(first, last):
                chances[answer, group] *= share
            total[group] = top[group] + np.log(total[group])
            base[group] -= total[group]
    return made_up


@inner
def _split(sums: Floats, factor: int, lower: float, higher: float) -> None:
    """From sums for the classes of the earlier factors to those with this one too."""
    for group in range(1 << factor):
        sums[group + (1 << factor)] = sums[group] + higher
        sums[group] += lower


@inner
def _logits(
    table: Table, slopes: Floats, start: int, end: int, k: int, base: Floats, logits: Floats, sums: Floats
) -> None:
    """Of each class, for a block of patterns, less the intercepts, which all classes share."""
    width = len(table.reached)
    for group in range(len(base)):
        for row in range(end - start):
            logits[group, row] = base[group]
    for factor in range(k):
        for row in range(end - start):
            sums[row] = 0.0
        for slot in range(width):
            slope, reached = slopes[factor * width + slot], table.reached[slot][start:end]
            for row in range(end - start):
                sums[row] += slope * reached[row]
        for group in range(len(base)):
            level = (group >> factor & 1) - 0.5
            for row in range(end - start):
                logits[group, row] += level * sums[row]


@inner
def _spare(blanks: Ints, lacking: NDArray[np.uint32], norms: Floats, logits: Floats) -> None:
    """A blank pays for no normaliser. The classes come in pairs."""
    for row in range(len(blanks) - 1 if blanks[-1] > blanks[0] else 0):
        own = lacking[blanks[row] : blanks[row + 1]]
        for pair in range(len(logits) // 2):
            lower = higher = 0.0
            for item in own:
                lower, higher = lower + norms[item, 2 * pair], higher + norms[item, 2 * pair + 1]
            logits[2 * pair, row] += lower
            logits[2 * pair + 1, row] += higher


@inner
def _excuse(blanks: Ints, lacking: NDArray[np.uint32], shares: Floats, excused: Floats) -> None:
    """Count the students of each class who lack each item."""
    for row in range(len(blanks) - 1 if blanks[-1] > blanks[0] else 0):
        own = lacking[blanks[row] : blanks[row + 1]]
        for pair in range(len(shares) // 2):
            lower, higher = shares[2 * pair, row], shares[2 * pair + 1, row]
            for item in own:
                excused[item, 2 * pair] += lower
                excused[item, 2 * pair + 1] += higher


@inner
def _share_out(counts: Floats, shares: Floats, sizes: Floats, top: Floats, total: Floats) -> float:
    """Turn logits into each pattern's students in each class. Returns what they add to the log-likelihood."""
    for row in range(len(counts)):
        top[row], total[row] = -np.inf, 0.0
    for group in range(len(shares)):
        for row in range(len(counts)):
            top[row] = shares[group, row] if shares[group, row] > top[row] else top[row]
    for group in range(len(shares)):
        for row in range(len(counts)):
            shares[group, row] = _exp(shares[group, row] - top[row])
            total[row] += shares[group, row]
    logs, product = 0.0, 1.0
    for row in range(len(counts)):
        logs += counts[row] * top[row]
        if counts[row] == 1:
            product *= total[row]
        else:
            logs += counts[row] * np.log(total[row])
        if row % _FACTORS_OF_A_LOG == 0:
            logs, product = logs + np.log(product), 1.0
        total[row] = counts[row] / total[row]
    for group in range(len(shares)):
        size = 0.0
        for row in range(len(counts)):
            shares[group, row] *= total[row]
            size += shares[group, row]
        sizes[group] += size
    return float(logs + np.log(product))


@inner
def _levels(
    table: Table, start: int, end: int, shares: Floats, scores: Floats, gradient: Floats, levels: Floats
) -> None:
    """Fill in a block's scores, and add its answers' pull on the slopes."""
    width, counts = len(table.reached), table.counts[start:end]
    for factor in range(len(scores)):
        for row in range(end - start):
            levels[row] = 0.0
        for group in range(len(shares)):
            level = (group >> factor & 1) - 0.5
            for row in range(end - start):
                levels[row] += level * shares[group, row]
        own = scores[factor][start:end]
        for row in range(end - start):
            own[row] = levels[row] / counts[row] + 0.5
        for slot in range(width):
            total, reached = 0.0, table.reached[slot][start:end]
            for row in range(end - start):
                total += levels[row] * reached[row]
            gradient[factor * width + slot] += total


@inner
def _exp(value: float) -> float:
    power: float = exp_series(value if value > LOWEST_POWER else LOWEST_POWER)
    return power
