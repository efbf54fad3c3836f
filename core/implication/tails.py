"""Tail probabilities as logs, which neither underflow nor round to 1 in a large class."""

import math

import numpy as np

from core.arrays import Floats, Mask
from core.kernels import inner, kernel

POISSON, BINOMIAL, NORMAL = range(3)
_LN2 = math.log(2)
_NEGLIGIBLE = 1e-15


@kernel
def log_tails(
    law: int, counts: Floats, expected: Floats, variance: Floats, trials: Floats, whole: Mask
) -> Floats:
    """ln P(K <= count) for each entry. A count that is not `whole` gets the law's normal approximation."""
    tails = np.zeros(len(counts))
    for at in range(len(counts)):
        spread = variance[at]
        if spread <= 0:
            continue
        if whole[at] and law != NORMAL:
            tails[at] = _log_discrete(law == BINOMIAL, counts[at], expected[at], trials[at])
            continue
        if law == BINOMIAL:
            spread *= 1 - spread / trials[at]
        if spread > 0:
            tails[at] = _log_normal((counts[at] - expected[at]) / math.sqrt(spread))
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
def _log_discrete(binomial: bool, count: float, mean: float, trials: float) -> float:
    """Sums the shorter tail outwards from its largest term."""
    if binomial and count >= trials:
        return 0.0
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
    term = total = 1.0
    while term > _NEGLIGIBLE:
        if lower:
            term *= at / (odds * (trials - at + 1) if binomial else odds)
            at -= 1
        else:
            term *= (odds * (trials - at) if binomial else odds) / (at + 1)
            at += 1
        total += term
    return log_first + math.log(total) if lower else math.log1p(-total * math.exp(log_first))
