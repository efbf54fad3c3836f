"""Growing the cohesion and similarity trees, and finding their significant levels.

Both rank by deficits, ln(-ln value), where lower is stronger and nothing rounds to a tie.
"""

import math

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.implication.tree import Level, Tree
from core.kernels import inner, kernel

_TIE = 1e-9
_DECIMALS = 9
_WEAKEST_SIMILARITY = math.log(-math.log(1e-12))


def grow_tree(deficits: Floats, totals: Floats, oriented: bool) -> Tree:
    """The cohesion tree if `oriented`, or else Lerman's. `totals` are the variables' sums."""
    joins, scores, following = _merge(deficits, oriented)
    absorbed = set(joins[:, 1].tolist())
    order, successors = [], following.tolist()
    for variable in (first for first in range(len(totals)) if first not in absorbed):
        while variable >= 0:
            order.append(variable)
            variable = successors[variable]
    listed = np.array(order)
    starts = np.argsort(listed)[joins[:, 0]]
    spans = np.column_stack([starts, starts + joins[:, 2], starts + joins[:, 3]])

    keys = -deficits.round(_DECIMALS)
    _, strengths = np.unique(keys, return_inverse=True)
    _, rarities = np.unique(-totals.round(_DECIMALS), return_inverse=True)
    strengths = strengths.reshape(keys.shape)
    np.fill_diagonal(strengths, keys.size)  # above all, so that no pair counts it as lower
    ranks = (strengths * len(totals) + rarities[:, None]) * len(totals) + rarities
    # Sorting numbers that carry their own place is several times as quick as `argsort`.
    ascending = np.sort(ranks.ravel() * ranks.size + np.arange(ranks.size)) % ranks.size
    found = _concordance(strengths, ranks.ravel(), ascending, listed, spans)

    inside, pairs = found[:, 3], len(totals) * (len(totals) - 1)
    combinations = inside * (pairs - inside.astype(np.float64))
    statistics = (found[:, 2] - combinations / 2) / np.sqrt(combinations * (pairs + 1) / 12)
    peaks = _peaks(np.diff(statistics, prepend=0))
    levels = []
    for (start, middle, end), score, (a, b, concordant, _), statistic, peak, (mutual, tied) in zip(
        *(column.tolist() for column in (spans, scores, found, statistics, peaks, joins[:, 4:] > 0)),
        strict=True,
    ):
        deficit = score if score > -math.inf else None
        levels.append(Level(start, middle, end, deficit, (a, b), concordant, statistic, peak, mutual, tied))
    return Tree(tuple(order), tuple(levels))


def _peaks(gains: Floats) -> Mask:
    if len(gains) < 2:
        return gains > 0
    inside = (gains[1:-1] >= gains[:-2]) & (gains[1:-1] >= gains[2:])
    return np.concatenate([gains[:1] > gains[1], inside, gains[-1:] > gains[-2]])


@kernel
def _merge(deficits: Floats, oriented: bool) -> tuple[Ints, Floats, Ints]:
    """The joins, their scores, and the variable that follows each in its class.

    A class goes by its first variable. A join holds the two classes, the sizes of the first and of both,
    and whether it ties with its reverse and with any other. `between` is the log of the sum of the deficits
    from one class to another, or for similarity the lowest of them.
    """
    size = len(deficits)
    between, scores = deficits.copy(), deficits.copy()
    within, lowest, logs = np.empty(size), np.empty(size), np.empty(size + 1)
    sizes, last, following = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    joins, values = np.empty((size, 6), np.int64), np.empty(size)
    logs[0] = 0.0
    for a in range(size):
        within[a], sizes[a], last[a], following[a], logs[a + 1] = -np.inf, 1, a, -1, math.log(a + 1.0)
        lowest[a] = _least(scores[a])

    level = 0
    while True:
        best = _least(lowest)
        if best >= (np.inf if oriented else _WEAKEST_SIMILARITY):
            return joins[:level].copy(), values[:level].copy(), following
        first, second, ties = -1, -1, 0
        for a in range(size):
            if lowest[a] <= best + _TIE and ties < 3:
                for b in range(size):
                    if scores[a, b] <= best + _TIE:
                        ties += 1
                        if first < 0:
                            first, second = a, b
        mutual = scores[second, first] <= best + _TIE
        join = joins[level]
        join[0], join[1], join[2], join[3] = first, second, sizes[first], sizes[first] + sizes[second]
        join[4], join[5] = oriented and mutual, ties > 1 + mutual
        # Rounding, or a tie, must not put a class below one inside it.
        values[level] = max(best, values[level - 1]) if level else best
        level += 1

        following[last[first]], last[first] = second, last[second]
        within[first] = _log_sum(_log_sum(within[first], within[second]), between[first, second])
        sizes[first], sizes[second] = join[3], 0
        for other in range(size):
            stale = (
                lowest[other] < np.inf and min(scores[other, first], scores[other, second]) <= lowest[other]
            )
            scores[other, second] = scores[second, other] = np.inf
            if other == first or not sizes[other]:
                continue
            if oriented:
                between[first, other] = _log_sum(between[first, other], between[second, other])
                between[other, first] = _log_sum(between[other, first], between[other, second])
                inside, members = _log_sum(within[first], within[other]), sizes[first] + sizes[other]
                pairs = logs[members] + logs[members - 1] - logs[2]
                scores[first, other] = _log_sum(inside, between[first, other]) - pairs
                scores[other, first] = _log_sum(inside, between[other, first]) - pairs
            else:
                nearest = min(between[first, other], between[second, other])
                between[first, other] = between[other, first] = nearest
                scores[first, other] = nearest + logs[sizes[first]] + logs[sizes[other]]
                scores[other, first] = scores[first, other]
            lowest[other] = _least(scores[other]) if stale else min(lowest[other], scores[other, first])
        lowest[first], lowest[second] = _least(scores[first]), np.inf


@kernel
def _concordance(strengths: Ints, ranks: Ints, ascending: Ints, order: Ints, spans: Ints) -> Ints:
    """For each level: its generic pair, G, and the number of pairs inside classes so far.

    G is the count of all pairs that rank below those inside, less the ones that are inside themselves.
    """
    below, taken = np.empty(len(ranks), np.int64), np.zeros(len(ranks), np.int64)
    run = 0
    for place in range(len(ranks)):
        if ranks[ascending[place]] != ranks[ascending[run]]:
            run = place
        below[ascending[place]] = run
    found = np.empty((len(spans), 4), np.int64)
    concordant = inside = 0
    for level in range(len(spans)):
        strongest = -1
        for left in range(spans[level, 0], spans[level, 1]):
            for right in range(spans[level, 1], spans[level, 2]):
                a, b = order[left], order[right]
                if strengths[a, b] > strongest:
                    strongest, found[level, 0], found[level, 1] = strengths[a, b], a, b
                lower = below[a * len(order) + b]
                concordant += lower - (inside - taken[lower])
                taken[lower] += 1
                inside += 1
        found[level, 2], found[level, 3] = concordant, inside
    return found


@inner
def _least(values: Floats) -> float:
    least = np.inf
    for at in range(len(values)):
        least = values[at] if values[at] < least else least
    return least


@inner
def _log_sum(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    if high == np.inf or low == -np.inf or low - high < -37:
        return high
    return high + math.log1p(math.exp(low - high))
