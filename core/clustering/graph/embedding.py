"""Clusters, and a picture, from a graph's eigenvectors."""

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.graph.cuts import tighten, whole_parts
from core.clustering.graph.neighbours import Graph
from core.clustering.method import ClusteringOptions, Quick


def embedded_clusters(graph: Graph, vectors: Floats, options: ClusteringOptions, kmeans: Quick) -> Labels:
    """A cluster for each vector, by k-means. Of two ways to scale the nodes, the cheaper cut is kept.

    Length 1 (Ng, Jordan and Weiss 2002) favours even clusters, and the random walk's scale (Shi and Malik
    2000) finds small ones. Each gets half the restarts.
    """
    k, found = vectors.shape[1], list[tuple[float, Labels]]()
    if (labels := whole_parts(graph, k)) is not None:
        return labels
    half = options.model_copy(update={"restarts": (options.restarts + 1) // 2})
    for squares in (np.einsum("ij,ij->i", vectors, vectors), graph.degrees / graph.degrees.sum()):
        points = np.ascontiguousarray(vectors / np.sqrt(squares)[:, None])
        (labels,) = kmeans(points - points.sum(axis=0) / len(points), [k], half)
        found.append((tighten(graph.links, graph.degrees, labels, k), labels))
    return min(found, key=lambda cut: round(cut[0], 9))[1]


def picture(graph: Graph, vectors: Floats) -> Floats:
    """Two columns: the first eigenvectors of the random walk on the graph, after the constant one."""
    shares, parts = graph.degrees + 1e-300, int(graph.parts.max()) + 1
    shares /= shares.sum()
    points = np.zeros((len(shares), 2))
    if parts > 2:  # each part is one point, and on a circle none hides another
        angles = 2 * np.pi * graph.parts / parts
        points[:] = np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        points[:, : vectors.shape[1] - 1] = vectors[:, 1:3] / np.sqrt(shares)[:, None]
    points -= shares @ points
    return points * np.where((points * points * points).sum(axis=0) < 0, -1, 1)
