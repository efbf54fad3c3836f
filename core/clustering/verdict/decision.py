"""Measures a class and its look-alikes until the evidence is clear, and gives the verdict."""

from collections.abc import Sequence

import numpy as np

from core.agreement import crosstab
from core.arrays import Floats, Ints, Labels
from core.clustering.method import ClusteringOptions
from core.clustering.repeats import for_each, part_of
from core.clustering.result import Criterion, Solution, Verdict
from core.clustering.verdict import wording
from core.clustering.verdict.by_spread import kmeans_tester
from core.clustering.verdict.evidence import apart
from core.clustering.verdict.look_alikes import LookAlikes
from core.clustering.verdict.sample import narrow_sample
from core.clustering.verdict.trial import (
    FEWEST_STUDENTS,
    SMALL_TABLE,
    Tester,
    Trial,
    Weighing,
    count_groups,
    generator_for,
    largest_tried,
    smallest_group,
)
from core.progress import Report

_SAME_GROUP = 0.66  # the Jaccard overlap from which a cluster shows a group
_NEARLY_EVERYONE = 0.9

_BATCH = 8
_ROUNDS = (1, 2, 4, 8, 14, 24)  # batches of each kind, after which the evidence is looked at
_LARGE_TABLE_ROUNDS = 4


def judge_by_kmeans(
    matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict is about the class, so methods that look for compact clusters share the quickest probe."""
    return judge_with(kmeans_tester(matrix, options.seed), matrix, solutions, options, report)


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
    rows, sample = narrow_sample(matrix, options.seed)
    largest = largest_tried(sample, solutions)
    if unfit := without_trial(len(matrix), largest if len(sample) >= FEWEST_STUDENTS else 0, solutions):
        return unfit

    trial = tester(sample)
    evidence = _gather(trial, sample, trial.real(largest, report), largest, options.seed, report)
    if not evidence.has_groups():
        return none_found(evidence, len(sample), solutions, trial.criterion, students is not None)
    return _with_groups(trial, evidence, solutions, options, None if students is None else students[rows])


def second_opinion(
    tester: Tester,
    matrix: Floats,
    solutions: Sequence[Solution],
    options: ClusteringOptions,
    report: Report,
    students: Ints,
) -> tuple[Verdict, int] | None:
    """`judge_with` a trial of the spread if it finds groups. Most classes need no look-alikes to say no."""
    rows, sample = narrow_sample(matrix, options.seed)
    largest = largest_tried(sample, solutions)
    if len(sample) < FEWEST_STUDENTS or largest < 2:
        return None
    trial = tester(sample)
    if not apart(real := trial.real(largest, report)).any():
        return None
    evidence = _gather(trial, sample, real, largest, options.seed, report)
    return (
        _with_groups(trial, evidence, solutions, options, students[rows]) if evidence.has_groups() else None
    )


def _with_groups(
    trial: Trial,
    evidence: Weighing,
    solutions: Sequence[Solution],
    options: ClusteringOptions,
    students: Ints | None,
) -> tuple[Verdict, int]:
    k, groups = evidence.best()
    if students is None:
        return groups_found(evidence, k, groups, solutions, trial.criterion)
    found = trial.groups(k)
    showing = [each for each in solutions if _shows(found, each.labels[students])]
    shown, tried = _nearest(showing or solutions, k).k, (*(each.k for each in solutions), *options.k)
    verdict = wording.groups_found(evidence.comparison(), evidence.look_alikes, k, groups, k, trial.criterion)
    return wording.beside_clusters(verdict, k, shown, bool(showing), k in tried), shown


def without_trial(students: int, largest_k: int, solutions: Sequence[Solution]) -> tuple[Verdict, int] | None:
    """The verdict and its k for a class that is too small or too alike to be tried."""
    if students >= FEWEST_STUDENTS and largest_k >= 2:
        return None
    verdict = wording.too_small(students) if students < FEWEST_STUDENTS else wording.too_alike()
    return verdict, _nearest(solutions, 2).k


def none_found(
    evidence: Weighing,
    students: int,
    solutions: Sequence[Solution],
    criterion: Criterion = "spread",
    uneven: bool = False,
) -> tuple[Verdict, int]:
    """The verdict and its k without groups. An `uneven` method may put nearly everyone in one cluster."""
    bands = evidence.bands()
    even = [each for each in solutions if not uneven or max(each.sizes) <= _NEARLY_EVERYONE * sum(each.sizes)]
    shown = _nearest([each for each in even if 1 < each.k <= bands + 2] or solutions, bands)
    lopsided = shown not in even
    compared = evidence.comparison(), evidence.look_alikes
    return wording.none_found(*compared, students, shown.k, criterion, lopsided), shown.k


def groups_found(
    evidence: Weighing, k: int, groups: int, solutions: Sequence[Solution], criterion: Criterion = "spread"
) -> tuple[Verdict, int]:
    """The verdict that `k` clusters show `groups` groups, and the k to show among the `solutions`."""
    shown = _nearest(solutions, k)
    if shown.k == k:  # the words must agree with the clusters on the page
        groups = count_groups(shown.sizes)
    compared = evidence.comparison(), evidence.look_alikes
    return wording.groups_found(*compared, k, groups, shown.k, criterion), shown.k


def _shows(groups: Labels, clusters: Labels) -> bool:
    """Whether each group that is large enough to count has a cluster that is much the same."""
    both = crosstab(groups, clusters)
    sizes = both.sum(axis=1)
    overlaps = both / np.maximum(sizes[:, None] + both.sum(axis=0) - both, 1)
    return both.shape[1] > 1 and bool(
        (overlaps.max(axis=1)[sizes >= smallest_group(len(groups))] >= _SAME_GROUP).all()
    )


def _nearest(solutions: Sequence[Solution], wanted: int) -> Solution:
    """One cluster only if nothing else was asked for."""
    return min(solutions, key=lambda solution: (solution.k == 1, abs(solution.k - wanted)))


def _gather(
    trial: Trial, sample: Floats, real: Floats, largest_k: int, seed: int, report: Report
) -> Weighing:
    """Draw look-alikes until more of them would not change the answer."""
    kinds = LookAlikes(sample, generator_for(seed, 1)).kinds
    wanted = np.ones((len(kinds), largest_k - 1), np.bool_)

    def batch(task: tuple[int, int]) -> Floats:
        kind, generator = task[0], generator_for(seed, 2, *task)
        return np.array(
            [trial.measures(table, generator, wanted[kind]) for table in kinds[kind](generator, _BATCH)]
        )

    batches: list[list[Floats]] = [[] for _ in kinds]
    rounds = _ROUNDS if sample.size <= SMALL_TABLE else _ROUNDS[:_LARGE_TABLE_ROUNDS]
    for done, enough in enumerate(rounds):
        unsettled = np.flatnonzero(wanted.any(axis=1)).tolist()
        tasks = [(kind, number) for kind in unsettled for number in range(len(batches[kind]), enough)]
        outcomes = for_each(batch, tasks, sample, part_of(report, done, 1, len(rounds)))
        for (kind, _), measures in zip(tasks, outcomes, strict=True):
            batches[kind].append(measures)
        evidence = trial.weigh(real, [np.concatenate(kind) for kind in batches])
        wanted = evidence.in_doubt()
        if not wanted.any():
            break
    return evidence
