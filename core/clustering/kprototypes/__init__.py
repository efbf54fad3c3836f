"""k-prototypes."""

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.options import Names, option


class KPrototypesOptions(ClusteringOptions):
    """k-prototypes adds the columns of categories, and their weight."""

    restarts: int = restarts_option(20)
    attributes: Names | None = option(
        None,
        "Other columns",
        "Attributes to count as categories. By default, those in words with a few values, except sections.",
        control="attributes",
    )
    weight: float = option(
        1.0, "Weight of a category", "A mismatch counts as this many items' variance.", gt=0, le=100
    )


KPROTOTYPES = ClusteringMethod(
    name="kprototypes",
    title="k-prototypes",
    summary="Like k-means, for marks and categories together: a centre has average marks and usual answers.",
    options=KPrototypesOptions,
    plan="core.clustering.kprototypes.search:plan",
    categories=True,
    version=3,
)
