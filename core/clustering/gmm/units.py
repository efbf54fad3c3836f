"""The marks as EM takes them."""

import numpy as np

from core.arrays import Floats
from core.clustering.gmm import GmmOptions
from core.clustering.gmm.em import Marks, as_marks
from core.clustering.gmm.outliers import log_sides
from core.clustering.mixtures.race import heat_rows
from core.clustering.verdict.look_alikes import mark_steps

_LEAST_VARIANCE = 1e-3  # of the item's own


class Units:
    """EM works on marks of unit variance, which single precision can hold whatever their scale."""

    def __init__(self, matrix: Floats, options: GmmOptions) -> None:
        blank = np.isnan(matrix)
        self.masked, self.counts = bool(blank.any()), len(matrix) - blank.sum(axis=0)
        filled = np.where(blank, 0, matrix) if self.masked else matrix
        self.deviations: Floats = np.sqrt(np.einsum("ij,ij->j", filled, filled) / self.counts)
        self.scales: Floats = self.deviations**2 / (self.deviations**2).mean()
        sample = matrix[heat_rows(matrix, 0)] / self.deviations
        steps = mark_steps(sample)
        steps[steps == np.inf] = 0
        # Any narrower, and one mark would seem more than certain.
        self.floors: Floats = np.clip(steps**2 / (2 * np.pi), _LEAST_VARIANCE, 1)
        self.sides = None
        if options.outliers:
            least = np.sqrt(2 * np.pi * self.floors) * self.deviations
            self.sides = log_sides(matrix, least) - np.log(self.deviations)

    def marks(self, unit: Floats, correlated: bool) -> Marks:
        uniform = None if self.sides is None else -((unit == unit) @ self.sides)
        return as_marks(unit, correlated, self.masked, uniform)
