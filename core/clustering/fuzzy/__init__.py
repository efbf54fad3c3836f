"""Fuzzy c-means."""

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.options import option


class FuzzyOptions(ClusteringOptions):
    """Fuzzy c-means adds how soft the memberships are."""

    check_restarts = 3

    restarts: int = restarts_option(5)
    exponent: float = option(
        1.5, "Fuzziness", "The exponent m. Near 1 every student belongs to one cluster only.", ge=1.05, le=4
    )
    sharpen: bool = option(
        True,
        "Keep clusters apart",
        "Lower the fuzziness at any k where clusters would melt or blur together.",
    )


FUZZY = ClusteringMethod(
    name="fuzzy",
    title="Fuzzy c-means",
    summary="Like k-means, but each student belongs to every cluster in part, which shows who lies between.",
    options=FuzzyOptions,
    plan="core.clustering.fuzzy.search:plan",
    version=3,
)
