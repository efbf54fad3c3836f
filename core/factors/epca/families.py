"""Each item's distribution: Gaussian for marks, Bernoulli for right/wrong, Poisson for counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.factors.epca.newton import BERNOULLI, GAUSSIAN, POISSON, losses
from core.gradebook.model import Item
from core.gradebook.preparation import Prepared
from core.two_marks import two_marks

FAMILIES = ("gaussian", "bernoulli", "poisson")


def families_of(marks: Floats, items: Sequence[Item], counts: Sequence[bool] | None) -> Ints:
    """Indexes into `FAMILIES`. Unless told, counts are whole numbers with no maximum and a long tail."""
    families = np.where(two_marks(marks), BERNOULLI, GAUSSIAN)
    for column, item in enumerate(items):
        if counts is None:
            if families[column] == GAUSSIAN and _looks_like_counts(marks[:, column], item):
                families[column] = POISSON
        elif counts[column]:
            if not _whole(marks[:, column]):
                raise InputError(f"“{item.name}” is not a count: it has fractions or negative numbers.")
            families[column] = POISSON
    return families


def _whole(marks: Floats) -> bool:
    return not (np.abs(np.rint(marks)) - marks).any(where=marks == marks)


def _looks_like_counts(marks: Floats, item: Item) -> bool:
    if item.kind != "marks" or item.max_points:
        return item.kind == "counts" and _whole(marks)
    marks = marks[marks == marks]
    gaps = marks - marks.sum() / len(marks)
    skew = (gaps * gaps) @ gaps * len(gaps) ** 0.5 / (gaps @ gaps) ** 1.5
    if skew <= 2 * (6 / len(gaps)) ** 0.5:  # a small class can be skewed by luck
        return False
    return bool(skew > 0.5 if marks.min() == 0 else skew > 1 and marks.max() > 10) and _whole(marks)


@dataclass(frozen=True, eq=False)
class Cells:
    """`values` is (fits, students, items), for several fits that are made at once, with NaN for a blank.

    Marks are z-scores, and right/wrong items 0 or 1.
    """

    values: Floats
    families: Ints
    weights: Floats

    @classmethod
    def of(cls, prepared: Prepared, marks: Floats, families: Ints) -> Self:
        """`marks` are those of `prepared` in their own units."""
        values, counts = prepared.matrix.copy(), families == POISSON
        np.maximum(np.sign(values), 0, out=values, where=families == BERNOULLI)
        np.copyto(values, marks, where=counts)
        # Or one widely spread count would take a component for itself.
        weights = np.where(counts, np.minimum(prepared.centre / prepared.spread**2, 1), 1)
        return cls(values[None], families, weights)

    def losses(self, scores: Floats, items: Floats) -> tuple[Floats, Floats]:
        """Half the weighted deviance that a fit leaves of each student, and of each item."""
        return losses(self.values, self.families, self.weights, scores, items)
