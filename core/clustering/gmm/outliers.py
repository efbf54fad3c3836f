"""The uniform component that takes the students who fit no cluster."""

import numpy as np

from core.arrays import Floats, Mask
from core.sampling import sample_rows

_STUDENTS_PER_ITEM = 10  # with fewer, the principal axes hug the class by chance
_SUSPECTS = 0.1
_LANDMARKS, _NEIGHBOUR = 300, 3


def log_sides(matrix: Floats, least: Floats) -> Floats:
    """By item, the log sides of a box around the class, none shorter than `least`.

    Its volume is the smaller of the box along the items and the box along the principal axes, as in mclust.
    """
    sides = np.log(np.maximum(np.fmax.reduce(matrix) - np.fmin.reduce(matrix), least))
    if len(matrix) >= _STUDENTS_PER_ITEM * len(sides):
        filled = np.nan_to_num(matrix)
        axes = np.linalg.eigh(filled.T @ filled)[1]
        turned = np.maximum(np.ptp(filled @ axes, axis=0), np.sqrt(least**2 @ axes**2))
        sides += min(np.log(turned).mean() - sides.mean(), 0)
    return np.asarray(sides)


def suspects(matrix: Floats) -> Mask:
    """The tenth who are farthest from their neighbours. They start as the outliers."""
    landmarks = matrix[sample_rows(len(matrix), _LANDMARKS)]
    squares = (matrix**2).sum(axis=1)[:, None] + (landmarks**2).sum(axis=1) - 2 * matrix @ landmarks.T
    neighbour = min(_NEIGHBOUR, len(landmarks) - 1)
    order = np.partition(squares, neighbour, axis=1)[:, neighbour].argsort(kind="stable")
    return np.asarray(order.argsort() >= len(matrix) - int(_SUSPECTS * len(matrix)))
