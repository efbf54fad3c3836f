"""The correlation matrix that a factor model is fitted to, without holes and without negative eigenvalues."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Mask
from core.correlation import pairwise, shared_counts
from core.factors.polychoric import Levels, as_levels, polychoric_correlations
from core.gradebook.model import Item
from core.gradebook.passes import summarise
from core.progress import Report
from core.sampling import sample_rows

_FEW_LEVELS = 7
_FEWEST_SHARED = 5  # students behind a correlation, in a class that has them
_ROUNDING = 1e-8
_LIFTED = 0.005


@dataclass(frozen=True, eq=False)
class Correlations:
    """`raw` may have negative eigenvalues. `guessed` marks the pairs that too few students share.

    `shared` counts each pair's students. Pearson's correlations have `products`, and the others `levels`.
    """

    raw: Floats
    guessed: Mask
    shared: Floats
    products: Floats | None = None
    levels: Levels | None = None

    @cached_property
    def eigenvalues(self) -> Floats:
        """Of `raw`, from the largest down."""
        return np.asarray(np.linalg.eigvalsh(self.raw)[::-1].copy(), np.float64)

    @property
    def smoothed(self) -> bool:
        return bool(self.eigenvalues[-1] < -_ROUNDING)

    @property
    def invertible(self) -> bool:
        """Whether `raw` is."""
        return bool(self.eigenvalues[-1] > _ROUNDING)

    @cached_property
    def covariances(self) -> Floats:
        """Each pair over the students who have both marks, as psych takes them."""
        assert self.products is not None
        found = self.products / (self.shared.clip(2) - 1)
        deviations = np.sqrt(found.diagonal().clip(0))
        return np.asarray(np.where(self.guessed, self.raw * np.outer(deviations, deviations), found))

    @cached_property
    def matrix(self) -> Floats:
        """`raw`, with any negative eigenvalues lifted and its diagonal scaled back to 1."""
        if not self.smoothed:
            return self.raw
        values, vectors = np.linalg.eigh(self.raw)
        lifted = (vectors * np.maximum(values, _LIFTED)) @ vectors.T
        sizes = np.sqrt(lifted.diagonal())
        return np.asarray(lifted / np.outer(sizes, sizes))


def correlate(marks: Floats, polychoric: bool = False, report: Report | None = None) -> Correlations:
    """Each pair over the students who have both marks."""
    levels = as_levels(marks) if polychoric else None
    if levels:
        raw, products, shared = polychoric_correlations(levels, report), None, shared_counts(marks)
    else:
        raw, products, shared = pairwise(marks)
    thin = shared < min(_FEWEST_SHARED, shared.diagonal().min())
    guessed = thin | np.isnan(raw)
    np.fill_diagonal(guessed, False)
    return Correlations(without_holes(raw, guessed), guessed, shared, products, levels)


def rough_count(correlations: Correlations, students: int) -> int:
    """Without simulation: the eigenvalues beyond Marchenko and Pastur's limit for unrelated items."""
    eigenvalues = correlations.eigenvalues
    return int((eigenvalues > (1 + np.sqrt(len(eigenvalues) / students)) ** 2).sum())


def without_holes(raw: Floats, holes: Mask) -> Floats:
    """Fill the holes with what one general factor would give. Zeros would make a factor of each section."""
    matrix = np.where(holes, 0.0, raw)
    np.fill_diagonal(matrix, 1.0)
    if holes.any():
        unknown = holes | np.eye(len(raw), dtype=np.bool_)
        known, loadings = np.where(unknown, 0.0, matrix), np.full(len(raw), 0.5)
        weights = (~unknown).astype(np.float64)
        for _ in range(30):
            fitted = known @ loadings / (weights @ loadings**2 + 0.05)
            loadings = np.clip((loadings + fitted) / 2, -0.95, 0.95)
        matrix[holes] = np.outer(loadings, loadings)[holes]
    return matrix


def mostly_coarse(marks: Floats, items: Sequence[Item] = ()) -> bool:
    """Whether two items in three are right/wrong or short rating scales, whatever their stated kind."""
    ordered = np.sort(marks[sample_rows(len(marks), 500)], axis=0)
    gaps = np.diff(ordered, axis=0)
    rises = gaps > 0
    spans = np.where(rises, gaps, 0).sum(axis=0)
    short = spans <= (_FEW_LEVELS - 0.5) * np.where(rises, gaps, np.inf).min(axis=0)
    levels = rises.sum(axis=0) + 1
    for column, item in enumerate(items):
        if item.kind == "ordinal":
            short[column] = levels[column] <= _FEW_LEVELS
        elif (item.max_points or 0) > _FEW_LEVELS:
            short[column] = levels[column] <= 2
    return bool(3 * short.sum() >= 2 * len(short))


def moments(marks: Floats) -> tuple[Floats, Floats]:
    """Each item's mean and standard deviation. The deviation is 0 for an item without spread."""
    summary = summarise(np.require(marks, np.float64, ["C", "W"]))[0][1:3]
    means, deviations = np.where(np.isfinite(summary), summary, 0.0)
    return means, np.where(deviations > 1e-13 * np.abs(means), deviations, 0.0)
