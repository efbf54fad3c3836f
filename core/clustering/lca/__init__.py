"""Latent classes."""

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option


class LcaOptions(ClusteringOptions):
    """Latent classes add the number of restarts."""

    check_restarts = 3

    restarts: int = restarts_option(30)


LCA = ClusteringMethod(
    name="lca",
    title="Latent classes",
    summary="For right/wrong questions, ratings and choices: each cluster has its own chance of each answer.",
    options=LcaOptions,
    plan="core.clustering.lca.search:plan",
    categories=True,
    version=4,
)
