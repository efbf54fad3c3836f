"""Spectral clustering."""

from core.clustering.graph import GraphMethod, GraphOptions
from core.clustering.method import restarts_option


class SpectralOptions(GraphOptions):
    """The restarts are those of k-means on the embedding."""

    restarts: int = restarts_option(10)


SPECTRAL = GraphMethod(
    name="spectral",
    title="Spectral",
    summary="Links each student to those most like them, and cuts where links are fewest. Clusters can have "
    "any shape.",
    options=SpectralOptions,
    plan="core.clustering.spectral.search:plan",
    version=5,
)
