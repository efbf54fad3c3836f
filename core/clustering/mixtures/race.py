"""The best of several EM runs. All starts take a few steps, the leaders go on, and the winner is finished."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Floats32, Ints, Labels
from core.clustering.kmeans.descent import descend
from core.clustering.kmeans.search import distinct_optima, seeded_starts
from core.clustering.mixtures.ascent import Effort
from core.clustering.points import as_points, distances
from core.sampling import sample_rows
from core.threads import stop_flag

_CLASS = 2_000  # students
_HEAT_CELLS = 200_000
_FEWEST_RUNNERS = 2
_FIRST_PASSES, _HEAT_PASSES, _LAST_PASSES = 5, 100, 3_000
_FIRST_WORK = 3e5  # multiplications for each leader, up to which a start's first heat may go on
_TIGHTEST_HEAT, _LOOSEST_HEAT = 1e-4, 2e-3
_CLOSE = 5e-3  # log likelihood a student, within which a runner-up may yet win
_QUICK_PASSES, _QUICK_TOLERANCE = 20, 2e-3
_FEWEST_KMEANS = 4
NO_PARTITIONS = np.empty((0, 0), np.int32)


class Runs(NamedTuple):
    """A row of `objectives` and `sums` for each run. The rest is about the last run.

    `memberships` is (tiles, clusters, TILE), and `parameters` are the model's own.
    """

    objectives: Floats
    sums: Floats32
    memberships: Floats32
    parameters: Any


# Runs EM from partitions, a row each, or else from sums.
type Climb = Callable[[Labels, Floats32 | None, Effort], Runs]


@dataclass(frozen=True, eq=False)
class Winner:
    """`sound` is False if every run ended with a cluster that is too small."""

    objective: float
    memberships: Floats32
    sizes: Floats
    parameters: Any
    sound: bool


@dataclass(frozen=True)
class Race:
    """Among runs with `k` clusters of at least `smallest` students. `spare` counts further components.

    `heat` climbs on the `heat_students` who have starting partitions, and `final` on all `students`.
    A pass takes about `work` multiplications a student.
    """

    heat: Climb
    final: Climb
    heat_students: int
    students: int
    work: float
    k: int
    smallest: float = 0.0
    spare: int = 0

    def best(self, partitions: Labels, tolerance: float, passes: int = _LAST_PASSES) -> Winner:
        """The winner, finished to `tolerance` or for as many `passes`."""
        stop, leaders = stop_flag(), max(len(partitions) // 3, _FEWEST_RUNNERS)
        effort = Effort(min(max(100 * tolerance, _TIGHTEST_HEAT), _LOOSEST_HEAT), _HEAT_PASSES, stop)
        if len(partitions) > leaders:
            brief = int(_FIRST_WORK * leaders / self.heat_students / self.work)
            first = self.heat(
                partitions, None, effort._replace(passes=min(max(brief, _FIRST_PASSES), _HEAT_PASSES))
            )
            runs = self.heat(NO_PARTITIONS, first.sums[self._ranking(first)[:leaders]], effort)
        else:
            runs = self.heat(partitions, None, effort)
        ranking, last = self._ranking(runs), Effort(tolerance, passes, stop)
        fits, rivals = (runs.objectives / self.heat_students).tolist(), ranking[: max(leaders - 2, 1)]
        # A runner-up may yet win if it is close, but not if it has all but met the run ahead.
        finalists = ranking[:1] + [
            run
            for ahead, run in pairwise(rivals)
            if self.students <= _CLASS and fits[ranking[0]] - _CLOSE < fits[run] < fits[ahead] - 1e-6
        ]
        winners = [self._finish(runs.sums[run], last) for run in finalists]
        if not any(winner.sound for winner in winners) and self._sound(runs.sums)[finalists[0]]:
            # A cluster shrank away on the last stretch, so stop short of that.
            winners.append(self._finish(runs.sums[finalists[0]], last._replace(passes=1)))
        return max(winners, key=lambda winner: (winner.sound, winner.objective))

    def quick(self, partitions: Labels) -> Winner:
        """For resampled and simulated classes, of which there are many."""
        effort = Effort(_QUICK_TOLERANCE, _QUICK_PASSES, stop_flag())
        runs = self.heat(partitions[::-1].copy(), None, effort)
        best = self._ranking(runs)[0]
        if best == len(partitions) - 1 and self.heat is self.final:  # its memberships are at hand
            return self._winner(runs)
        return self._finish(runs.sums[best], effort._replace(passes=1))

    def _finish(self, sums: Floats32, effort: Effort) -> Winner:
        sums = sums[None] * np.float32(self.students / self.heat_students)
        return self._winner(self.final(NO_PARTITIONS, sums, effort))

    def _winner(self, run: Runs) -> Winner:
        """The last of the runs."""
        components, objective = self.k + self.spare, float(run.objectives[-1])
        memberships = run.memberships[:, :components].transpose(0, 2, 1).reshape(-1, components)
        sizes = run.sums[-1, :components, 0].astype(np.float64)
        sound = math.isfinite(objective) and self._sound(run.sums)[-1]
        return Winner(objective, memberships[: self.students], sizes, run.parameters, sound)

    def _sound(self, sums: Floats32) -> list[bool]:
        return [min(sizes) >= self.smallest for sizes in sums[:, : self.k, 0].tolist()]

    def _ranking(self, runs: Runs) -> list[int]:
        merits = list(zip(self._sound(runs.sums), runs.objectives.tolist(), strict=True))
        return sorted(range(len(merits)), key=merits.__getitem__, reverse=True)


def heat_rows(matrix: NDArray[Any], seed: int) -> Ints:
    """The students on whom the starts are tried: everyone, unless there are many thousands."""
    return sample_rows(len(matrix), max(_CLASS, _HEAT_CELLS // matrix.shape[1]), seed)


class Starts:
    """Starting partitions of a matrix with centred columns and no blanks, for each k up to `largest_k`.

    A start's first steps are cheap, so a full search tries at least `fewest`, however few the `restarts`.
    """

    def __init__(self, matrix: Floats, largest_k: int, restarts: int, seed: int, fewest: int = 1) -> None:
        self._restarts, self._count, self._seed = restarts, max(restarts, fewest), seed
        self._points = as_points(matrix)
        self._centres = seeded_starts(self._points, largest_k, self._count, seed)

    def few(self, ks: Sequence[int], most: int) -> list[Labels]:
        """For a quick search at each k."""
        return [found[:most] for found in self._optima(ks, self._centres[: self._restarts])]

    def by_kmeans(self, k: int) -> Labels:
        """The optima of k-means that differ from each other, the best first."""
        return self._optima([k], self._centres)[0]

    def _optima(self, ks: Sequence[int], starts: Floats32) -> list[Labels]:
        runs = descend(self._points, starts, ks, 1e-3, stop_flag())
        labels = runs.labels.reshape(len(ks), len(starts), -1)[:, :, : len(self._points.rows)]
        optima = map(distinct_optima, runs.distortions.reshape(len(ks), -1))
        return [found.take(best, axis=0) for found, best in zip(labels, optima, strict=True)]

    def mixed(self, k: int, by_kmeans: Labels, tallies: Floats32 | None = None) -> Labels:
        """Some from k-means, and then by turns wholly at random and around k random students.

        The random ones find the optima whose clusters overlap or differ much in size. With `tallies`, they
        come from random chances of each outcome instead, which does that better.
        """
        if k == 1:
            return by_kmeans
        kept, generator = (
            by_kmeans[: max(self._count // 3, _FEWEST_KMEANS)],
            np.random.default_rng([self._seed, k]),
        )
        students, more = kept.shape[1], self._count - len(kept)
        if tallies is not None:
            logs = -generator.standard_exponential((more * k, tallies.shape[1]), np.float32)
            noise = -np.log(generator.standard_exponential((more * k, students), np.float32) + 1e-30)
            drawn = (logs @ tallies.T + noise).reshape(more, k, students).argmax(axis=1)
            return np.vstack([kept, drawn.astype(np.int32)])
        rest = generator.permuted(np.arange(students, dtype=np.int32)[None].repeat(more, axis=0) % k, axis=1)
        if around := len(rest) // 2:
            centres = self._points.rows[generator.integers(students, size=around * k)]
            rest[1::2] = distances(self._points, centres).reshape(around, k, students).argmin(axis=1)
        return np.concatenate([kept, rest])
