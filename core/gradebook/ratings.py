"""Telling a survey whose answers were saved as numbers from a rubric."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.gradebook.model import Item
from core.sampling import sample_rows

_FEWEST_ITEMS, _MOST_ITEMS, _SAMPLE, _MOST_STEPS = 4, 300, 500, 7
_OPPOSED, _STANDARD_ERRORS = -0.25, 4


def rated_columns(items: Sequence[Item], scores: Floats) -> set[int]:
    """Whole numbers from 1 to 7 without maxima, if some run against each other, which marks do not."""
    columns = np.flatnonzero([item.kind == "marks" and item.max_points is None for item in items])
    sample = scores[np.ix_(sample_rows(len(scores), _SAMPLE), columns)]
    on_scale = (np.isin(sample, range(1, _MOST_STEPS + 1)) | np.isnan(sample)).all(axis=0)
    if on_scale.sum() < _FEWEST_ITEMS:
        return set()
    answers = sample[:, on_scale][:, :_MOST_ITEMS]
    counts = np.maximum((answers == answers).sum(axis=0), 1)
    centred = np.nan_to_num(answers - np.nansum(answers, axis=0) / counts)
    centred /= np.linalg.norm(centred, axis=0) + 1e-12
    opposed = centred.T @ centred < min(_OPPOSED, -_STANDARD_ERRORS / np.sqrt(len(answers)))
    # One item against all the rest is a count of absences, or was keyed backwards.
    return set(columns[on_scale].tolist()) if opposed.sum() > 2 * opposed.sum(axis=0).max() else set()
