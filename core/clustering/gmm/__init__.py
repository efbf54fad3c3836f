"""Gaussian mixtures."""

from typing import Literal

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.options import option

SHAPES = {
    "spherical": "Round",
    "diag": "Stretched along items",
    "tied": "Tilted, all alike",
    "full": "Tilted, each its own way",
}


class GmmOptions(ClusteringOptions):
    """A Gaussian mixture adds the clusters' shape, outliers and the number of restarts."""

    check_restarts = 3

    covariance: Literal["auto", "spherical", "diag", "tied", "full"] = option(
        "auto",
        "Shape of clusters",
        "How marks may vary within a cluster. By default BIC picks among the shapes that the class is large "
        "enough for.",
        labels={"auto": "Best by BIC"} | {name: f"{words} ({name})" for name, words in SHAPES.items()},
    )
    outliers: bool = option(False, "Allow outliers", "Let students who fit no cluster stay outside them all.")
    restarts: int = restarts_option(20)


GMM = ClusteringMethod(
    name="gmm",
    title="Gaussian mixture",
    summary="Finds clusters that may overlap and differ in spread, and gives each student's chance of each.",
    options=GmmOptions,
    plan="core.clustering.gmm.search:plan",
    version=4,
)
