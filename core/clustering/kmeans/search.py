"""The best of several k-means runs for each k.

In a class, every restart runs to the end on every student. Past a few thousand students the restarts race:
all start on a sample, and the leaders go on to larger samples until one is finished on everyone.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.distortion import spherical_log_likelihood
from core.clustering.kmeans import KMeansOptions
from core.clustering.kmeans.descent import Runs, descend
from core.clustering.kmeans.seeding import TRIALS, choose_starts
from core.clustering.method import ClusteringOptions, Fit, Plan
from core.clustering.points import Points, as_points, distances, subset
from core.clustering.repeats import for_each_k
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.limits import MAX_K
from core.progress import Report
from core.threads import spread, stop_flag

_RACE_FROM = 2_000  # students
_SMALLEST_SAMPLE = 750
_SAMPLE_GROWTH = 4
_STUDENTS_PER_RESTART = 2_000  # the work that each heat of a race may spend
_HEAT_TOLERANCE = 1e-3
_EXACT_UP_TO = 10_000  # students; beyond it the last few moves cost more than all the rest
_LARGE_TOLERANCE = 5e-5
_RESOLVED = 1e-3  # of the total sum of squares; dot products are too coarse for a tighter fit
_REPLAY_ROUNDS = 40


def plan(book: Gradebook, prepared: Prepared, options: KMeansOptions) -> Plan:
    return Plan(prepared.matrix, sweep, quick)


def sweep(matrix: Floats, ks: Sequence[int], options: KMeansOptions, report: Report) -> list[Fit]:
    """The best run for each k. The answer for one k does not depend on the others that were asked for."""
    search = _Search(matrix, max(ks), options)
    return for_each_k(search.fit, ks, matrix, report)


def quick(matrix: Floats, ks: Sequence[int], options: ClusteringOptions) -> Labels:
    """The best run's labels for each k."""
    return quick_runs(as_points(matrix), ks, options).labels[:, : len(matrix)]


def quick_runs(points: Points, ks: Sequence[int], options: ClusteringOptions) -> Runs:
    """The best run for each k, all in one call and short of the last few moves."""
    starts = seeded_starts(points, ks[-1], options.restarts, options.seed)
    runs = descend(points, starts, ks, _HEAT_TOLERANCE, stop_flag())
    if not points.cellwise and runs.distortions.min() <= _RESOLVED * points.tiles[:, -1].sum():
        return quick_runs(points._replace(cellwise=True), ks, options)
    winners = runs.distortions.reshape(len(ks), -1).argmin(axis=1)
    winners += np.arange(0, len(runs.distortions), len(starts))
    return Runs._make([part.take(winners, axis=0) for part in runs])


def seeded_starts(points: Points, largest_k: int, restarts: int, seed: int) -> Floats32:
    """Starting centres: (restarts, largest_k, width), of which the first k serve k."""
    return choose_starts(points, largest_k, _draws(restarts, seed))


@lru_cache(maxsize=4)
def _draws(restarts: int, seed: int) -> Floats:
    """Seeding a generator takes as long as a small run, and a method may make many runs on one seed."""
    return np.random.default_rng(seed).random((restarts, MAX_K, TRIALS))


def replay(matrix: Floats, k: int, options: KMeansOptions) -> tuple[Floats32, Labels]:
    """The best run again: its starting centres, and the labels after each round, a row a round."""
    search = _Search(matrix, k, options)
    points, start, _, _ = search.best(k)
    history = np.full((_REPLAY_ROUNDS, len(matrix)), -1, np.int32)
    final = descend(points, start, [k], search.tolerance, stop_flag(), history).labels[:, : len(matrix)]
    rounds = history[history[:, 0] >= 0]
    if not np.array_equal(rounds[-1:], final):
        rounds = np.vstack([rounds, final])
    return start[0, :k, : matrix.shape[1]], rounds


