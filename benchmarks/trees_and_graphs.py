"""Ward's linkage beside fastcluster, and the spectral sweep beside scikit-learn.

    python -m benchmarks.trees_and_graphs [--seed N] [ward | spectral | large | checked ...]

Cohortlens is timed from the DataFrame to the finished result for k = 2..8, and the peers get z-scores for
nothing. scikit-learn is timed with its fastest solver, once as it is meant to be called, a fit for each k,
and once sharing one graph and one decomposition. For the quality, it cuts our own graph. `large` runs each
method on 50,000 students in a process of its own. Exits with 1 if a target is missed.
"""

import argparse
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np

import core
from benchmarks.timing import median_seconds, print_head, print_row, simulated_marks
from core.arrays import Floats

KS = range(2, 9)
KINDS = ("groups", "continuum")
METHODS = ("hierarchical", "spectral", "markov")
WARD_SPEEDUP, SPECTRAL_SPEEDUP, WARD_MEGABYTES = 2, 10, 500


def timed(method: str, kind: str, students: int, items: int, seed: int) -> tuple[float, Any, Floats]:
    marks = simulated_marks(kind, students, items, seed)
    ours = partial(core.analyse, marks, method, k=KS, checks=False)
    ours()
    return *median_seconds(ours, 0.7), np.ascontiguousarray((marks - marks.mean()) / marks.std())


def ward(seed: int) -> bool:
    import fastcluster

    print_head("Ward", "Cohortlens", "fastcluster", "Times faster", "Largest error in a height")
    met = True
    for students, items, kind in ((300, 30, "groups"), *((5_000, 40, kind) for kind in KINDS)):
        seconds, result, scores = timed("hierarchical", kind, students, items, seed)
        peers = (partial(peer, scores, "ward") for peer in (fastcluster.linkage, fastcluster.linkage_vector))
        theirs, merges = min((median_seconds(peer, 0.7) for peer in peers), key=lambda timing: timing[0])
        # Whether a deviation divides by n or by n - 1 scales every height alike.
        own = result.shared["merges"][:, 2]
        error = np.abs(own / own[-1] * merges[-1, 2] / merges[:, 2] - 1).max()
        times = f"{seconds * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", f"{theirs / seconds:.1f}"
        print_row(f"{students:,} x {items}, {kind}", *times, f"{error:.0e}")
        met &= bool(error < 1e-9) and (students < 5_000 or theirs >= WARD_SPEEDUP * seconds)
    return met


def spectral(seed: int) -> bool:
    from scipy.sparse import csr_array
    from sklearn.cluster import SpectralClustering, k_means
    from sklearn.manifold import SpectralEmbedding, spectral_embedding

    from core.clustering.graph.cuts import normalised_cut
    from core.clustering.graph.neighbours import neighbour_graph

    usual: dict[str, Any] = {"affinity": "nearest_neighbors", "n_neighbors": 15}
    solver: dict[str, Any] = {"eigen_solver": "lobpcg", "random_state": 0}

    def split(vectors: Floats) -> list[Any]:
        return [k_means(vectors[:, :k], k, n_init=10, random_state=0)[1].astype(np.int32) for k in KS]

    def each_k(scores: Floats) -> list[Any]:
        return [SpectralClustering(k, **usual, **solver).fit(scores).labels_ for k in KS]

    def sharing(scores: Floats) -> list[Any]:
        return split(SpectralEmbedding(KS[-1], **usual, **solver).fit_transform(scores))

    print_head(
        "Spectral", "Cohortlens", "Times faster than scikit-learn", "Than it sharing", "Our normalised cut"
    )
    met = True
    for students, items, kind in ((300, 30, "groups"), *((5_000, 40, kind) for kind in KINDS)):
        seconds, result, scores = timed("spectral", kind, students, items, seed)
        speedups = [median_seconds(partial(peer, scores), 0.7)[0] / seconds for peer in (each_k, sharing)]
        graph = neighbour_graph(scores)
        links = csr_array(
            (graph.links.weights.astype(float), graph.links.targets, graph.links.starts.astype(np.int32))
        )
        theirs = split(spectral_embedding(links, n_components=KS[-1], drop_first=False, **solver))
        own = np.empty((len(KS), len(graph.degrees)), np.int32)
        own[:, graph.nodes] = [solution.labels for solution in result.solutions]
        our_cut, their_cut = (
            sum(normalised_cut(graph, labels, k) for k, labels in zip(KS, found, strict=True))
            for found in (own, theirs)
        )
        times = f"{seconds * 1000:.1f} ms", *(f"{speedup:.1f}" for speedup in speedups)
        print_row(f"{students:,} x {items}, {kind}", *times, f"{our_cut / their_cut - 1:+.1%}")
        met &= our_cut <= their_cut and speedups[0] >= SPECTRAL_SPEEDUP
    return met


def alone(method: str, seed: int) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the whole process."""
    core.analyse(simulated_marks("continuum", 600, 40, seed), method, checks=False)
    marks, start = simulated_marks("continuum", 50_000, 40, seed), time.perf_counter()
    core.analyse(marks, method, k=KS, checks=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def large(seed: int) -> bool:
    print_head("50,000 x 40", "Time", "Peak memory")
    peaks = {}
    for method in METHODS:
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            seconds, peaks[method] = process.submit(alone, method, seed).result()
        print_row(method, f"{seconds:.1f} s", f"{peaks[method]:.0f} MB")
    return peaks["hierarchical"] < WARD_MEGABYTES


def checked(seed: int) -> bool:
    print_head("300 x 30, with checks", *KINDS)
    slowest = 0.0
    for method in METHODS:
        runs = [partial(core.analyse, simulated_marks(kind, 300, 30, seed), method) for kind in KINDS]
        runs[0]()
        times = [median_seconds(run, 0.7)[0] for run in runs]
        print_row(method, *(f"{seconds * 1000:.0f} ms" for seconds in times))
        slowest = max(slowest, *times)
    return slowest < 1


def main() -> int:
    parts = {"ward": ward, "spectral": spectral, "checked": checked, "large": large}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=2027)
    flags = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    met = [parts[part](flags.seed) for part in flags.parts]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
