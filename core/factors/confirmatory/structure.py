"""A model's free parameters, and the derivatives of the likelihood in them.

Factors have variance 1 here, so that a first item that measures nothing cannot upset the search.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Mask
from core.factors.confirmatory.sample import Evaluation, Sample
from core.progress import Report


class Structure:
    """Parameters run: loadings, factor correlations, unique variances, covariances of linked items.

    Where there are blanks, the items' means follow. A factor's only item has no unique variance.
    """

    def __init__(self, factors: Sequence[Sequence[int]], linked: Sequence[Sequence[int]], items: int) -> None:
        self.factors, self.items, self.k = factors, items, len(factors)
        self.item_of: Ints = np.concatenate(factors)
        self.factor_of: Ints = np.repeat(np.arange(self.k), [len(members) for members in factors])
        self.between: Ints = np.array(np.triu_indices(self.k, 1))
        noisy = np.delete(np.arange(items), [members[0] for members in factors if len(members) == 1])
        self.unique: Ints = np.hstack([[noisy, noisy], np.array(linked, np.int64).reshape(-1, 2).T])
        ends = np.cumsum([len(self.item_of), self.between.shape[1], len(noisy), len(linked)]).tolist()
        self.loadings, self.correlations, self.variances, self.links = map(slice, [0, *ends], ends)
        self.size: int = ends[-1]
        # Each parameter moves the covariances by weight * (ab' + ba'), for two columns a and b of `basis`.
        loading_pairs = [self.item_of, items + self.factor_of]
        self.pairs: Ints = np.hstack([loading_pairs, items + self.k + self.between, self.unique])
        self.weights = np.ones(self.size)
        self.weights[self.variances] = 0.5

    def factor_matrices(self, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Loadings and factor correlations, for one vector of parameters or for a row of them each."""
        loadings = np.zeros((*values.shape[:-1], self.items, self.k), values.dtype)
        loadings[..., self.item_of, self.factor_of] = values[..., self.loadings]
        correlations = np.zeros((*values.shape[:-1], self.k, self.k), values.dtype) + np.eye(self.k)
        first, second = self.between
        correlations[..., first, second] = correlations[..., second, first] = values[..., self.correlations]
        return loadings, correlations

    def covariance(self, values: Floats) -> Floats:
        """Of the items, as the model has them."""
        loadings, correlations = self.factor_matrices(values)
        unique = np.zeros((self.items, self.items))
        first, second = self.unique
        unique[first, second] = unique[second, first] = values[self.variances.start : self.size]
        return np.asarray(loadings @ correlations @ loadings.T + unique)

    def basis(self, values: Floats) -> Floats:
        """The identity, the items' covariances with the factors, and the loadings."""
        loadings, correlations = self.factor_matrices(values)
        return np.hstack([np.eye(self.items), loadings @ correlations, loadings])

    def involved(self, chosen: Mask) -> list[int]:
        """The factors that some parameters belong to."""
        items = self.unique[:, chosen[self.variances.start : self.size]]
        loadings = chosen[self.loadings] | np.isin(self.item_of, items)
        return sorted({*self.factor_of[loadings].tolist(), *self.between[:, chosen[self.correlations]].flat})


class Point:
    """A model at one value of its parameters. `at` is None where that value is impossible."""

    def __init__(self, structure: Structure, sample: Sample, values: Floats) -> None:
        self.structure, self.sample, self.values = structure, sample, values
        self.covariance = structure.covariance(values)
        self.at = sample.evaluate(values[structure.size :], self.covariance)
        self.log_likelihood = self.at.log_likelihood if self.at else -np.inf

    def slopes(self) -> Floats:
        """The derivative in any pair of the basis, whether or not the model frees it."""
        at = self._possible()
        turned = at.precision @ self.structure.basis(self.values)
        return np.asarray(turned.T @ (at.scatter - self.sample.students * self.covariance) @ turned)

    def gradient(self) -> Floats:
        """In the free parameters."""
        at, structure = self._possible(), self.structure
        own = self.slopes()[tuple(structure.pairs)] * structure.weights
        return own if self.sample.present is None else np.append(own, at.precision @ at.residuals.sum(axis=0))

    def raw_information(self, pairs: Ints, observed: bool, report: Report) -> list[Floats]:
        """For the model's own pairs, followed by any others."""
        basis, pairs = self.structure.basis(self.values), np.ascontiguousarray(pairs)
        return self.sample.information(self._possible(), basis, pairs, self.structure.size, observed, report)

    def information(self, observed: bool, report: Report) -> Floats:
        """Minus the second derivatives, or else their expectation."""
        structure, size = self.structure, self.structure.size
        across, _, means = self.raw_information(structure.pairs, observed, report)
        across *= np.outer(structure.weights, structure.weights)
        if observed:
            across -= self._curvature()
        if self.sample.present is None:
            return across
        means[:, :size] *= structure.weights
        return np.vstack([np.hstack([across, means[:, :size].T]), means])

    def _curvature(self) -> Floats:
        """What the covariances add by not being linear in the loadings."""
        structure, slopes = self.structure, self.slopes()
        items, factors = structure.item_of[:, None], structure.factor_of[:, None]
        correlations = structure.factor_matrices(self.values)[1]
        with_loadings = slopes[:, structure.items + structure.k :]
        first, second = structure.between
        mixed = with_loadings[items, second] * (factors == first)
        mixed += with_loadings[items, first] * (factors == second)
        curvature = np.zeros((structure.size, structure.size))
        own, between = structure.loadings, structure.correlations
        curvature[own, own] = slopes[items, items.T] * correlations[factors, factors.T]
        curvature[own, between], curvature[between, own] = mixed, mixed.T
        return curvature

    def _possible(self) -> Evaluation:
        assert self.at is not None
        return self.at
