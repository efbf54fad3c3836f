"""EM for students who are tallies: of the answers that they gave, or of the steps that they took."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Floats32, Ints, Labels
from core.clustering.memberships import likeliest
from core.clustering.method import ClusteringOptions
from core.clustering.mixtures.ascent import FRESH, Effort, advance
from core.clustering.mixtures.features import (
    DEEP,
    Features,
    add_products,
    as_features,
    assign,
    padded,
    score,
    to_memberships,
)
from core.clustering.mixtures.race import Climb, Race, Runs, Starts, Winner
from core.clustering.points import TILE
from core.exponential import log_series
from core.kernels import inner, kernel

_TOLERANCE, _LOOSEST = 1e-8, 3e-4
_FINELY_UP_TO = 2_000  # students
_FEW_OUTCOMES = 16
_DOUBT = 0.05  # about a starting partition, since a chance that starts at zero stays there
_LEAST_COUNT = 1e-7  # keeps every logarithm finite


class Choices(NamedTuple):
    """Outcomes `edges[i]` to `edges[i + 1]` exclude each other, as an item's answers do.

    `prior` is a count for each outcome that every cluster gets for nothing.
    """

    edges: Ints
    prior: Floats


class Tallies:
    """Fits mixtures to `counts`, a row a student. The starts come from `points`, which stand for `rows`."""

    def __init__(
        self,
        counts: NDArray[Any],
        choices: Choices,
        rows: Ints,
        points: Floats,
        largest_k: int,
        options: ClusteringOptions,
        fewest_starts: int,
    ) -> None:
        self._choices, self._everyone = choices, as_features(counts)
        self._sample = self._everyone if len(rows) == len(counts) else as_features(counts[rows])
        self._starts = Starts(points, largest_k, options.restarts, options.seed, fewest_starts)

    def best(self, k: int) -> Winner:
        """Its `parameters` are the log chances, a row a cluster, and the log likelihood."""
        tolerance = min(_TOLERANCE * max(self._everyone.students / _FINELY_UP_TO, 1) ** 3, _LOOSEST)
        if len(self._choices.prior) <= _FEW_OUTCOMES:  # they leave the likelihood nearly flat
            tolerance /= 1_000
        tallies = self._sample.rows[: self._sample.students, 1:]
        return self._race(k).best(self._starts.mixed(k, self._starts.by_kmeans(k), tallies), tolerance)

    def partitions(self, ks: Sequence[int], runs: int = 1) -> tuple[Labels, list[float]]:
        """For each k, the labels and the log likelihood alone, from the best of a few quick `runs`."""
        winners = [self._race(k).quick(few) for k, few in zip(ks, self._starts.few(ks, runs), strict=True)]
        labels = [likeliest(winner.memberships, k) for k, winner in zip(ks, winners, strict=True)]
        return np.array(labels), [winner.parameters[1] for winner in winners]

    def _race(self, k: int) -> Race:
        final = _climber(self._everyone, self._choices, k)
        heat = final if self._sample is self._everyone else _climber(self._sample, self._choices, k)
        return Race(
            heat, final, self._sample.students, self._everyone.students, len(self._choices.prior) * k / 2, k
        )


def _climber(features: Features, choices: Choices, k: int) -> Climb:
    def climb(partitions: Labels, sums: Floats32 | None, effort: Effort) -> Runs:
        if sums is None:
            sums = np.zeros((len(partitions), padded(k, DEEP), features.rows.shape[1]), np.float32)
        objectives, memberships, weights, fit = _climb(features, choices, k, partitions, sums, effort)
        return Runs(objectives, sums, memberships, (weights[:k, 1 : 1 + len(choices.prior)], fit))

    return climb


@kernel
def _climb(
    features: Features, choices: Choices, k: int, partitions: Labels, sums: Floats32, effort: Effort
) -> tuple[Floats, Floats32, Floats32, float]:
    runs, rows, width = sums.shape
    objectives, state, fit = np.empty(runs), np.zeros(2), 0.0
    trail, spare = np.zeros((4, rows, width), np.float32), np.zeros((1, 2, TILE), np.float32)[0]
    memberships, weights = np.zeros((len(features.tiles), rows, TILE), np.float32), trail[-1]
    for run in range(runs):
        for step in range(-1 if len(partitions) else 0, effort.passes + 3):
            fit, from_prior = 0.0, _refit(sums[run], choices, k, weights) if step >= 0 else 0.0
            for tile in range(len(features.tiles)):
                first, scores = tile * TILE, memberships[tile]
                students = min(features.students - first, TILE)
                if step < 0:
                    assign(scores, partitions[run, first:], students, k, _DOUBT)
                else:
                    score(features.tiles[tile], weights, k, scores)
                    fit += to_memberships(scores, k, students, spare)
                add_products(scores.T, features.rows[first:], students, k, trail[FRESH], False)
            objectives[run] = fit + from_prior
            if advance(step, objectives[run], sums[run], trail, state, features.students, effort, True):
                break
    return objectives, memberships, weights, fit


@inner
def _refit(sums: Floats32, choices: Choices, k: int, weights: Floats32) -> float:
    """Fill `weights` with each cluster's log share and log chances, and return the prior's log density."""
    edges, prior = choices
    students = from_prior = 0.0
    for cluster in range(k):
        students += sums[cluster, 0] + _LEAST_COUNT
    for cluster in range(k):
        counts, logs = sums[cluster, 1:], weights[cluster, 1:]
        weights[cluster, 0] = np.log((sums[cluster, 0] + _LEAST_COUNT) / students)
        for choice in range(len(edges) - 1):
            whole, outcomes = 0.0, range(np.uint64(edges[choice]), np.uint64(edges[choice + 1]))
            for outcome in outcomes:
                whole += counts[outcome] + prior[outcome] + _LEAST_COUNT
            share = 1 / whole
            for outcome in outcomes:
                logs[outcome] = (counts[outcome] + prior[outcome] + _LEAST_COUNT) * share
        for outcome in range(len(prior)):  # apart, so that it runs in vectors
            logs[outcome] = log_series(logs[outcome])
            from_prior += prior[outcome] * logs[outcome]
    return from_prior
