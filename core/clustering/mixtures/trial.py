"""Measuring a mixture's clusters in a class and in its look-alikes, for the verdict."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Floats
from core.clustering.mixtures.counts import Tallies
from core.clustering.repeats import for_each
from core.clustering.verdict.by_spread import measured
from core.clustering.verdict.trial import generator_for
from core.progress import Report

# The last axis of a table of measures is that of `verdict.evidence`, and then this.
LOG_LIKELIHOOD = 3
_RUNS = 2


def measures(points: Floats, steps: Floats, mixture: Tallies, ks: Sequence[int], largest_k: int) -> Floats:
    """A row for each k from 1 to `largest_k`, which is NaN but for the `ks`."""
    rows, total = np.full((largest_k, 4), np.nan), float(np.nansum(points**2)) + 1e-12
    for k, labels, log_likelihood in zip(ks, *mixture.partitions(ks, _RUNS), strict=True):
        rows[k - 1] = *measured(points, steps, labels, k, total), log_likelihood
    return rows


def repeated(
    work: Callable[[np.random.Generator], Floats],
    seed: int,
    purpose: Sequence[int],
    times: int,
    table: Floats,
    report: Report,
) -> Floats:
    """The outcomes of some random work on a `table`, stacked."""
    return np.array(
        for_each(lambda time: work(generator_for(seed, *purpose, time)), range(times), table, report)
    )
