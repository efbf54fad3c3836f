"""k-means for k = 2..10 with 10 restarts, beside scikit-learn and faiss.

    python -m benchmarks.kmeans [--seed N] [SIZE ...]

Cohortlens is timed from the DataFrame to the finished result. The peers get z-scores in float32 for
nothing, and each is timed on one thread and on all, keeping the better. Every distortion is measured again
from the labels. By default faiss trains on at most 256 students a cluster, so it is timed both ways.
"""

import argparse
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import core
from benchmarks.timing import median_seconds, simulated_marks
from core.arrays import Floats, Floats32

KS, RESTARTS = range(2, 11), 10


def scikit_learn(points: Floats32) -> list[Any]:
    return [KMeans(k, n_init=RESTARTS, random_state=0).fit(points).labels_ for k in KS]


def with_faiss(points: Floats32, **settings: int) -> list[Any]:
    labels = []
    for k in KS:
        model = faiss.Kmeans(points.shape[1], k, nredo=RESTARTS, min_points_per_centroid=1, **settings)
        model.train(points)
        labels.append(model.assign(points)[1])
    return labels


PEERS: dict[str, Callable[[Floats32], list[Any]]] = {
    "scikit-learn": scikit_learn,
    "faiss, every student": partial(with_faiss, max_points_per_centroid=10**6),
    "faiss, sampling": with_faiss,
}


def distortion(scores: Floats, labels: Any) -> float:
    return sum(
        float(scores[labels == label].var(axis=0).sum() * count)
        for label, count in enumerate(np.bincount(labels))
        if count
    )


def compare(kind: str, students: int, items: int, seed: int) -> None:
    marks = simulated_marks(kind, students, items, seed)
    scores = np.ascontiguousarray((marks - marks.mean()) / marks.std())
    ours = partial(core.analyse, marks, "kmeans", k=KS, restarts=RESTARTS, checks=False)
    ours()
    seconds, result = median_seconds(ours)
    own = np.array([distortion(scores, solution.labels) for solution in result.solutions])
    cells = [f"{students:,} x {items}, {kind}", f"{seconds * 1000:.1f} ms"]
    for peer in PEERS.values():
        timings = []
        for threads in {1, os.cpu_count()}:
            with threadpool_limits(threads):
                timings.append(median_seconds(partial(peer, scores.astype(np.float32))))
        peer_seconds, labels = min(timings, key=lambda timing: timing[0])
        excess = np.mean(own / [distortion(scores, each) for each in labels]) - 1
        cells.append(f"{peer_seconds / seconds:.1f}x ({excess:+.2%})")
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["300x30", "5000x40", "50000x40"])
    parser.add_argument("--seed", type=int, default=2027)
    flags = parser.parse_args()
    print(
        "Times faster than each peer, and in brackets our mean distortion against theirs: below 0 is "
        "better.\n"
    )
    print("| Class | Cohortlens |", " | ".join(PEERS), "|\n" + "| --- " * (len(PEERS) + 2) + "|")
    for size in flags.sizes:
        students, items = map(int, size.split("x"))
        for kind in ("groups", "continuum"):
            compare(kind, students, items, flags.seed)


if __name__ == "__main__":
    main()
