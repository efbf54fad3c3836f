"""Measures a class and its look-alikes until the evidence is clear, and gives the verdict."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from core.agreement import crosstab
from core.arrays import Floats, Ints, Labels
from core.clustering.method import ClusteringOptions, Sweep
from core.clustering.repeats import distinct_rows, part_of
from core.clustering.result import Solution, Verdict
from core.clustering.verdict import wording
from core.clustering.verdict.by_spread import SpreadTrial, kmeans_tester
from core.clustering.verdict.look_alikes import LookAlikes
from core.clustering.verdict.trial import (
    SMALLEST_GROUP,
    Tester,
    Trial,
    Weighing,
    generator_for,
    smallest_group,
)
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread

_FEWEST_STUDENTS = 12
_MOST_STUDENTS = 600
_MOST_ITEMS = 100
_USUAL_K = 8  # tried whatever the user asked for, so that the verdict is about the class
_SAME_GROUP = 0.66  # the Jaccard overlap from which a cluster shows a group
_NEARLY_EVERYONE = 0.9

_BATCH = 8
_ROUNDS = (2, 4, 8, 14, 24)  # batches of each kind, after which the evidence is looked at
_SMALL_TABLE = 4_000  # cells; a larger one is slower to draw and seldom in doubt, so it gets three rounds


def judge_by_kmeans(
    matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict is about the class, so methods that look for compact clusters share the quickest probe."""
    return judge_with(kmeans_tester(matrix, options.seed), matrix, solutions, options, report)


def judge(
    sweep: Sweep, matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict on the compact clusters that a sweep finds."""
    return judge_with(partial(SpreadTrial, sweep, options), matrix, solutions, options, report)


def judge_with(
    tester: Tester,
    matrix: Floats,
    solutions: Sequence[Solution],
    options: ClusteringOptions,
    report: Report,
    students: Ints | None = None,
) -> tuple[Verdict, int]:
    """The verdict on a prepared matrix by any criterion, and the k to show among those of its `solutions`.

    A method whose clusters may not be the groups that the criterion finds gives `students`, the gradebook's
    row for each of the matrix's. Its solutions are then held against those groups.
    """
    asked = [solution.k for solution in solutions]
    rows, sample = _sample(matrix, options.seed)
    largest = distinct_rows(sample, enough=min(max(_USUAL_K, asked[-1]), len(sample) // SMALLEST_GROUP))
    if len(matrix) < _FEWEST_STUDENTS:
        return wording.too_small(len(matrix)), _nearest(asked, 2)
    if len(sample) < _FEWEST_STUDENTS or largest < 2:
        return wording.too_alike(), _nearest(asked, 2)

    trial = tester(sample)
    evidence = _gather(trial, sample, largest, options.seed, report)
    compared, criterion = (evidence.comparison(), evidence.look_alikes), trial.criterion
    if not evidence.has_groups():
        shown = _nearest(asked, evidence.bands())
        sizes = solutions[asked.index(shown)].sizes
        lopsided = students is not None and max(sizes) > _NEARLY_EVERYONE * sum(sizes)
        return wording.none_found(*compared, len(sample), shown, criterion, lopsided), shown

    k, groups = evidence.best()
    shown = _nearest(asked, k)
    if students is None:
        if shown == k:  # the words must agree with the clusters on the page
            sizes = solutions[asked.index(k)].sizes
            groups = max(sum(size >= smallest_group(len(matrix)) for size in sizes), 2)
        return wording.groups_found(*compared, k, groups, shown, criterion), shown
    found = trial.groups(k)
    showing = [each.k for each in solutions if _shows(found, each.labels[students[rows]])]
    shown = _nearest(showing, k) if showing else shown
    verdict = wording.groups_found(*compared, k, groups, k, criterion)
    return wording.beside_clusters(verdict, k, shown, bool(showing), k in (*asked, *options.k)), shown


def _shows(groups: Labels, clusters: Labels) -> bool:
    """Whether each group that is large enough to count has a cluster that is much the same."""
    both = crosstab(groups, clusters)
    sizes = both.sum(axis=1)
    overlaps = both / np.maximum(sizes[:, None] + both.sum(axis=0) - both, 1)
    return both.shape[1] > 1 and bool(
        (overlaps.max(axis=1)[sizes >= smallest_group(len(groups))] >= _SAME_GROUP).all()
    )


def _nearest(asked: Sequence[int], wanted: int) -> int:
    return min(asked, key=lambda k: (k == 1, abs(k - wanted)))


def _sample(matrix: Floats, seed: int) -> tuple[Ints, Floats]:
    """A whole class. Of a larger table, random rows and the items that its main components rest on."""
    rows = sample_rows(len(matrix), _MOST_STUDENTS, seed)
    sample = matrix[rows]
    sample = sample[:, np.fmax.reduce(sample) > np.fmin.reduce(sample)]
    sample = sample - np.nanmean(sample, axis=0)
    if sample.shape[1] > _MOST_ITEMS:
        filled = np.nan_to_num(sample)
        components = np.linalg.eigh(filled @ filled.T)[1][:, -min(_USUAL_K, len(sample) // 8 + 1) :]
        parts = ((components.T @ filled) ** 2).sum(axis=0)
        sample = sample[:, np.sort(parts.argsort(kind="stable")[-_MOST_ITEMS:])]
    marked = ~np.isnan(sample).all(axis=1)
    return rows[marked], np.ascontiguousarray(sample[marked])


def _gather(trial: Trial, sample: Floats, largest_k: int, seed: int, report: Report) -> Weighing:
    """Draw look-alikes until more of them would not change the answer."""
    kinds = LookAlikes(sample, generator_for(seed, 1)).kinds
    wanted = np.ones((len(kinds), largest_k - 1), np.bool_)
    real = trial.real(largest_k, report)

    def batch(task: tuple[int, int]) -> Floats:
        kind, generator = task[0], generator_for(seed, 2, *task)
        return np.array(
            [trial.measures(table, generator, wanted[kind]) for table in kinds[kind](generator, _BATCH)]
        )

    batches: list[list[Floats]] = [[] for _ in kinds]
    rounds = _ROUNDS if sample.size <= _SMALL_TABLE else _ROUNDS[:3]
    for done, enough in enumerate(rounds):
        unsettled = np.flatnonzero(wanted.any(axis=1)).tolist()
        tasks = [(kind, number) for kind in unsettled for number in range(len(batches[kind]), enough)]
        outcomes = spread(batch, tasks, part_of(report, done, 1, len(rounds)))
        for (kind, _), measures in zip(tasks, outcomes, strict=True):
            batches[kind].append(measures)
        evidence = trial.weigh(real, [np.concatenate(kind) for kind in batches])
        wanted = evidence.in_doubt()
        if not wanted.any():
            break
    return evidence
