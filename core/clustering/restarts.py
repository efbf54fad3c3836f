"""The best of several runs from k-means++ starts, for methods that move centres."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.kmeans.search import quick_runs, seeded_starts
from core.clustering.method import ClusteringOptions
from core.clustering.points import Points, as_points, subset
from core.sampling import sample_rows

_SAMPLE = 3_000  # students on whom the restarts compete


def from_kmeans(
    run: Callable[[Points, Floats32], Labels], matrix: Floats, ks: Sequence[int], options: ClusteringOptions
) -> Labels:
    """For a resample: at each k, the labels of one `run` from the best centres that k-means finds."""
    points, labels = as_points(matrix), np.zeros((len(ks), len(matrix)), np.int32)
    for place, (k, start) in enumerate(zip(ks, quick_runs(points, ks, options).centres, strict=True)):
        if k > 1:
            labels[place] = run(points, start[:k])
    return labels


class Restarts:
    """The points and the starting centres that all values of k share."""

    def __init__(self, matrix: Floats, largest_k: int, restarts: int, seed: int) -> None:
        self.everyone = self._sample = as_points(matrix)
        if len(matrix) > _SAMPLE:
            self._sample = subset(self.everyone, sample_rows(len(matrix), _SAMPLE, seed))
        self._starts = seeded_starts(self._sample, largest_k, restarts, seed)
        self._leads: dict[int, Floats32] = {}

    def lead_with(self, centres: Floats) -> None:
        """Let these be the first start for their k."""
        self._leads[len(centres)] = start = np.zeros_like(self._starts[0, : len(centres)])
        start[:, : centres.shape[1]] = centres

    def lead_with_kmeans(self, ks: Sequence[int], options: ClusteringOptions) -> None:
        """Let the first start for each k be the best that a quick k-means finds."""
        found = quick_runs(self._sample, ks, options.for_checks(options.seed)).centres
        self._leads = {k: centres[:k] for k, centres in zip(ks, found, strict=True)}

    def best[Run: tuple[float, Floats32, Any]](
        self, k: int, run: Callable[[Points, Floats32, bool], Run]
    ) -> tuple[Run, tuple[float, ...]]:
        """The winner, finished on everyone, and how far each restart ended above it.

        `run` takes the points, a start, and whether it is the final run, which deserves more care.
        It returns its objective, its centres, and whatever else it has.
        """
        starts = [self._leads.get(k, self._starts[0, :k]), *self._starts[1 : 1 if k == 1 else None, :k]]
        heats = [run(self._sample, start, False) for start in starts]
        least, centres, _ = min(heats, key=lambda heat: heat[0])
        excess = tuple(heat[0] / least - 1 if least > 1e-9 else 0.0 for heat in heats)
        return run(self.everyone, centres, True), excess
