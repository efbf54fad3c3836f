"""Likely values for blanks, where a method needs a whole profile of each student. They are never shown."""

import numpy as np

from core.arrays import Floats
from core.kernels import kernel
from core.sampling import sample_rows
from core.threads import over_rows

_SAMPLE = 500
_COMPONENTS = 6
_ROUNDS = 12


def filled(matrix: Floats) -> Floats:
    """A centred matrix with each blank at its expected value given the student's other marks.

    The model is probabilistic PCA. The class mean would do instead only if items were unrelated.
    """
    if not np.isnan(matrix.sum()):
        return matrix
    variances, directions = principal_axes(np.nan_to_num(matrix[sample_rows(len(matrix), _SAMPLE)]))
    kept = min(_COMPONENTS, len(variances) // 2)
    if kept == 0:
        return np.nan_to_num(matrix)
    noise = max(variances[kept:].sum() / (matrix.shape[1] - kept), 0.01 * variances[0] / matrix.shape[1])
    # Always as many components, so that the kernel's innermost loops have a fixed length.
    axes, shrunk = np.zeros((2, _COMPONENTS, matrix.shape[1]))
    axes[:kept] = directions[:kept]
    shrunk[:kept] = axes[:kept] * (1 - noise / variances[:kept, None]).clip(0)
    whole = np.array(matrix, order="C")
    over_rows(lambda start, end: _fill(whole[start:end], shrunk, axes), *whole.shape)
    return whole


@kernel
def _fill(rows: Floats, shrunk: Floats, axes: Floats) -> None:
    """In turns, a row gives its components by `shrunk`, and they give its blanks by `axes`."""
    gaps, own, following = np.empty(rows.shape[1], np.int64), np.empty(_COMPONENTS), np.empty(_COMPONENTS)
    components, echoes = np.empty(_COMPONENTS), np.empty((_COMPONENTS, _COMPONENTS))
    for student in range(len(rows)):
        row, count = rows[student], 0
        for item in range(len(row)):
            gaps[count] = item
            count += np.isnan(row[item])
            row[item] = 0.0 if np.isnan(row[item]) else row[item]
        # A turn is linear in the components, so all of them are made without touching the row.
        for first in range(_COMPONENTS):
            own[first] = 0.0
            for item in range(len(row)):
                own[first] += row[item] * shrunk[first, item]
            components[first] = own[first]
            for second in range(_COMPONENTS):
                echoes[first, second] = 0.0
        for place in range(count):
            for first in range(_COMPONENTS):
                for second in range(_COMPONENTS):
                    echoes[first, second] += shrunk[first, gaps[place]] * axes[second, gaps[place]]
        for _ in range(_ROUNDS - 1):
            for first in range(_COMPONENTS):
                following[first] = own[first]
                for second in range(_COMPONENTS):
                    following[first] += echoes[first, second] * components[second]
            components, following = following, components
        for place in range(count):
            for first in range(_COMPONENTS):
                row[gaps[place]] += components[first] * axes[first, gaps[place]]


def principal_axes(values: Floats) -> tuple[Floats, Floats]:
    """The variances about zero that are not nil, largest first, and their directions, a row each."""
    wide = values.shape[1] > len(values)
    squares, vectors = np.linalg.eigh(values @ values.T if wide else values.T @ values)
    real = np.flatnonzero(squares > max(squares[-1], 0) * 1e-10)[::-1]
    directions = vectors[:, real].T
    if wide:
        directions = directions @ values / np.sqrt(squares[real, None])
    return squares[real] / len(values), directions
