"""Likely values for blanks, where a method needs a whole profile of each student. They are never shown."""

import numpy as np

from core.arrays import Floats
from core.sampling import sample_rows

_SAMPLE = 500
_COMPONENTS = 6
_ROUNDS = 12


def filled(matrix: Floats) -> Floats:
    """A centred matrix with each blank at its expected value given the student's other marks.

    The model is probabilistic PCA. The class mean would do instead only if items were unrelated.
    """
    blanks = np.isnan(matrix)
    if not blanks.any():
        return matrix
    whole = np.where(blanks, 0.0, matrix)
    variances, directions = principal_axes(whole[sample_rows(len(whole), _SAMPLE)])
    kept = min(_COMPONENTS, len(variances) // 2)
    if kept == 0:
        return whole
    noise = max(variances[kept:].sum() / (matrix.shape[1] - kept), 0.01 * variances[0] / matrix.shape[1])
    shrunk = directions[:kept].T * (1 - noise / variances[:kept]).clip(0)
    rows = blanks.any(axis=1)
    part, gaps = whole[rows], blanks[rows]
    for _ in range(_ROUNDS):
        np.copyto(part, part @ shrunk @ directions[:kept], where=gaps)
    whole[rows] = part
    return whole


def principal_axes(values: Floats) -> tuple[Floats, Floats]:
    """The variances about zero that are not nil, largest first, and their directions, a row each."""
    wide = values.shape[1] > len(values)
    squares, vectors = np.linalg.eigh(values @ values.T if wide else values.T @ values)
    real = np.flatnonzero(squares > max(squares[-1], 0) * 1e-10)[::-1]
    directions = vectors[:, real].T
    if wide:
        directions = directions @ values / np.sqrt(squares[real, None])
    return squares[real] / len(values), directions
