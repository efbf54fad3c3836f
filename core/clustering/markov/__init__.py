"""Markov clustering (MCL)."""

from pydantic import field_validator

from core.clustering.graph import GraphMethod, GraphOptions
from core.options import option

LEAST_INFLATION, MOST_INFLATION = 1.05, 20


class MarkovOptions(GraphOptions):
    """Markov clustering adds the inflation, which takes the place of k."""

    inflation: float = option(
        0.0,
        "Inflation",
        "Higher values give more clusters: try 1.2 to 2. With 0, an inflation is sought for each k.",
        ge=0,
        le=MOST_INFLATION,
    )

    @field_validator("inflation")
    @classmethod
    def _inflates(cls, value: float) -> float:
        if 0 < value < LEAST_INFLATION:
            raise ValueError(f"choose {LEAST_INFLATION} or more, or 0 to have one sought for each k")
        return value


MARKOV = GraphMethod(
    name="markov",
    title="Markov (MCL)",
    summary="Links each student to those most like them, and finds where a random walk along the links gets "
    "caught. Clusters can have any shape.",
    options=MarkovOptions,
    plan="core.clustering.markov.search:plan",
    version=6,
)
