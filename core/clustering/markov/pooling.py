"""Pooling a large graph's closest nodes, so that flows are held for a few hundred pools."""

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.graph.neighbours import Graph, Links
from core.kernels import kernel

_GOOD_ENOUGH = 0.5  # of a node's best bond, for a neighbour that is still free


def pools(graph: Graph, most: int) -> Labels:
    """Each node's pool, of `most` at most. The graph has no more connected parts than that."""
    links, volumes = graph.links, graph.degrees
    members = np.arange(len(volumes), dtype=np.int32)
    while len(volumes) > most:
        joined = _pair(links, volumes, volumes.argsort(kind="stable").astype(np.int32), most)
        members, volumes = joined[members], np.bincount(joined, volumes).astype(np.float64)
        links = _contract(links, joined, joined.argsort(kind="stable").astype(np.int32), len(volumes))
    return members


@kernel
def _pair(links: Links, volumes: Floats, order: Labels, most: int) -> Labels:
    """From the smallest up, pair each node with a free neighbour, or else add it to its best one's pool."""
    joined, count, left = np.empty(len(volumes), np.int32), 0, len(volumes)
    for node in order:
        joined[node] = -1
    for node in order:
        if joined[node] >= 0:
            continue
        best, free, best_bond, free_bond = -1, -1, 0.0, 0.0
        for link in range(links.starts[node], links.starts[node + 1] if left > most else 0):
            other = links.targets[link]
            bond = links.weights[link] * (1 / volumes[node] + 1 / volumes[other])
            if bond > best_bond:
                best, best_bond = other, bond
            if bond > free_bond and joined[other] < 0:
                free, free_bond = other, bond
        left -= best >= 0
        if free_bond < _GOOD_ENOUGH * best_bond:
            joined[node] = joined[best]
        else:
            joined[node] = joined[free if free >= 0 else node] = count
            count += 1
    return joined


@kernel
def _contract(links: Links, joined: Labels, order: Labels, count: int) -> Links:
    """The links between pools. `order` lists the nodes pool by pool."""
    starts, places, end = np.zeros(count + 1, np.int64), np.zeros(count, np.int64), 0
    targets, weights = np.empty(len(links.targets), np.int32), np.zeros(len(links.targets), np.float32)
    for node in order:
        pool = joined[node]
        for link in range(links.starts[node], links.starts[node + 1]):
            other = joined[links.targets[link]]
            if other != pool:
                if places[other] <= starts[pool]:  # one past where the link to it is held
                    targets[end] = other
                    end += 1
                    places[other] = end
                weights[places[other] - 1] += links.weights[link]
        starts[pool + 1] = end
    return Links(starts, targets, weights)
