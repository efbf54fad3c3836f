"""The neighbour graph, on which spectral and Markov clustering work."""

from core.clustering.method import ClusteringOptions
from core.options import option


class GraphOptions(ClusteringOptions):
    """A method on the graph adds the number of neighbours."""

    neighbours: int = option(
        0,
        "Neighbours",
        "How many of the most alike students each one is linked to. With 0, up to 15, by class size.",
        ge=0,
        le=100,
    )
