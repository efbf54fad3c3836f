"""The neighbour graph, on which spectral and Markov clustering work."""

import numpy as np

from core.clustering.method import ClusteringMethod, ClusteringOptions
from core.gradebook.frames import from_frame
from core.options import Options, option
from core.progress import ignore


class GraphOptions(ClusteringOptions):
    """A method on the graph adds the number of neighbours."""

    neighbours: int = option(
        0,
        "Neighbours",
        "How many of the most alike students each one is linked to. With 0, up to 15, by class size.",
        ge=0,
        le=100,
    )


class GraphMethod(ClusteringMethod):
    """A clustering method that may work on the graph."""

    def rehearse(self) -> None:
        """The graph of the usual class is too small for some of the kernels."""
        marks = np.random.default_rng(0).integers(0, 11, (90, 6)).astype(float)
        for options in self.rehearsals():
            self.run(from_frame(marks), options, ignore)

    def rehearsals(self) -> list[Options]:
        return [self.options.parse({"k": 2})]
