"""Where the fits of a table start, and where they end."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32
from core.factors.epca.families import Cells
from core.factors.epca.newton import BERNOULLI, GAUSSIAN, WIDTH, Side, descend
from core.threads import stop_flag

_SHORT_OF = 0.7  # where a linear fit would go, since rare answers make that overshoot


class Factorisation(NamedTuple):
    """For each fit, a row a component. The first row holds the students' ones and the items' intercepts."""

    scores: Floats
    items: Floats


class Descent:
    """Fits start along the leading directions of the standardised residuals from the items' means.

    `sizes` are those directions' singular values, and `unexplained` is each item's loss with no component.
    """

    def __init__(self, cells: Cells, most: int) -> None:
        self.cells = cells
        present, bernoulli = cells.values == cells.values, cells.families == BERNOULLI
        gaussian, counts = cells.families == GAUSSIAN, np.maximum(present.sum(axis=1, keepdims=True), 1)
        residuals = np.where(present, cells.values, 0)
        means = residuals.sum(axis=1, keepdims=True) / counts
        inside = np.minimum(np.maximum(means, 0.5 / counts), np.where(bernoulli, 1 - 0.5 / counts, np.inf))
        wrong = 1 - bernoulli * inside
        intercepts = np.where(gaussian, means, np.log(inside / wrong))
        deviations = np.sqrt(cells.weights * np.where(gaussian, 1, inside * wrong))
        np.subtract(residuals, means, out=residuals, where=present)
        residuals *= cells.weights / deviations

        tall = residuals.shape[1] >= residuals.shape[2]
        table = residuals if tall else residuals.mT
        roots, vectors = np.linalg.eigh(table.mT @ table)
        self.sizes = np.sqrt(np.maximum(roots[:, : -most - 1 : -1, None], 1e-9))
        near = vectors.mT[:, : -most - 1 : -1] * np.sqrt(self.sizes)
        far = near @ table.mT / self.sizes
        scores, slopes = (far, near) if tall else (near, far)
        self._linear = Factorisation(
            np.concatenate([np.ones_like(scores[:, :1]), scores], axis=1),
            np.concatenate([intercepts, slopes / np.maximum(deviations, 0.5)], axis=1),
        )
        self.unexplained = cells.losses(*self.linear(0))[1]

    def linear(self, k: int) -> Factorisation:
        """For marks alone with no blanks, this is PCA."""
        return Factorisation(*(part[:, : k + 1].copy() for part in self._linear))

    def fit(self, k: int, penalty: float, tolerance: float) -> Factorisation:
        """Until a round gains less than a share `tolerance` of what there is to explain."""
        fits, students, items = self.cells.values.shape
        rows = _padded(self._linear.scores[:, : k + 1], 0), _padded(self._linear.items[:, : k + 1], 0)
        rows[0][:, 1:] *= _SHORT_OF
        descend(self._sides, rows, float(penalty), tolerance * self.unexplained.sum() / fits, stop_flag())
        return Factorisation(rows[0][..., :students].astype(float), rows[1][..., :items].astype(float))

    @cached_property
    def _sides(self) -> tuple[Side, Side]:
        cells, ones = self.cells, _padded(np.ones(self.cells.values.shape[1]), 1)
        return (
            Side(_tiled(cells.values.mT), 0 * ones, ones),
            Side(_tiled(cells.values), _padded(cells.families, 0), _padded(cells.weights, 0)),
        )


def in_order(fit: Factorisation) -> tuple[Floats, Floats, Floats, float]:
    """The intercepts, slopes and centred scores of one fit along its singular vectors, and their values' sum.

    The scores have length 1.
    """
    scores, slopes = fit.scores[0, 1:].T, fit.items[0, 1:].T
    centre = scores.sum(axis=0) / len(scores)
    basis, rest = np.linalg.qr(scores - centre)
    left, sizes, right = np.linalg.svd(slopes @ rest.T, full_matrices=False)
    return fit.items[0, 0] + slopes @ centre, left * sizes, basis @ right.T, float(sizes.sum())


def _padded(values: np.ndarray, filler: float) -> Floats32:
    *others, size = values.shape
    padded = np.full((*others, size + -size % WIDTH), filler, np.float32)
    padded[..., :size] = values
    return padded


def _tiled(values: Floats) -> Floats32:
    return _padded(values, np.nan).reshape(*values.shape[:2], -1, WIDTH).swapaxes(1, 2).copy()
