"""Tail probabilities as logs, which neither underflow nor round to 1 in a large class."""

import math

import numpy as np

from core.arrays import Floats, Mask
from core.kernels import inner, kernel

POISSON, BINOMIAL, NORMAL = range(3)
_LN2 = math.log(2)
_NEGLIGIBLE = 1e-14
_BATCH = 128


@kernel
def log_tails(
    law: int, counts: Floats, expected: Floats, variance: Floats, trials: Floats, whole: Mask
) -> Floats:
    """ln P(K <= count) for each entry. A count that is not `whole` gets the law's normal approximation."""
    tails, series = np.zeros(len(counts)), np.empty((6, _BATCH))
    places, filled = np.empty(_BATCH, np.int64), 0
    for at in range(len(counts)):
        spread, binomial = variance[at], law == BINOMIAL
        if law == NORMAL or not whole[at]:
            spread *= 1 - spread / trials[at] if binomial and spread > 0 else 1.0
            tails[at] = _log_normal((counts[at] - expected[at]) / math.sqrt(spread)) if spread > 0 else 0.0
        elif spread > 0 and not (binomial and counts[at] >= trials[at]):
            tails[at] = _start_series(binomial, counts[at], expected[at], trials[at], series, filled)
            places[filled] = at
            filled += 1
        if filled == _BATCH or at == len(counts) - 1:
            _sum_series(series[0], series[1], series[2], series[3], series[4], series[5], filled)
            for lane in range(filled):
                own, total = places[lane], series[5, lane]
                lower = counts[own] < expected[own]
                tails[own] = (
                    tails[own] + math.log(total) if lower else math.log1p(-total * math.exp(tails[own]))
                )
            filled = 0
    return tails


@kernel
def cohesion_deficits(log_shortfall: Floats) -> Floats:
    """ln(-ln cohesion) of each rule: infinite where the measure is at most a half."""
    deficits = np.empty(log_shortfall.shape)
    for a in range(len(deficits)):
        for b in range(len(deficits)):
            log = log_shortfall[a, b]
            if a == b or log >= -_LN2:
                deficits[a, b] = np.inf
            elif log == -np.inf:
                deficits[a, b] = log
            elif log < -30:
                deficits[a, b] = 2 * (log + math.log((1 - log) / _LN2)) - _LN2
            else:
                tail = math.exp(log)
                entropy = min((-tail * log - (1 - tail) * math.log1p(-tail)) / _LN2, 1.0)
                deficits[a, b] = math.log(-0.5 * math.log1p(-entropy * entropy))
    return deficits


@kernel
def similarity_deficits(students: Floats, premise: Floats, both: Floats) -> Floats:
    """ln(-ln s) of Lerman's similarity: infinite for a pair about which nothing is known."""
    deficits = np.empty(both.shape)
    for a in range(len(both)):
        deficits[a, a] = np.inf
        for b in range(a):
            expected = premise[a, b] * premise[b, a] / max(students[a, b], 1.0)
            deficit = np.inf
            if expected > 0:
                z = (both[a, b] - expected) / math.sqrt(expected)
                deficit = _log_normal(-z) if z > 8 else math.log(-_log_normal(z))
            deficits[a, b] = deficits[b, a] = deficit
    return deficits


@inner
def _log_normal(z: float) -> float:
    if z > 0:
        return math.log1p(-0.5 * math.erfc(z / math.sqrt(2.0)))
    if z > -35:
        return math.log(0.5 * math.erfc(-z / math.sqrt(2.0)))
    step = 1 / (z * z)
    series = -step * (1 - 3 * step * (1 - 5 * step * (1 - 7 * step * (1 - 9 * step))))
    return -0.5 * z * z - math.log(-z * math.sqrt(2 * math.pi)) + math.log1p(series)


@inner
def _start_series(
    binomial: bool, count: float, mean: float, trials: float, series: Floats, lane: int
) -> float:
    """Set a lane up to sum the shorter tail outwards from its largest term, and return that term's log."""
    lower = count < mean
    at = count if lower else count + 1
    odds = mean / (trials - mean) if binomial else mean
    log_first = at * math.log(odds) - math.lgamma(at + 1)
    if binomial:
        log_first += (
            math.lgamma(trials + 1) - math.lgamma(trials - at + 1) + trials * math.log1p(-mean / trials)
        )
    else:
        log_first -= mean
    rest, slope = (odds * (trials - at), odds) if binomial else (odds, 0.0)
    ratio = (at, 1.0, rest + slope, slope) if lower else (rest, slope, at + 1, 1.0)
    series[0, lane], series[1, lane], series[2, lane], series[3, lane] = ratio
    series[4, lane] = series[5, lane] = 1.0
    return log_first


@inner
def _sum_series(
    aboves: Floats, falls: Floats, belows: Floats, rises: Floats, terms: Floats, totals: Floats, lanes: int
) -> None:
    """Each term is the last times above / below, which fall and rise by a step.

    Many series advance together, so that the processor does several at once, and four terms share a division.
    """
    done, going = 0.0, lanes
    while going:
        going = 0
        for lane in range(lanes):
            fall, rise = falls[lane], rises[lane]
            above, below = aboves[lane] - done * fall, belows[lane] + done * rise
            a2, b4 = above * (above - fall), below + 3 * rise
            a3, b3 = a2 * (above - 2 * fall), b4 * (below + 2 * rise)
            a4, b2 = a3 * (above - 3 * fall), b3 * (below + rise)
            scale = terms[lane] / (b2 * below)
            totals[lane] += scale * (above * b2 + a2 * b3 + a3 * b4 + a4)
            counts = scale * a4 > _NEGLIGIBLE
            terms[lane] = scale * a4 if counts else 0.0
            going += counts
        done += 4
