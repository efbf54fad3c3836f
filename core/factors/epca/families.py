"""Each item's distribution: Gaussian for marks, Bernoulli for right/wrong, Poisson for counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.gradebook.model import Item

FAMILIES = ("gaussian", "bernoulli", "poisson")
_LARGEST_LOG = 30.0


def families_of(marks: Floats, items: Sequence[Item], counts: Sequence[bool] | None) -> Ints:
    """Indexes into `FAMILIES`. Unless told, counts are whole numbers with no maximum and a long tail."""
    blank, low, high = np.isnan(marks), np.nanmin(marks, axis=0), np.nanmax(marks, axis=0)
    two_valued = ((marks == low) | (marks == high) | blank).all(axis=0)
    whole = ((marks == np.rint(marks)) | blank).all(axis=0) & (low >= 0)
    if counts is not None:
        for item, wanted, possible in zip(items, counts, whole, strict=True):
            if wanted and not possible:
                raise InputError(f"“{item.name}” is not a count: it has fractions or negative numbers.")
        return np.where(counts, 2, two_valued)
    if two_valued.all():
        return np.ones(len(items), np.int64)
    gaps = marks - np.nanmean(marks, axis=0)
    squares = gaps * gaps
    skew = np.nanmean(squares * gaps, axis=0) / np.nanmean(squares, axis=0) ** 1.5
    # A small class can be skewed by luck.
    tailed = skew > np.maximum(np.where(low == 0, 0.5, 1), 2 * np.sqrt(6 / (~blank).sum(axis=0)))
    bare = np.array([item.kind == "marks" and not item.max_points for item in items])
    declared = np.array([item.kind == "counts" for item in items])
    return np.where(two_valued, 1, 2 * (whole & (declared | (bare & tailed & ((low == 0) | (high > 10))))))


@dataclass(frozen=True, eq=False)
class Cells:
    """Marks with a row an item, sorted by family, and a column a student.

    `weights` has a table for each of several fits that are made at once, with 0 for a blank or hidden mark.
    `floors` is the part of half the deviance that no fit can change.
    """

    values: Floats
    floors: Floats
    weights: Floats
    bernoulli: slice
    poisson: slice

    @classmethod
    def of(cls, marks: Floats, families: Ints) -> Self:
        """From a row a student, with NaN for a blank and the columns sorted by family."""
        first, second = np.searchsorted(families, [1, 2]).tolist()
        values = np.array(marks.T, order="C")
        present = ~np.isnan(values)
        means, variances = np.nanmean(values, axis=1)[:, None], np.nanvar(values, axis=1, ddof=1)[:, None]
        values[:first] = (values[:first] - means[:first]) / np.sqrt(variances[:first])
        values[first:second] = values[first:second] > means[first:second]
        values[~present] = 0
        weights, counts = present.astype(float), values[second:]
        # Or one widely spread count would take a component for itself.
        weights[second:] /= np.maximum(variances[second:] / means[second:], 1)
        floors = counts * np.log(np.maximum(counts, 1)) - counts
        return cls(values, floors, weights[None], slice(first, second), slice(second, None))

    def of_students(self, rows: Ints) -> Self:
        """A part of the class."""
        values, floors, weights = (each.take(rows, -1) for each in (self.values, self.floors, self.weights))
        return replace(self, values=values, floors=floors, weights=weights)

    def intercepts(self) -> Floats:
        """The link of each item's mean, for each fit."""
        totals = np.maximum(self.weights.sum(axis=2), 1e-9)
        means = (self.weights * self.values).sum(axis=2) / totals
        least = 0.5 / np.maximum((self.weights > 0).sum(axis=2), 1)
        shares = np.clip(means[:, self.bernoulli], least[:, self.bernoulli], 1 - least[:, self.bernoulli])
        means[:, self.bernoulli] = np.log(shares / (1 - shares))
        means[:, self.poisson] = np.log(np.maximum(means, least)[:, self.poisson])
        return np.asarray(means)

    def assess(self, natural: Floats) -> tuple[Floats, Floats, Floats]:
        """Half the deviance of each cell, and its first and second derivative, all weighted."""
        # In place, since fresh memory for each step would cost more than the arithmetic.
        parts = np.empty((3, *natural.shape))
        for own, family in (
            (slice(0, self.bernoulli.start), _gaussian),
            (self.bernoulli, _bernoulli),
            (self.poisson, _poisson),
        ):
            if len(values := self.values[own]):
                family(natural[:, own], values, *parts[:, :, own])
        parts[0, :, self.poisson] += self.floors
        parts *= self.weights
        return parts[0], parts[1], parts[2]


def _gaussian(natural: Floats, values: Floats, losses: Floats, slopes: Floats, bends: Floats) -> None:
    np.subtract(natural, values, out=slopes)
    np.square(slopes, out=losses)
    losses /= 2
    bends.fill(1)


def _bernoulli(natural: Floats, values: Floats, losses: Floats, slopes: Floats, bends: Floats) -> None:
    logits = np.minimum(natural, _LARGEST_LOG, out=slopes)
    totals = np.exp(logits, out=bends)
    totals += 1
    np.log(totals, out=losses)
    losses -= np.multiply(logits, values, out=slopes)
    wrong = np.reciprocal(totals, out=bends)
    bends *= np.subtract(1, wrong, out=slopes)
    slopes -= values


def _poisson(natural: Floats, values: Floats, losses: Floats, slopes: Floats, bends: Floats) -> None:
    logs = np.minimum(natural, _LARGEST_LOG, out=losses)
    means = np.exp(logs, out=bends)
    np.subtract(means, np.multiply(logs, values, out=losses), out=losses)
    np.subtract(means, values, out=slopes)
