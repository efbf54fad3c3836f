"""The part of a class on which the verdict is reached."""

import numpy as np

from core.arrays import Floats, Ints
from core.clustering.verdict.trial import USUAL_K
from core.sampling import sample_rows

_MOST_STUDENTS = 600
_MOST_ITEMS = 100


def varied_sample(matrix: Floats, seed: int) -> tuple[Ints, Floats]:
    """A whole class, or random rows of a larger one, with the items that vary among them centred again."""
    rows = sample_rows(len(matrix), _MOST_STUDENTS, seed)
    sample = matrix[rows]
    sample = sample[:, np.fmax.reduce(sample) > np.fmin.reduce(sample)]
    return rows, np.ascontiguousarray(sample - np.nanmean(sample, axis=0))


def narrow_sample(matrix: Floats, seed: int) -> tuple[Ints, Floats]:
    """The same, and of very many items only those that the main components rest on."""
    rows, sample = varied_sample(matrix, seed)
    if sample.shape[1] > _MOST_ITEMS:
        filled = np.nan_to_num(sample)
        components = np.linalg.eigh(filled @ filled.T)[1][:, -min(USUAL_K, len(sample) // 8 + 1) :]
        parts = ((components.T @ filled) ** 2).sum(axis=0)
        sample = sample[:, np.sort(parts.argsort(kind="stable")[-_MOST_ITEMS:])]
    marked = ~np.isnan(sample).all(axis=1)
    return rows[marked], np.ascontiguousarray(sample[marked])
