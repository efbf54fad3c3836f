"""Hiding marks and predicting them, to choose the penalty and k, and to compare with chance."""

from dataclasses import dataclass, replace

import numpy as np

from core.factors.epca.descent import Descent
from core.factors.epca.families import Cells
from core.sampling import sample_rows

STRENGTHS = (0.4, 0.2, 0.1, 0.05)  # penalties, as shares of the largest singular value of noise
_FOLDS = 10
_CELLS = 40_000  # folds are used until they hold about this many
_LEAST_STUDENTS = 2000
_TOLERANCE = 1e-3


def noise_edge(items: int, students: int) -> float:
    """About the largest singular value of unrelated standardised marks."""
    return float(np.sqrt(items) + np.sqrt(students))


@dataclass(frozen=True)
class Trial:
    """The share of the hidden marks' deviance that was explained, with its standard error over students."""

    strength: float
    explained: float
    error: float


class Hidden:
    """Each fold hides a tenth of the marks. A small class uses all ten, and a very large one a sample."""

    def __init__(self, cells: Cells, most: int, seed: int) -> None:
        _, students, items = cells.values.shape
        values = cells.values[0, sample_rows(students, max(_LEAST_STUDENTS, 2 * _CELLS // items), seed)]
        folds = np.random.default_rng(seed).permutation(values.size).reshape(items, -1).T.copy() % _FOLDS
        hidden = folds == np.arange(np.clip(round(_CELLS / values.size), 1, _FOLDS))[:, None, None]
        self.shown = Descent(replace(cells, values=np.where(hidden, np.nan, values)), most)
        self.hidden = replace(cells, values=np.where(hidden, values, np.nan))
        self.edge, self.unexplained = noise_edge(*values.shape), self.hidden.losses(*self.shown.linear(0))[0]

    def best(self, k: int, strengths: tuple[float, ...]) -> Trial:
        """Ease the penalty for as long as that helps."""
        trials: list[Trial] = []
        total = max(self.unexplained.sum(), 1e-12)
        for strength in strengths:
            fit = self.shown.fit(k, strength * self.edge, _TOLERANCE)
            gains = self.unexplained - self.hidden.losses(*fit)[0]
            error = gains.std(ddof=1) * np.sqrt(len(gains)) / total
            trials.append(Trial(strength, float(gains.sum() / total), float(error)))
            # A strong penalty may leave nothing at all, which says nothing about a weaker one.
            if len(trials) > 1 and trials[-1].explained < trials[-2].explained - 1e-3:
                break
        return max(trials, key=lambda trial: trial.explained)
