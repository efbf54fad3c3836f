"""The criterion for compact clusters: how tight they are, and how far apart."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from core.arrays import Floats, Labels, Mask
from core.clustering.kmeans import KMeansOptions, search
from core.clustering.method import ClusteringOptions, Quick
from core.clustering.repeats import for_each, part_of, partitions
from core.clustering.result import Criterion
from core.clustering.sections import islands, quick_by_level
from core.clustering.verdict.evidence import GROUPS, LOG_SEPARATION, Evidence
from core.clustering.verdict.look_alikes import mark_steps
from core.clustering.verdict.separation import measure
from core.clustering.verdict.trial import SMALL_TABLE, Tester, generator_for, smallest_group
from core.progress import Report

_STUDENTS_PER_STRAY = 40  # one cluster too small to be a group is let pass, and another for each of these
_OVERLAPPING = 2.0  # any less separation would only widen the look-alikes' range
_REAL_RUNS, _FEWER_RUNS = 9, 5


def kmeans_tester(matrix: Floats, seed: int, trial: type[SpreadTrial] | None = None) -> Tester:
    """The quickest probe for compact clusters."""
    quick = quick_by_level(search.quick) if len(islands(matrix)) > 1 else search.quick
    return partial(trial or SpreadTrial, quick, KMeansOptions(seed=seed))


def measured(table: Floats, steps: Floats, labels: Labels, k: int, total: float) -> tuple[float, float, int]:
    """A row of measures for `Evidence`. `total` is the table's sum of squares."""
    distortion, separation, groups = measure(table, steps, labels, k, smallest_group(len(table)))
    return math.log(distortion / total + 1e-6), math.log(max(separation, _OVERLAPPING)), groups


class SpreadTrial:
    """Measures the clusters that a method finds."""

    criterion: Criterion = "spread"

    def __init__(self, quick: Quick, options: ClusteringOptions, sample: Floats) -> None:
        self.quick, self.sample, self.options = quick, sample, options
        seen = self.seen(sample)
        self.steps, self.total = mark_steps(seen), float(np.nansum(seen**2))

    def seen(self, table: Floats) -> Floats:
        """The class or a look-alike, as it is clustered and measured."""
        return table

    def measured(self, table: Floats, labels: Labels, k: int) -> tuple[float, float, int]:
        return measured(table, self.steps, labels, k, self.total)

    def real(self, largest_k: int, report: Report) -> Floats:
        # One run can be unlucky, and that would make the verdict hang on the seed.
        every = np.ones(largest_k, np.bool_)
        runs = for_each(
            lambda run: self.measures(self.sample, generator_for(self.options.seed, 0, run), every),
            range(_REAL_RUNS if self.sample.size <= SMALL_TABLE else _FEWER_RUNS),
            self.sample,
            part_of(report, 0, 0, 1),
        )
        for run in runs:
            # Any two ends of a continuum lie apart once its middle has crumbled into tiny clusters.
            strays = np.arange(2, largest_k + 2) - run[:, GROUPS]
            run[strays > 1 + len(self.sample) // _STUDENTS_PER_STRAY, LOG_SEPARATION] = math.log(_OVERLAPPING)
        return np.asarray(np.median(runs, axis=0))

    def measures(self, table: Floats, generator: np.random.Generator, wanted: Mask) -> Floats:
        options = self.options.for_checks(int(generator.integers(2**32)))
        ks, rows = (wanted.nonzero()[0] + 2).tolist(), np.full((len(wanted), 3), np.nan)
        table = self.seen(table)
        for k, labels in zip(ks, partitions(self.quick, table, ks, options), strict=True):
            rows[k - 2] = self.measured(table, labels, k)
        return rows

    def weigh(self, real: Floats, alike: Sequence[Floats]) -> Evidence:
        return Evidence(real, alike)

    def groups(self, k: int) -> Labels:
        labels: Labels = partitions(self.quick, self.seen(self.sample), [k], self.options)[0]
        return labels
