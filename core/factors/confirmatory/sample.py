"""The marks as the normal likelihood sees them, with or without blanks."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from core.arrays import Floats, Ints
from core.factors.confirmatory.patterns import Patterns, expect, sum_information
from core.progress import Report
from core.threads import spread

SINGULAR = 1e-8  # an eigenvalue of standardised marks below this counts as zero
_MOST_ROUNDS = 3000
_TASK_WORK = 10_000_000
_WAITING_CELLS = 4_000_000


class Evaluation(NamedTuple):
    """`means` and `covariance` are those that the marks are expected to have once their blanks are filled."""

    log_likelihood: float
    precision: Floats
    means: Floats
    covariance: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """`marks` counts each item's. Without `blanks`, the means are known to be zero."""

    patterns: Patterns
    students: int
    marks: Floats
    blanks: bool

    @classmethod
    def of_covariance(cls, covariance: Floats, students: int) -> Self:
        """As many rows as items, which have the same likelihood as the whole class."""
        products, items = covariance * students, len(covariance)
        rows, counts = (
            np.ascontiguousarray(np.linalg.cholesky(products).T, np.float64),
            np.array([float(students)]),
        )
        complete = np.zeros((1, items), np.bool_)
        patterns = Patterns(rows, np.array([0, items]), counts, complete, np.zeros(items), products)
        return cls(patterns, students, counts.repeat(items), False)

    @classmethod
    def with_blanks(cls, matrix: Floats) -> Self:
        """From marks with NaN for a blank."""
        blank = matrix != matrix
        packed = np.packbits(blank, axis=1)
        # By the number of blanks first, which lets the processor foresee the kernels' loops.
        order = np.lexsort((*packed.T, np.bitwise_count(packed).sum(axis=1, dtype=np.uint8)))
        packed = packed.take(order, 0)
        starts = np.concatenate([[True], (packed[1:] != packed[:-1]).any(axis=1), [True]]).nonzero()[0]
        rows, counts = np.where(blank, 0, matrix).take(order, 0), np.diff(starts).astype(float)
        missing = blank.take(order[starts[:-1]], 0)
        patterns = Patterns(rows, starts.copy(), counts, missing, np.ones(len(rows)) @ rows, rows.T @ rows)
        return cls(patterns, len(matrix), counts @ ~missing, True)

    def evaluate(self, means: Floats, covariance: Floats) -> Evaluation | None:
        """None if no normal distribution has these covariances."""
        at = Evaluation(*expect(self.patterns, means, covariance))
        return at if at.log_likelihood < np.inf else None

    def information(
        self, gram: Floats, means: Floats, pairs: Ints, free: int, observed: bool, report: Report
    ) -> tuple[Floats, Floats]:
        """What `sum_information` gives, over all students."""
        count = len(self.patterns.counts)
        step = max(_TASK_WORK // (free * pairs.shape[1]), count // 256, 16)

        def part(first: int) -> tuple[Floats, Floats]:
            last = min(first + step, count)
            return sum_information(self.patterns, first, last, gram, means, pairs, free, observed)

        if count <= step:
            return part(0)
        # A large model's sums are large, so only a few wait to be added up.
        firsts, wave = range(0, count, step), max(_WAITING_CELLS // (free * pairs.shape[1]), 2)
        across, own = np.zeros((free, pairs.shape[1])), np.zeros(pairs.shape[1])
        for done in range(0, len(firsts), wave):
            report(done / len(firsts))
            for sums in spread(part, firsts[done : done + wave], lambda _: report(done / len(firsts))):  # noqa: B023
                across += sums[0]
                own += sums[1]
        return across, own

    def unrelated(self) -> float:
        """The log-likelihood of items that do not correlate."""
        variances = self.patterns.products.diagonal() / self.marks - (self.patterns.sums / self.marks) ** 2
        return -float(self.marks @ (np.log(2 * np.pi * variances) + 1)) / 2


@dataclass(frozen=True, eq=False)
class Saturated:
    """The means and covariances that fit best of all. With no likelihood, they ran towards a singularity."""

    means: Floats
    covariance: Floats
    log_likelihood: float | None


def saturate(sample: Sample, report: Report) -> Saturated:
    """By EM, from uncorrelated standardised marks."""
    means, covariance, last = np.zeros(len(sample.marks)), np.eye(len(sample.marks)), -np.inf
    for done in range(_MOST_ROUNDS):
        at = sample.evaluate(means, covariance)
        if at is None or (done % 8 == 0 and at.precision.diagonal().max() > 1 / SINGULAR):
            break
        if at.log_likelihood - last < 1e-7 + 1e-11 * abs(at.log_likelihood):
            settled = at.precision.diagonal().max() <= 1 / SINGULAR
            return Saturated(means, covariance, at.log_likelihood if settled else None)
        last, _, means, covariance = at
        report(done / (done + 20))
    return Saturated(means, covariance, None)
