"""k-means."""

from typing import Self

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option

_CHECK_RESTARTS = 4


class KMeansOptions(ClusteringOptions):
    """k-means adds the number of restarts."""

    restarts: int = restarts_option(20)

    def for_checks(self, seed: int) -> Self:
        return self.model_copy(update={"seed": seed, "restarts": _CHECK_RESTARTS})


KMEANS = ClusteringMethod(
    name="kmeans",
    title="k-means",
    summary="Puts each student with the average profile that is nearest to their own marks.",
    options=KMeansOptions,
    plan="core.clustering.kmeans.search:plan",
    replay="core.clustering.kmeans.search:replay",
    version=2,
)
