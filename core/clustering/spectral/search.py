"""k-means on the graph's first k eigenvectors, from one decomposition."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.graph.cuts import as_fit, suggested
from core.clustering.graph.embedding import embedded_clusters, picture
from core.clustering.graph.neighbours import neighbour_graph
from core.clustering.graph.spectrum import eigengaps, spectrum
from core.clustering.kmeans import search
from core.clustering.method import Fit, Plan
from core.clustering.pairs import bridged
from core.clustering.repeats import for_each_k, labels_of, part_of
from core.clustering.spectral import SpectralOptions
from core.clustering.verdict.by_links import judge_by_links
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report

_FEWEST_VECTORS = 9  # so that a k gets the same answer alone as in the usual range
_QUICK_TOLERANCE = 0.03


def plan(book: Gradebook, prepared: Prepared, options: SpectralOptions) -> Plan:
    chooser = partial(suggested, merit=lambda solution: solution.facts["eigengap"] or 0)
    judge = partial(judge_by_links, students=prepared.rows)
    return Plan(bridged(prepared.matrix), sweep, _quick, judge, chooser, compact=False)


def _quick(matrix: Floats, ks: Sequence[int], options: SpectralOptions) -> Labels:
    graph = neighbour_graph(matrix, options.neighbours)
    vectors = spectrum(graph, ks[-1], _QUICK_TOLERANCE).vectors
    return np.array(
        [embedded_clusters(graph, vectors[:, :k], options, search.quick)[graph.nodes] for k in ks]
    )


def sweep(matrix: Floats, ks: Sequence[int], options: SpectralOptions, report: Report) -> list[Fit]:
    """The `embedding` has a row a student, and two columns."""
    graph = neighbour_graph(matrix, options.neighbours, part_of(report, 0, 7, 10))
    found = spectrum(graph, max(ks[-1] + 1, _FEWEST_VECTORS), report=part_of(report, 7, 2, 10))
    gaps = eigengaps(graph, found.values).tolist()
    shared = {"eigenvalues": found.values, "embedding": picture(graph, found.vectors)[graph.nodes]}

    def fit(k: int) -> Fit:
        labels = embedded_clusters(graph, found.vectors[:, :k], options, labels_of(search.sweep))
        facts = {
            "eigenvalue": float(found.values[k - 1]),
            "eigengap": gaps[k - 2] if 1 < k < len(gaps) + 2 else None,
        }
        return replace(as_fit(graph, labels, k, **facts), shared=shared)

    return for_each_k(fit, ks, matrix, part_of(report, 9, 1, 10))
