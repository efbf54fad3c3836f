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
    order, spans, ties, scores = _merge(deficits, oriented)
    rounded = deficits.round(_DECIMALS).ravel()
    below = _pairs_below(rounded, rounded.argsort(), totals.round(_DECIMALS))
    generic, concordant, statistics, peaks = _concordance(rounded, below, order, spans)
    columns = (each.tolist() for each in (spans, scores, generic, concordant, statistics, peaks, ties))
    levels = [
        Level(start, middle, end, score if score > -math.inf else None, (a, b), count, statistic, peak, *tie)
        for (start, middle, end), score, (a, b), count, statistic, peak, tie in zip(*columns, strict=True)
    ]
    return Tree(tuple(order.tolist()), tuple(levels))


@kernel
def _merge(deficits: Floats, oriented: bool) -> tuple[Ints, Ints, Mask, Floats]:
    """The order of the variables; each join's span in it, whether it ties with its reverse and with any
    other, and its score.

    A class goes by its first variable. `between` is the log of the sum of the deficits from one class to
    another, or for similarity the lowest of them.
    """
    size = len(deficits)
    between, scores = deficits.copy(), deficits.copy()
    within, lowest, logs = np.empty(size), np.empty(size), np.empty(size + 1)
    sizes, last, following = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    spans, tied, values = np.empty((size, 3), np.int64), np.empty((size, 2), np.bool_), np.empty(size)
    logs[0] = 0.0
    for a in range(size):
        within[a], sizes[a], last[a], following[a], logs[a + 1] = -np.inf, 1, a, -1, math.log(a + 1.0)
        lowest[a] = _least(scores[a])

    level = 0
    while True:
        best = _least(lowest)
        if best >= (np.inf if oriented else _WEAKEST_SIMILARITY):
            break
        first, second, ties = -1, -1, 0
        for a in range(size):
            if lowest[a] <= best + _TIE and ties < 3:
                for b in range(size):
                    if scores[a, b] <= best + _TIE:
                        ties += 1
                        if first < 0:
                            first, second = a, b
        mutual = scores[second, first] <= best + _TIE
        spans[level, 0], spans[level, 1], spans[level, 2] = first, sizes[first], sizes[first] + sizes[second]
        tied[level, 0], tied[level, 1] = oriented and mutual, ties > 1 + mutual
        # Rounding, or a tie, must not put a class below one inside it.
        values[level] = max(best, values[level - 1]) if level else best
        level += 1

        following[last[first]], last[first] = second, last[second]
        within[first] = _log_sum(_log_sum(within[first], within[second]), between[first, second])
        sizes[first], sizes[second] = sizes[first] + sizes[second], 0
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

    order, places, placed = np.empty(size, np.int64), last, 0
    for head in range(size):
        variable = head if sizes[head] else -1
        while variable >= 0:
            order[placed], places[variable] = variable, placed
            variable, placed = following[variable], placed + 1
    for at in range(level):
        start = places[spans[at, 0]]
        spans[at, 0], spans[at, 1], spans[at, 2] = start, start + spans[at, 1], start + spans[at, 2]
    return order, spans[:level], tied[:level], values[:level]


@kernel
def _pairs_below(deficits: Floats, ascending: Ints, totals: Floats) -> Ints:
    """How many pairs rank below each: by deficit, and then by how common their first and second are."""
    size = len(totals)
    # Pairs with the same deficit form a run, which goes by the number of pairs that are weaker.
    runs, taken, previous = np.empty(size * size, np.int64), np.zeros(size * size, np.int64), np.nan
    run = weaker = 0
    for place in range(size * size - 1, -1, -1):
        pair = ascending[place]
        if pair % (size + 1):
            run, previous = run if deficits[pair] == previous else weaker, deficits[pair]
            runs[pair], weaker = run, weaker + 1

    common, ends = np.empty(size, np.int64), np.empty(size, np.int64)  # and where each one's equals end
    for a in range(size):
        place = end = 0
        for b in range(size):
            place += totals[b] > totals[a] or (totals[b] == totals[a] and b < a)
            end += totals[b] >= totals[a]
        common[place], ends[place] = a, end

    below, first = np.zeros(size * size, np.int64), 0
    while first < size:
        second = 0
        while second < size:
            for counting in range(2):  # equals all get their rank before any of them counts
                for left in range(first, ends[first]):
                    for right in range(second, ends[second]):
                        pair = common[left] * size + common[right]
                        if left != right and counting:
                            taken[runs[pair]] += 1
                        elif left != right:
                            below[pair] = runs[pair] + taken[runs[pair]]
            second = ends[second]
        first = ends[first]
    return below


@kernel
def _concordance(deficits: Floats, below: Ints, order: Ints, spans: Ints) -> tuple[Ints, Ints, Floats, Mask]:
    """For each level: its generic pair, G, S, and whether the gain in S peaks there.

    G is the count of all pairs that rank below those inside classes, less the ones that are inside too.
    """
    size, levels, taken = len(order), len(spans), np.zeros(len(below), np.int64)
    generic, counts = np.empty((levels, 2), np.int64), np.empty(levels, np.int64)
    statistics, gains, peaks = np.empty(levels), np.empty(levels), np.empty(levels, np.bool_)
    concordant, inside, pairs = 0, 0, size * (size - 1)
    for level in range(levels):
        strongest = np.inf
        for left in range(spans[level, 0], spans[level, 1]):
            for right in range(spans[level, 1], spans[level, 2]):
                a, b = order[left], order[right]
                if deficits[a * size + b] < strongest:
                    strongest, generic[level, 0], generic[level, 1] = deficits[a * size + b], a, b
                lower = below[a * size + b]
                concordant += lower - (inside - taken[lower])
                taken[lower] += 1
                inside += 1
        combinations = float(inside) * (pairs - inside)
        counts[level] = concordant
        statistics[level] = (concordant - combinations / 2) / math.sqrt(combinations * (pairs + 1) / 12)
        gains[level] = statistics[level] - (statistics[level - 1] if level else 0.0)
    for level in range(levels):
        if 0 < level < levels - 1:
            peaks[level] = gains[level] >= max(gains[level - 1], gains[level + 1])
        else:
            peaks[level] = gains[level] > (gains[level - 1 if level else 1] if levels > 1 else 0.0)
    return generic, counts, statistics, peaks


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
