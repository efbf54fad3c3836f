"""The best of many starts, and whether there is one answer to find."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Labels
from core.factors.lcfa.climbing import climb
from core.factors.lcfa.coding import Coding
from core.factors.lcfa.likelihood import Table, evaluate
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread, stop_flag

_LEAST_PRIOR = 1e-4  # keeps slopes finite, at a cost to the log-likelihood below the third decimal
_SEARCHED_STUDENTS = 1500
_ROUGH, _FINE = 2e-3, 1e-7
_POLISHED = 3
_SAME_HEIGHT = 0.2
_SMALL_TABLE = 1024
_BLANK = 255
SHUFFLES = 99


@dataclass(frozen=True, eq=False)
class Peak:
    """`chances` has a row an answer and a column a class. `scores` has a row a student."""

    log_likelihood: float
    shares: Floats
    chances: Floats
    scores: Floats
    starts_at_best: int


class Landscape:
    """The likelihood of some students' answers. Students who answered alike are counted once."""

    def __init__(self, coding: Coding, codes: Labels, prior: float) -> None:
        # A byte an answer, since sorting the patterns takes time by their length.
        places = (codes - coding.firsts[:-1].astype(np.int32)).astype(np.uint8, order="C")
        places[codes == coding.firsts[-1]] = _BLANK
        _, first, self.pattern_of, counts = np.unique(
            places.view(f"V{codes.shape[1]}").ravel(), True, True, True
        )
        self.coding, self.table = coding, _table(coding, places[first], counts.astype(float))
        self.margins = self._shares(self.table.given + 1e-9)
        self.prior = max(prior, _LEAST_PRIOR) * self.margins
        self._intercepts = np.log(self._shares(self.table.given + 0.5))
        self._bends = np.bincount(coding.slots, self.table.given + 1) * coding.spreads**2 / 4

    def unrelated(self) -> float:
        """The log-likelihood with no factor."""
        return float(self.table.given @ np.log(self.margins))

    def start(self, k: int, generator: np.random.Generator) -> Floats:
        """Random slopes about the class's own shares of each answer."""
        slopes = generator.normal(0, generator.uniform(0.3, 1.5), (k, len(self._bends)))
        slopes /= 2 * self.coding.spreads
        return np.concatenate([generator.normal(0, 0.7, k), self._intercepts, slopes.ravel()])

    def climb(self, values: Floats, k: int, tolerance: float) -> float:
        """In place."""
        bends = np.concatenate([[len(self.pattern_of) / 4] * k, self.table.given + 1, *[self._bends] * k])
        return climb(self.table, values, k, self.prior, 1 / bends, tolerance, stop_flag())

    def peak(self, values: Floats, k: int, starts_at_best: int) -> Peak:
        chances, scores = np.empty((len(self.prior), 1 << k)), np.empty((k, len(self.table.counts)))
        _, log_likelihood = evaluate(self.table, values, self.prior, np.empty(len(values)), chances, scores)
        shares = 1 / (1 + np.exp(-values[:k]))
        return Peak(log_likelihood, shares, chances, scores.T[self.pattern_of], starts_at_best)

    def _shares(self, counts: Floats) -> Floats:
        firsts = self.coding.firsts
        return np.asarray(counts / np.repeat(np.add.reduceat(counts, firsts[:-1]), np.diff(firsts)))


def _table(coding: Coding, places: NDArray[np.uint8], counts: Floats) -> Table:
    """`places` has a row a pattern, with each answer's place among those of its item."""
    answers, sizes = np.arange(coding.firsts[-1]), np.diff(coding.firsts)
    items = np.arange(len(sizes)).repeat(sizes)
    chosen = places.T[items] == (answers - coding.firsts[items]).astype(np.uint8)[:, None]
    slots = np.unique(coding.slots, return_index=True)[1]
    reached = np.add.reduceat(chosen * coding.steps.astype(np.uint8)[:, None], slots, dtype=np.uint8)
    given = np.einsum("ap,p->a", chosen, counts)
    rows, lacking = np.divmod(np.flatnonzero(places == _BLANK), len(sizes))
    blanks = rows.searchsorted(np.arange(len(places) + 1)), lacking.astype(np.uint32)
    return Table(
        np.ascontiguousarray(reached), counts, given, *blanks, coding.firsts, coding.slots, coding.steps
    )


