"""Hierarchical clustering, of students and of items."""

from typing import Literal

from core.clustering.graph import GraphMethod
from core.clustering.method import ClusteringOptions
from core.limits import MAX_K
from core.options import Options, option

Linkage = Literal["ward", "average", "complete", "single"]


class HierarchicalOptions(ClusteringOptions):
    """Hierarchical clustering adds the linkage, and the cut of the tree of items."""

    linkage: Linkage = option(
        "ward",
        "Linkage",
        "Which two clusters are joined next.",
        labels={
            "ward": "Those that add least spread (Ward)",
            "average": "Nearest on average (average)",
            "complete": "Nearest farthest members (complete)",
            "single": "Nearest members (single)",
        },
    )
    item_k: int = option(
        0,
        "Groups of items",
        "How many groups the tree of items is cut into. With 0, it is cut at its widest gap.",
        ge=0,
        le=MAX_K,
    )


class _HierarchicalMethod(GraphMethod):
    def rehearsals(self) -> list[Options]:
        return [self.options.parse({"k": 2, "linkage": linkage}) for linkage in ("ward", "single")]


HIERARCHICAL = _HierarchicalMethod(
    name="hierarchical",
    title="Hierarchical",
    summary="Joins the most alike students, then the most alike clusters, into a tree that you can cut.",
    options=HierarchicalOptions,
    plan="core.clustering.hierarchical.search:plan",
    version=6,
)
