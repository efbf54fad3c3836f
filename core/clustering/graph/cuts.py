"""Cutting a graph into clusters: what a cut costs, and the cuts that cost nothing."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.graph.neighbours import Graph, Links
from core.clustering.kmeans import KMeansOptions, search
from core.clustering.method import Fit
from core.clustering.plane import centres_of
from core.clustering.result import Solution
from core.kernels import inner, kernel
from core.progress import ignore

_MOST_PASSES = 30


def normalised_cut(graph: Graph, labels: Labels, k: int) -> float:
    """The share of a cluster's links that leave it, summed over the clusters (Shi and Malik 2000)."""
    table = between(graph.links, labels, k)
    volumes = table.sum(axis=1)
    return float(((volumes - table.diagonal()) / np.maximum(volumes, 1e-300)).sum())


def as_fit(graph: Graph, labels: Labels, k: int, **facts: float | None) -> Fit:
    """From the nodes' labels.

    `pieces` counts the graph's connected parts. Clusters are `exact` if each holds identical students only.
    """
    about = {"pieces": int(graph.parts.max()) + 1, "exact": k == len(labels)}
    return Fit(
        k, labels[graph.nodes], facts={"normalised_cut": normalised_cut(graph, labels, k)} | about | facts
    )


def suggested(solutions: Sequence[Solution], merit: Callable[[Solution], float]) -> int:
    """The split with the most merit, short of a cluster for each student."""

    def rank(solution: Solution) -> tuple[float, ...]:
        roomy = 1 < solution.k * 2 <= sum(solution.sizes)
        return solution.k > 1, roomy, roomy and solution.facts["exact"], roomy * merit(solution)

    return max(solutions, key=rank).k


def whole_parts(graph: Graph, k: int) -> Labels | None:
    """Where the graph falls into k parts or more, no link says which belong together, so their marks do."""
    count = int(graph.parts.max()) + 1
    if k > count:
        return None
    if k in (1, count):
        return graph.parts % k
    centres = centres_of(graph.marks, graph.parts, count)[graph.parts]
    (fit,) = search.sweep(centres, [k], KMeansOptions(), ignore)
    labels: Labels = fit.labels[np.unique(graph.parts, return_index=True)[1]]
    # Rings can have the very same centre.
    return labels[graph.parts] if len(set(labels.tolist())) == k else graph.parts % k


@kernel
def between(links: Links, labels: Labels, k: int) -> Floats:
    """The weight of the links from each cluster to each."""
    table = np.zeros((k, k))
    for node in range(len(labels)):
        for link in range(links.starts[node], links.starts[node + 1]):
            table[labels[node], labels[links.targets[link]]] += links.weights[link]
    return table


@kernel
def tighten(links: Links, degrees: Floats, labels: Labels, k: int) -> float:
    """Move single nodes while that lowers the normalised cut, and return what is left of it."""
    inside, volumes, sizes = np.zeros(k), np.zeros(k), np.zeros(k)
    pulls = np.zeros((k, len(labels)))  # twice the weight of a node's links to each cluster
    for node in range(len(labels)):
        _pull(links, node, pulls[labels[node]], 2.0)
    for node in range(len(labels)):
        home = labels[node]
        volumes[home] += degrees[node]
        sizes[home] += 1
        inside[home] += pulls[home, node] / 2
    for _ in range(_MOST_PASSES):
        moves = 0
        for node in range(len(labels)):
            home, degree = labels[node], degrees[node]
            best, most = home, inside[home] / volumes[home] + 1e-12
            most -= (inside[home] - pulls[home, node]) / (volumes[home] - degree)
            for other in range(k if sizes[home] > 1 else 0):
                if other != home and pulls[other, node] > 1e-12:
                    gain = (inside[other] + pulls[other, node]) / (volumes[other] + degree)
                    gain -= inside[other] / volumes[other]
                    if gain > most:
                        best, most = other, gain
            if best != home:
                labels[node] = best
                moves += 1
                for sign in (-1.0, 1.0):
                    cluster = best if sign > 0 else home
                    inside[cluster] += sign * pulls[cluster, node]
                    volumes[cluster] += sign * degree
                    sizes[cluster] += sign
                    _pull(links, node, pulls[cluster], 2 * sign)
        if not moves:
            break
    cut = 0.0
    for cluster in range(k):
        cut += (volumes[cluster] - inside[cluster]) / (volumes[cluster] + 1e-300)
    return cut


@inner
def _pull(links: Links, node: int, pulls: Floats, times: float) -> None:
    for link in range(np.uint64(links.starts[node]), np.uint64(links.starts[node + 1])):
        pulls[np.uint32(links.targets[link])] += times * links.weights[link]
