"""How well clusters and their members hold when the class is resampled (after Hennig 2007)."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.distortion import fill_means
from core.clustering.method import ClusteringOptions, Plan
from core.clustering.points import TILE, Points, as_points, tile_nearest
from core.clustering.repeats import for_each, part_of, partitions
from core.kernels import kernel
from core.lanes import store
from core.progress import Report

_RESAMPLES = 40
_LARGEST_RESAMPLE = 2_000  # students
_KEPT = 0.8  # of the class, where students are drawn without repeats
_ABSENT = -2  # the label of a student who was not drawn and cannot be placed afterwards
_OUT_OF_REACH = 1e15  # for the centre of an empty cluster
_HELD_LABELS = 20_000_000


def stability(
    plan: Plan,
    labels: Labels,
    ks: Sequence[int],
    options: ClusteringOptions,
    report: Report,
) -> list[tuple[tuple[float, ...], Floats]]:
    """By row of `labels`: each cluster's mean best Jaccard overlap, and each student's share of stays."""
    matrix, students = plan.matrix, len(plan.matrix)
    points = as_points(matrix) if plan.compact else None

    def resample(number: int) -> Labels:
        generator = np.random.default_rng([options.seed, number])
        if plan.compact:
            drawn = generator.integers(students, size=min(students, _LARGEST_RESAMPLE))
        else:  # a repeated student would be their own nearest neighbour
            drawn = generator.permutation(students)[: min(math.ceil(_KEPT * students), _LARGEST_RESAMPLE)]
        sample = matrix[drawn]
        found = partitions(plan.quick, sample, ks, options.for_checks(int(generator.integers(2**32))))
        everyone = _nearest(points, sample, found)[:, :students] if points else np.full_like(labels, _ABSENT)
        everyone[:, drawn] = found
        return everyone

    overlaps, stays = [np.zeros(k) for k in ks], np.zeros(labels.shape)
    turns = np.zeros(students)
    step = int(np.clip(_HELD_LABELS // labels.size, 2, _RESAMPLES))
    for start in range(0, _RESAMPLES, step):
        numbers = range(start, min(start + step, _RESAMPLES))
        repeats = np.array(
            for_each(resample, numbers, matrix, part_of(report, start, len(numbers), _RESAMPLES))
        )
        turns += (repeats[:, 0] != _ABSENT).sum(axis=0)
        for place, k in enumerate(ks):
            overlap, stayed = agreement(labels[place], repeats[:, place], k)
            overlaps[place] += overlap
            stays[place] += stayed
    stays[labels < 0] = turns[turns == 0] = np.nan
    return [
        (tuple((overlap / _RESAMPLES).tolist()), stayed / turns)
        for overlap, stayed in zip(overlaps, stays, strict=True)
    ]


def agreement(labels: Labels, repeats: Labels, k: int) -> tuple[Floats, Floats]:
    """Summed over repeats: each cluster's best Jaccard overlap, and whether a student is in that match."""
    # Shifted by one, so that the label -1 has a row and a column of its own.
    cells = (np.arange(len(repeats))[:, None] * (k + 1) + labels + 1) * (k + 1) + repeats + 1
    both = np.bincount(cells[repeats != _ABSENT], minlength=len(repeats) * (k + 1) ** 2).reshape(
        -1, k + 1, k + 1
    )
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=2, keepdims=True) - both
    jaccard = (both / np.maximum(either, 1))[:, 1:, 1:]
    return jaccard.max(axis=2).sum(axis=0), (jaccard.argmax(axis=2)[:, labels] == repeats).sum(axis=0)


@kernel
def _nearest(points: Points, sample: Floats, found: Labels) -> Labels:
    """For each row of the sample's labels, everyone's nearest centre among those of its clusters."""
    ks = np.zeros(len(found), np.int64)
    most = 0
    for place in range(len(found)):
        for label in found[place]:
            ks[place] = max(ks[place], label + 1)
        most = max(most, ks[place])
    centres = np.zeros((len(found), most, points.rows.shape[1]), np.float32)
    for place in range(len(found)):
        means, counts = np.zeros((most, sample.shape[1])), np.zeros((most, sample.shape[1]))
        fill_means(sample, found[place], means, counts)
        for cluster in range(most):
            marks = 0.0
            for count in counts[cluster]:
                marks += count
            for item in range(sample.shape[1]):
                centres[place, cluster, item] = means[cluster, item] if marks else _OUT_OF_REACH
    nearest = np.empty((len(found), len(points.tiles) * TILE), np.int32)
    for tile in range(len(points.tiles)):
        for place in range(len(found)):
            store(nearest, (place, tile * TILE), tile_nearest(points, tile, centres[place], ks[place]))
    return nearest
