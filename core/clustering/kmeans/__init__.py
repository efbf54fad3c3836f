"""k-means."""

import numpy as np

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.gradebook.frames import from_frame
from core.progress import ignore


class KMeansOptions(ClusteringOptions):
    """k-means adds the number of restarts."""

    restarts: int = restarts_option(20)


class _KMeansMethod(ClusteringMethod):
    def rehearse(self) -> None:
        """Thousands of students take kernels that a class does not."""
        super().rehearse()
        marks = np.random.default_rng(0).random((3_000, 48))
        self.run(from_frame(marks), KMeansOptions(k=(2,), restarts=1, checks=False), ignore)


KMEANS = _KMeansMethod(
    name="kmeans",
    title="k-means",
    summary="Puts each student with the average profile that is nearest to their own marks.",
    options=KMeansOptions,
    plan="core.clustering.kmeans.search:plan",
    replay="core.clustering.kmeans.search:replay",
    version=3,
)
