"""Latent classes."""

from typing import Self

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option

_CHECK_RESTARTS = 2


class LcaOptions(ClusteringOptions):
    """Latent classes add the number of restarts."""

    restarts: int = restarts_option(30)

    def for_checks(self, seed: int) -> Self:
        return self.model_copy(update={"seed": seed, "restarts": _CHECK_RESTARTS})


LCA = ClusteringMethod(
    name="lca",
    title="Latent classes",
    summary="For right/wrong questions, ratings and choices: each cluster has its own chance of each answer.",
    options=LcaOptions,
    plan="core.clustering.lca.search:plan",
    categories=True,
    version=2,
)