class _Search:
    """The points, samples and starting centres that all values of k share."""

    def __init__(self, matrix: Floats, largest_k: int, options: KMeansOptions) -> None:
        generator = np.random.default_rng(options.seed)
        draws = generator.random((options.restarts, MAX_K, TRIALS))
        self.everyone = as_points(matrix)
        self.cells = matrix.size - (int(np.isnan(matrix).sum()) if self.everyone.cellwise else 0)
        # The tiles hold squared lengths already, unless blanks have made them NaN.
        squares = self.everyone.rows**2 if self.everyone.cellwise else self.everyone.tiles[:, -1]
        self.total = float(np.nansum(squares))
        self.tolerance = 0.0 if len(matrix) <= _EXACT_UP_TO else _LARGE_TOLERANCE
        self.heats = _heats(self.everyone, generator)
        self.starts = choose_starts(self.heats[0] if self.heats else self.everyone, largest_k, draws)

    def fit(self, k: int) -> Fit:
        _, _, run, first_heat = self.best(k)
        students, items = len(self.everyone.rows), self.everyone.tiles.shape[1] - 1
        labels, distortion = run.labels[0, :students], max(float(run.distortions[0]), 0.0)
        if distortion < 1e-12 * self.total:
            distortion = 0.0
        least = min(first_heat)
        return Fit(
            k=k,
            labels=labels,
            distortion=distortion,
            log_likelihood=spherical_log_likelihood(run.sizes[0].tolist(), distortion, self.cells),
            parameters=k * items + k,
            restarts=tuple([value / least - 1 if distortion and least > 0 else 0.0 for value in first_heat]),
        )

    def best(self, k: int) -> tuple[Points, Floats32, Runs, list[float]]:
        """The points as they were measured, the winning start, its run, and every restart's distortion."""
        start, run, first_heat = self._race(self.heats, self.everyone, k)
        if self.everyone.cellwise or run.distortions[0] > _RESOLVED * self.total:
            return self.everyone, start, run, first_heat
        *heats, everyone = (points._replace(cellwise=True) for points in (*self.heats, self.everyone))
        return everyone, *self._race(heats, everyone, k)

    def _race(self, heats: Sequence[Points], everyone: Points, k: int) -> tuple[Floats32, Runs, list[float]]:
        stop = stop_flag()
        restarts = 1 if k == 1 else len(self.starts)
        starts, first_heat = self.starts[:restarts], None
        for heat in heats:
            room = int(restarts * _STUDENTS_PER_RESTART * _thrift(heat) / len(heat.rows))
            runners = starts if first_heat is None else starts[: max(room, 1)]
            if len(runners) > 1 or heat is not everyone:
                runs = descend(heat, runners, [k], _HEAT_TOLERANCE, stop)
                starts = runs.centres[distinct_optima(runs.distortions)]
                first_heat = first_heat or runs.distortions.tolist()
        runs = descend(everyone, starts[:1] if heats else starts, [k], self.tolerance, stop)
        winner = slice(place := runs.distortions.argmin(), place + 1)
        return (
            starts[winner],
            Runs._make([part[winner] for part in runs]),
            first_heat or runs.distortions.tolist(),
        )


def _thrift(points: Points) -> float:
    """With few items a student is cheap to measure and a sample ranks runs poorly, so take more students."""
    return max(52 / (points.tiles.shape[1] + 11), 1.0)


def distinct_optima(distortions: Floats) -> list[int]:
    """Runs from the best down. Those that found the same optimum go on as one, leaving room for others."""
    ranked = sorted((value, run) for run, value in enumerate(distortions.tolist()) if value < math.inf)
    return [
        ranked[0][1],
        *(run for (ahead, _), (value, run) in pairwise(ranked) if value > ahead * (1 + 1e-5)),
    ]


def _heats(everyone: Points, generator: np.random.Generator) -> list[Points]:
    """Ever larger samples, ending with everyone. A class needs none."""
    students = len(everyone.rows)
    if students <= _RACE_FROM * _thrift(everyone):
        return []
    sizes = [students // _SAMPLE_GROWTH**power for power in range(8, 0, -1)]
    order = generator.choice(students, sizes[-1], replace=False)
    sizes = [size for size in sizes if size >= _SMALLEST_SAMPLE * _thrift(everyone)]
    samples = spread(lambda size: subset(everyone, np.sort(order[:size])), sizes)
    if samples and _has_far_few(everyone, samples[0], generator):
        samples = []
    return [*samples, everyone]


def _has_far_few(everyone: Points, sample: Points, generator: np.random.Generator) -> bool:
    """Whether students too rare to be sampled lie far enough out to deserve a centre."""
    centres = choose_starts(sample, 8, generator.random((1, 8, TRIALS)))[0]
    nearest = distances(everyone, centres).min(axis=0)
    few = len(nearest) * 4 // len(sample.rows)
    return bool(np.partition(nearest, -few)[-few:].sum() > 0.03 * nearest.sum())