def search(whole: Landscape, k: int, restarts: int, prior: float, seed: int, report: Report) -> Peak:
    """Every start climbs roughly, on a sample of a large class, and the best few go on to the top."""
    coding, generator = whole.coding, np.random.default_rng([seed, k])
    rows = sample_rows(len(coding.codes), _SEARCHED_STUDENTS, seed)
    part = whole if len(rows) == len(coding.codes) else Landscape(coding, coding.codes[rows], prior)
    starts = [part.start(k, generator) for _ in range(restarts)]
    heights = np.array(
        spread(lambda at: part.climb(at, k, _ROUGH), starts, lambda share: report(0.8 * share))
    )
    order = np.argsort(-heights, kind="stable")
    # Starts that reached the same top of a sample would only repeat the long climb on everyone.
    fresh = np.append(True, np.diff(heights[order]) < -_SAME_HEIGHT) | (part is whole)
    best = [starts[at] for at in order[fresh][:_POLISHED]]
    fine = max(_FINE, 1e-10 * coding.codes.size)
    tops = spread(lambda at: whole.climb(at, k, fine), best, lambda share: report(0.8 + 0.2 * share))
    return whole.peak(best[int(np.argmax(tops))], k, int((heights > heights.max() - _SAME_HEIGHT).sum()))


def shuffled_p_value(coding: Coding, seed: int, report: Report) -> float:
    """How often one factor fits as well once each item's answers are dealt out afresh. Blanks stay put."""
    blank = coding.codes == coding.firsts[-1]
    places = np.argsort(blank, axis=0, kind="stable")

    def height(shuffle: int) -> float:
        generator, codes = np.random.default_rng([seed, 0, shuffle]), coding.codes.copy()
        if shuffle:
            order = np.argsort(generator.random(codes.shape) + blank, axis=0)
            np.put_along_axis(codes, places, np.take_along_axis(coding.codes, order, 0), 0)
        landscape = Landscape(coding, codes, 1.0)
        return max(landscape.climb(landscape.start(1, generator), 1, 0.02) for _ in range(3))

    heights = np.array(spread(height, range(SHUFFLES + 1), report))
    return float((heights >= heights[0] - 0.02).mean())


def identified(whole: Landscape, k: int) -> bool:
    """Whether the table of all patterns has the rank of the parameters. Only a small table can fall short."""
    coding = whole.coding
    log_cells = float(np.log(np.diff(coding.firsts)).sum())
    if log_cells > np.log(_SMALL_TABLE):
        return bool(log_cells > np.log(coding.parameters(k) + 1)) and len(coding.answers) > k + 1
    patterns = np.array(list(itertools.product(*map(range, np.diff(coding.firsts)))), np.uint8)
    generator = np.random.default_rng(0)
    values = generator.normal(0, 1.2, len(whole.start(k, generator)))
    values[k + len(whole.prior) :] /= np.tile(2 * coding.spreads, k)
    # The rank of the patterns' gradients is that of a few random sums of them.
    slopes, none = np.empty((len(values), len(values))), np.zeros(len(whole.prior))
    chances, scores = np.empty((len(none), 1 << k)), np.empty((k, len(patterns)))
    for slope in slopes:
        evaluate(
            _table(coding, patterns, generator.normal(size=len(patterns))),
            values,
            none,
            slope,
            chances,
            scores,
        )
    return bool(np.linalg.matrix_rank(slopes, rtol=1e-8) >= coding.parameters(k))
