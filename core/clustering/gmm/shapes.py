"""What each shape of cluster costs in parameters, and how many students it takes."""

import numpy as np

from core.arrays import Floats
from core.clustering.gmm import SHAPES
from core.errors import InputError
from core.gradebook.model import counted

CORRELATED = ("tied", "full")
_MOST_CORRELATED_ITEMS = 200
_MOST_OFFERED_ITEMS = 120
_STUDENTS_PER_VARIANCE = 8
_STUDENTS_PER_ITEM = 3
_BLANKS_WORK = 3  # times the work of a student without blanks


def parameters(shape: str, k: int, items: int, outliers: bool) -> int:
    """As mclust counts them: outliers cost their share and their volume."""
    matrix = items * (items + 1) // 2
    spreads = {"spherical": k, "diag": k * items, "tied": matrix, "full": k * matrix}
    return k - 1 + k * items + spreads[shape] + 2 * outliers


def smallest_cluster(shape: str, items: int) -> int:
    """With fewer students, a cluster's spread shrinks around them and its likelihood means nothing."""
    return {"spherical": 3, "diag": 4, "tied": 1, "full": items + 2}[shape]


class Support:
    """Which shapes a class can bear."""

    def __init__(self, matrix: Floats) -> None:
        self._students, self._items = matrix.shape
        blanks = np.isnan(matrix).sum(axis=1).astype(np.float64)
        # A correlation rests on the students who have both of its items.
        self._in_common = float(((1 - blanks / self._items) ** 2).sum())
        self._few_blanks = (blanks**3).mean() <= _BLANKS_WORK * self._items**2

    def offered(self, k: int) -> list[str]:
        """The shapes among which BIC may choose."""
        students, items = self._students, self._items
        tilts = 1 < items <= _MOST_OFFERED_ITEMS and self._few_blanks
        fits = {
            "spherical": True,
            "diag": items > 1 and students >= _STUDENTS_PER_VARIANCE * k,
            "tied": (tilts or items == 1) and self._in_common >= _STUDENTS_PER_ITEM * (items + k),
            "full": tilts and self._in_common >= max(parameters("full", k, items, False), 12 * k),
        }
        return [shape for shape, fit in fits.items() if fit]

    def largest_k(self, shape: str, least_wanted: int) -> int:
        """How many clusters of a shape that was asked for can be estimated at all."""
        students, items = self._students, self._items
        if shape in CORRELATED and items > _MOST_CORRELATED_ITEMS:
            raise InputError(
                f"Tilted clusters take at most {_MOST_CORRELATED_ITEMS} items, and there are {items:,}. "
                "Choose fewer items, or the shape “diag”."
            )
        largest = students - items - 1 if shape == "tied" else students // smallest_cluster(shape, items)
        if largest < least_wanted:
            raise InputError(
                f"{counted(students, 'student')} are too few for {counted(least_wanted, 'cluster')} of the "
                f"shape “{shape}” ({SHAPES[shape].lower()}) on {counted(items, 'item')}. Choose the shape "
                "“auto”, fewer clusters or fewer items."
            )
        return int(largest)
