"""A model's free parameters, and the derivatives of the likelihood in them.

Factors have variance 1 here, so that a first item that measures nothing cannot upset the search.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, combinations, pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Mask
from core.factors.confirmatory.algebra import add_curvature, implied
from core.factors.confirmatory.sample import Evaluation, Sample
from core.progress import Report


class Structure:
    """Parameters run: loadings, factor correlations, unique variances, covariances of linked items.

    Where there are blanks, the items' means follow. A factor's only item has no unique variance.
    Each parameter moves the covariances by its weight times ab' + ba', for its pair of columns of a basis:
    the identity, the items' covariances with the factors, the loadings, and zeros, which stand for the means.
    """

    def __init__(self, factors: Sequence[Sequence[int]], linked: Sequence[Sequence[int]], items: int) -> None:
        self.factors, self.items, self.k = factors, items, len(factors)
        exact = {own[0] for own in factors if len(own) == 1}
        loadings = range(items + self.k, items + 2 * self.k)
        groups: list[Sequence[Sequence[int]]] = [
            [(item, items + factor) for factor, own in enumerate(factors) for item in own],
            list(combinations(loadings, 2)),
            [(item, item) for item in range(items) if item not in exact],
            linked,
            [(item, loadings.stop) for item in range(items)],
        ]
        ends = list(accumulate(map(len, groups[:-1])))
        self.loadings, self.correlations, self.variances, self.links = starmap(slice, pairwise([0, *ends]))
        self.size: int = ends[-1]
        self.with_means: Ints = np.array([pair for group in groups for pair in group]).T.copy()
        self.pairs: Ints = self.with_means[:, : self.size].copy()
        self.item_of, self.factor_of = self.pairs[0, self.loadings], self.pairs[1, self.loadings] - items
        self.between: Ints = self.pairs[:, self.correlations] - loadings.start
        self.unique: Ints = self.pairs[:, self.variances.start :]
        self.weights = np.where(self.with_means[0] == self.with_means[1], 0.5, 1)

    def factor_matrices(self, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Loadings and factor correlations, for one vector of parameters or for a row of them each."""
        loadings = np.zeros((*values.shape[:-1], self.items, self.k), values.dtype)
        loadings[..., self.item_of, self.factor_of] = values[..., self.loadings]
        correlations = np.zeros((*values.shape[:-1], self.k, self.k), values.dtype) + np.eye(self.k)
        first, second = self.between
        correlations[..., first, second] = correlations[..., second, first] = values[..., self.correlations]
        return loadings, correlations

    def implied(self, values: Floats) -> tuple[Floats, Floats]:
        """The items' covariances as the model has them, and the basis."""
        return implied(values, self.pairs, self.items, self.k)

    def involved(self, chosen: Mask) -> list[int]:
        """The factors that some parameters belong to."""
        items = self.unique[:, chosen[self.variances.start : self.size]]
        loadings = chosen[self.loadings] | np.isin(self.item_of, items)
        return sorted({*self.factor_of[loadings].tolist(), *self.between[:, chosen[self.correlations]].flat})


class Point:
    """A model at one value of its parameters. `at` is None where that value is impossible."""

    def __init__(self, structure: Structure, sample: Sample, values: Floats) -> None:
        self.structure, self.sample, self.values = structure, sample, values
        self.covariance, self._basis = structure.implied(values)
        self._means = values[structure.size :] if sample.blanks else np.zeros(structure.items)
        self._pairs = structure.with_means if sample.blanks else structure.pairs
        self.at = sample.evaluate(self._means, self.covariance)
        self.log_likelihood = self.at.log_likelihood if self.at else -np.inf

    @cached_property
    def slopes(self) -> Floats:
        """The derivative in any pair of the basis, whether or not the model frees it."""
        at = self._possible()
        turned, shift = at.precision @ self._basis, at.means - self._means
        slopes = turned.T @ (at.covariance + shift[:, None] * shift - self.covariance) @ turned
        slopes[:, -1] = shift @ turned
        return np.asarray(slopes * self.sample.students)

    def gradient(self) -> Floats:
        """In the free parameters."""
        first, second = self._pairs
        return np.asarray(self.slopes[first, second] * self.structure.weights[: len(first)])

    def raw_information(
        self, pairs: Ints, free: int, observed: bool, report: Report
    ) -> tuple[Floats, Floats]:
        """What `sum_information` gives."""
        gram = self._basis.T @ self._possible().precision @ self._basis
        return self.sample.information(gram, self._means, pairs, free, observed, report)

    def information(self, observed: bool, report: Report) -> Floats:
        """Minus the second derivatives, or else their expectation."""
        structure, size = self.structure, len(self.values)
        weights = structure.weights[:size]
        found = self.raw_information(self._pairs, size, observed, report)[0] * weights * weights[:, None]
        if observed:
            add_curvature(found, self.slopes, self.values, structure.pairs, structure.items, structure.k)
        elif self.sample.blanks:
            found[structure.size :, structure.size :] = self.about_means()
        return np.asarray(found)

    def about_means(self) -> Floats:
        """The information that there would be without blanks, which is enough to guide a search."""
        return self._possible().precision * self.sample.students

    def _possible(self) -> Evaluation:
        assert self.at is not None
        return self.at
