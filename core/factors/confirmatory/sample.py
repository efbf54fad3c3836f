"""The marks as the normal likelihood sees them, with or without blanks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.factors.confirmatory.patterns import fill_blanks, sum_information
from core.progress import Report
from core.threads import spread

SINGULAR = 1e-8  # an eigenvalue of standardised marks below this counts as zero
_MOST_ROUNDS = 3000
_BLOCK_WORK = 30_000_000


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`residuals` have their blanks filled in, and `scatter` is the expected sum of their products."""

    log_likelihood: float
    precision: Floats
    residuals: Floats
    scatter: Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """`rows[starts[g]:starts[g + 1]]` stand for the `counts[g]` students who lack the items `missing[g]`.

    `present` is None where nothing is blank. The means are then known to be zero.
    """

    rows: Floats
    starts: Ints
    counts: Floats
    missing: Mask
    present: Mask | None

    @classmethod
    def of_covariance(cls, covariance: Floats, students: float) -> Self:
        """As many rows as items, which have the same likelihood as the whole class."""
        rows = np.ascontiguousarray(np.linalg.cholesky(covariance * students).T)
        complete = np.zeros((1, len(rows)), np.bool_)
        return cls(rows, np.array([0, len(rows)]), np.array([float(students)]), complete, None)

    @classmethod
    def with_blanks(cls, matrix: Floats) -> Self:
        """From marks with NaN for a blank."""
        blank = np.isnan(matrix)
        packed = np.ascontiguousarray(np.packbits(blank, axis=1))
        _, pattern, counts = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True, return_counts=True
        )
        order, starts = np.argsort(pattern, kind="stable"), np.append(0, counts.cumsum())
        blank = blank[order]
        return cls(np.nan_to_num(matrix[order]), starts, counts.astype(float), blank[starts[:-1]], ~blank)

    @property
    def students(self) -> float:
        return float(self.counts.sum())

    def evaluate(self, means: Floats, covariance: Floats) -> Evaluation | None:
        """None if no normal distribution has these covariances."""
        try:
            log_determinant = 2 * np.log(np.linalg.cholesky(covariance).diagonal()).sum()
            precision = np.asarray(np.linalg.inv(covariance), np.float64)
        except np.linalg.LinAlgError:
            return None
        residuals = self.rows if self.present is None else (self.rows - means) * self.present
        doubt = np.zeros_like(precision)
        shift = fill_blanks(residuals, self.starts, self.counts, self.missing, precision, doubt)
        scatter = residuals.T @ residuals
        marks = self.students * len(precision) - self.counts @ self.missing.sum(axis=1)
        deviance = marks * np.log(2 * np.pi) + self.students * log_determinant + shift
        deviance += np.vdot(scatter, precision)
        return Evaluation(-float(deviance) / 2, precision, residuals, scatter + doubt)

    def information(
        self, at: Evaluation, basis: Floats, pairs: Ints, free: int, observed: bool, report: Report
    ) -> list[Floats]:
        """What `sum_information` gives, over all students."""
        turned = at.precision @ basis
        gram, projected = basis.T @ turned, at.residuals @ turned

        def block(start: int) -> tuple[Floats, Floats, Floats]:
            end = start + step
            groups = self.starts[start : end + 1], self.counts[start:end], self.missing[start:end]
            return sum_information(gram, projected, *groups, pairs, free, observed)

        step = max(_BLOCK_WORK // (free * pairs.shape[1]), len(self.counts) // 256, 1)
        starts = range(0, len(self.counts), step)
        parts = spread(block, starts, report) if len(starts) > 1 else [block(0)]
        return [np.sum(part, axis=0) for part in zip(*parts, strict=True)]


@dataclass(frozen=True, eq=False)
class Saturated:
    """The means and covariances that fit best of all. With no likelihood, they ran towards a singularity."""

    means: Floats
    covariance: Floats
    log_likelihood: float | None


def saturate(sample: Sample, report: Report) -> Saturated:
    """By EM, from uncorrelated standardised marks."""
    items = sample.rows.shape[1]
    means, covariance, last = np.zeros(items), np.eye(items), -np.inf
    for done in range(_MOST_ROUNDS):
        at = sample.evaluate(means, covariance)
        if at is None or at.precision.diagonal().max() > 1 / SINGULAR:
            break
        if at.log_likelihood - last < 1e-7 + 1e-13 * abs(last if done else 0):
            return Saturated(means, covariance, at.log_likelihood)
        last, shift = at.log_likelihood, at.residuals.mean(axis=0)
        means, covariance = means + shift, at.scatter / sample.students - np.outer(shift, shift)
        report(done / (done + 20))
    return Saturated(means, covariance, None)
