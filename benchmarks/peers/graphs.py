"""Ward's tree beside fastcluster, spectral clustering beside scikit-learn, and MCL beside NumPy and SciPy."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import fastcluster
import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import SpectralClustering, k_means
from sklearn.manifold import SpectralEmbedding, spectral_embedding
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

from benchmarks.cases import planted_groups, simulated_marks
from benchmarks.peers.contest import (
    Answers,
    Contest,
    Peer,
    Quality,
    alike,
    lower_is_better,
    recovery,
    z_scores,
)
from core.arrays import Floats, Ints
from core.clustering.graph.neighbours import neighbour_graph

_FASTEST_SOLVER: dict[str, Any] = {"eigen_solver": "lobpcg", "random_state": 0}
_DENSE = 1_000  # students, up to whom a full table of flows is the quicker


def ward(link: Callable[..., Floats], marks: pd.DataFrame, k: Sequence[int]) -> tuple[Floats, Any, Any]:
    """The students' tree, its cuts and the items' tree."""
    scores = z_scores(marks)
    merges = link(scores, "ward")
    return merges, [fcluster(merges, each, "maxclust") for each in k], fastcluster.linkage(scores.T, "ward")


def heights(answers: Answers) -> Quality:
    if answers.ours.set_aside:
        return Quality("not comparable", -np.inf)
    return alike("heights", answers.ours.shared["merges"][:, 2] / answers.theirs[0][:, 2], 1, 1e-9)


def _neighbours(students: int) -> int:
    """As many as ours takes."""
    return min(round(1.6 * np.log(students)), 15)


def _split(vectors: Floats, ks: Sequence[int], restarts: int) -> list[Ints]:
    return [k_means(vectors[:, :k], k, n_init=restarts, random_state=0)[1] for k in ks]


def spectral_each_k(marks: pd.DataFrame, k: Sequence[int], restarts: int) -> list[Ints]:
    scores, graph = z_scores(marks), {"affinity": "nearest_neighbors", "n_neighbors": _neighbours(len(marks))}
    return [
        SpectralClustering(each, n_init=restarts, **graph, **_FASTEST_SOLVER).fit(scores).labels_
        for each in k
    ]


def spectral_sharing(marks: pd.DataFrame, k: Sequence[int], restarts: int) -> list[Ints]:
    """One graph and one decomposition for every k."""
    embedding = SpectralEmbedding(k[-1], n_neighbors=_neighbours(len(marks)), **_FASTEST_SOLVER)
    return _split(embedding.fit_transform(z_scores(marks)), k, restarts)


def normalised_cuts(answers: Answers) -> Quality:
    """scikit-learn cuts our own graph for this."""
    graph, solutions = neighbour_graph(z_scores(answers.table)), answers.ours.solutions
    starts, targets, weights = graph.links
    links, ks = csr_array((weights.astype(float), targets, starts.astype(np.int32))), [s.k for s in solutions]
    vectors = spectral_embedding(links, n_components=ks[-1], drop_first=False, **_FASTEST_SOLVER)
    ours = np.empty((len(ks), links.shape[0]), np.int64)
    ours[:, graph.nodes] = [solution.labels for solution in solutions]

    def cut(labels: Ints) -> float:
        members = np.eye(labels.max() + 1)[labels]
        between = members.T @ (links @ members)
        return float((1 - between.diagonal() / between.sum(axis=1)).sum())

    return lower_is_better("cut", sum(map(cut, ours)), sum(map(cut, _split(vectors, ks, 10))))


def markov_flow(marks: pd.DataFrame, inflations: Sequence[float], **_: Any) -> list[Ints]:
    """MCL at each inflation that ours tried."""
    links = csr_array(kneighbors_graph(z_scores(marks), _neighbours(len(marks)) + 1, include_self=True))
    start, found = (links + links.T).astype(np.float32), []
    for inflation in inflations:
        flows = start.toarray() if len(marks) <= _DENSE else start
        flows = flows * (1 / flows.sum(axis=1))[:, None]
        for _round in range(300):
            last, flows = flows, (flows @ flows) ** np.float32(inflation)
            flows = flows * (1 / flows.sum(axis=1))[:, None]
            flows = flows * (flows > 1e-5)
            if abs(flows - last).max() < 1e-5:
                break
        found.append(connected_components(csr_array(flows))[1])
    return found


def groups_found(answers: Answers) -> Quality:
    """By the best of each side's partitions."""
    truth = planted_groups(*answers.table.shape, answers.seed)
    sides = [solution.labels for solution in answers.ours.solutions], answers.theirs
    return recovery(*(max(adjusted_rand_score(truth, labels) for labels in side) for side in sides))


_KS = {"k": range(2, 9)}
CONTESTS = [
    Contest(
        "hierarchical",
        (
            Peer("fastcluster", partial(ward, fastcluster.linkage), most_students=10_000),
            Peer("fastcluster, saving memory", partial(ward, fastcluster.linkage_vector)),
        ),
        heights,
        _KS,
    ),
    Contest(
        "spectral",
        (Peer("scikit-learn, one embedding", spectral_sharing),),
        groups_found,
        _KS | {"restarts": 10},
    ),
    Contest(
        "spectral, a continuum",
        (Peer("scikit-learn, a fit for each k", spectral_each_k, {"5000x40": 10}),),
        normalised_cuts,
        _KS | {"restarts": 10},
        partial(simulated_marks, "continuum"),
        sizes=("5000x40",),
    ),
    Contest(
        "markov",
        (Peer("NumPy and SciPy baseline", markov_flow),),
        groups_found,
        _KS,
        told=lambda ours: {"inflations": ours.shared["inflations"][:, 0].tolist()},
    ),
]
