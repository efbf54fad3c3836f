"""Clusters a class and its look-alikes until the evidence is clear, and gives the verdict."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.kmeans import KMeansOptions, search
from core.clustering.method import ClusteringOptions, Sweep
from core.clustering.repeats import distinct_rows, part_of, partitions
from core.clustering.result import Solution, Verdict
from core.clustering.sections import islands, matched_by_level
from core.clustering.verdict import wording
from core.clustering.verdict.evidence import GROUPS, LOG_SEPARATION, Evidence
from core.clustering.verdict.look_alikes import LookAlikes, mark_steps
from core.clustering.verdict.separation import measure
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread

_FEWEST_STUDENTS = 12
_MOST_STUDENTS = 600
_MOST_ITEMS = 100
_USUAL_K = 8  # tried whatever the user asked for, so that the verdict is about the class
_SMALLEST_GROUP = 3  # students, and at least the share below
_SMALLEST_SHARE = 0.02
_STUDENTS_PER_STRAY = 40  # one cluster too small to be a group is let pass, and another for each of these
_OVERLAPPING = 2.0  # any less separation would only widen the look-alikes' range

_THIRD_BAND = 0.1  # the share of the spread that a third band must add

_REAL_RUNS = 9
_BATCH = 8
_ROUNDS = (2, 4, 8, 14, 24)  # batches of each kind, after which the evidence is looked at
_SMALL_TABLE = 4_000  # cells; a larger one is slower to draw and seldom in doubt, so it gets three rounds


def judge_by_kmeans(
    matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict is about the class, so methods that look for compact clusters share the quickest probe."""
    sweep = matched_by_level(search.sweep) if len(islands(matrix)) > 1 else search.sweep
    return judge(sweep, matrix, solutions, KMeansOptions(seed=options.seed), report)


def judge(
    sweep: Sweep, matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict on a prepared matrix, and the k to show among those of its `solutions`."""
    asked = [solution.k for solution in solutions]
    sample = _sample(matrix, options.seed)
    largest = distinct_rows(sample, enough=min(max(_USUAL_K, asked[-1]), len(sample) // _SMALLEST_GROUP))
    if len(matrix) < _FEWEST_STUDENTS:
        return wording.too_small(len(matrix)), _nearest(asked, 2)
    if len(sample) < _FEWEST_STUDENTS or largest < 2:
        return wording.too_alike(), _nearest(asked, 2)

    evidence = _gather(_Trial(sweep, sample, options), largest, report)
    comparison = evidence.comparison()
    if evidence.has_groups():
        k, groups = evidence.best()
        shown = _nearest(asked, k)
        if shown == k:  # the words must agree with the clusters on the page
            sizes = solutions[asked.index(k)].sizes
            groups = max(sum(size >= _smallest_group(len(matrix)) for size in sizes), 2)
        return wording.groups_found(comparison, evidence.look_alikes, k, groups, shown), shown
    three = largest > 2 and comparison[2].explained - comparison[1].explained >= _THIRD_BAND
    shown = _nearest(asked, 3 if three else 2)
    return wording.none_found(comparison, evidence.look_alikes, len(sample), shown), shown


def _nearest(asked: Sequence[int], wanted: int) -> int:
    return min(asked, key=lambda k: (k == 1, abs(k - wanted)))


def _smallest_group(students: int) -> int:
    return max(_SMALLEST_GROUP, round(_SMALLEST_SHARE * students))


def _sample(matrix: Floats, seed: int) -> Floats:
    """A whole class. Of a larger table, random students and the items that its main components rest on."""
    sample = matrix[sample_rows(len(matrix), _MOST_STUDENTS, seed)]
    sample = sample[:, np.fmax.reduce(sample) > np.fmin.reduce(sample)]
    sample = sample - np.nanmean(sample, axis=0)
    if sample.shape[1] > _MOST_ITEMS:
        filled = np.nan_to_num(sample)
        components = np.linalg.eigh(filled @ filled.T)[1][:, -min(_USUAL_K, len(sample) // 8 + 1) :]
        parts = ((components.T @ filled) ** 2).sum(axis=0)
        sample = sample[:, np.sort(parts.argsort(kind="stable")[-_MOST_ITEMS:])]
    return np.ascontiguousarray(sample[~np.isnan(sample).all(axis=1)])


class _Trial:
    """Clusters and measures the class and its look-alikes, all with the same effort."""

    def __init__(self, sweep: Sweep, sample: Floats, options: ClusteringOptions) -> None:
        self.sweep, self.sample, self.options = sweep, sample, options
        self.steps = mark_steps(sample)
        self.total = float(np.nansum(sample**2))
        self.smallest = _smallest_group(len(sample))

    def generator(self, *purpose: int) -> np.random.Generator:
        """Each task has random numbers of its own, so that the thread count changes nothing."""
        return np.random.default_rng(np.random.SeedSequence(self.options.seed, spawn_key=purpose))

    def measures(self, table: Floats, generator: np.random.Generator, wanted: Mask) -> Floats:
        """A row for each k from 2 on, which is NaN where it is not `wanted`."""
        options = self.options.for_checks(int(generator.integers(2**32)))
        ks, rows = (np.flatnonzero(wanted) + 2).tolist(), np.full((len(wanted), 3), np.nan)
        for k, labels in zip(ks, partitions(self.sweep, table, ks, options), strict=True):
            distortion, separation, groups = measure(table, self.steps, labels, k, self.smallest)
            rows[k - 2] = (
                math.log(distortion / self.total + 1e-6),
                math.log(max(separation, _OVERLAPPING)),
                groups,
            )
        return rows


def _gather(trial: _Trial, largest_k: int, report: Report) -> Evidence:
    """Draw look-alikes until more of them would not change the answer."""
    kinds = LookAlikes(trial.sample, trial.generator(1)).kinds
    wanted = np.ones((len(kinds), largest_k - 1), np.bool_)
    # One run can be unlucky, and that would make the verdict hang on the seed.
    runs = spread(
        lambda run: trial.measures(trial.sample, trial.generator(0, run), np.ones(largest_k, np.bool_)),
        range(_REAL_RUNS),
        part_of(report, 0, 0, 1),
    )
    for run in runs:
        # Any two ends of a continuum lie apart once its middle has crumbled into tiny clusters.
        strays = np.arange(2, largest_k + 2) - run[:, GROUPS]
        run[strays > 1 + len(trial.sample) // _STUDENTS_PER_STRAY, LOG_SEPARATION] = math.log(_OVERLAPPING)
    real = np.median(runs, axis=0)

    def batch(task: tuple[int, int]) -> Floats:
        kind, generator = task[0], trial.generator(2, *task)
        return np.array(
            [trial.measures(table, generator, wanted[kind]) for table in kinds[kind](generator, _BATCH)]
        )

    batches: list[list[Floats]] = [[] for _ in kinds]
    rounds = _ROUNDS if trial.sample.size <= _SMALL_TABLE else _ROUNDS[:3]
    for done, enough in enumerate(rounds):
        unsettled = np.flatnonzero(wanted.any(axis=1)).tolist()
        tasks = [(kind, number) for kind in unsettled for number in range(len(batches[kind]), enough)]
        outcomes = spread(batch, tasks, part_of(report, done, 1, len(rounds)))
        for (kind, _), measures in zip(tasks, outcomes, strict=True):
            batches[kind].append(measures)
        evidence = Evidence(real, [np.concatenate(kind) for kind in batches])
        wanted = evidence.in_doubt()
        if not wanted.any():
            break
    return evidence
