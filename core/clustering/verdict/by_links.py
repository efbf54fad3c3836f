"""The criterion for clusters of any shape: how easily the neighbour graph is cut into k, and not into more.

The k-th eigenvalue of its Laplacian stands for the cost of the k-th cluster. docs/trees-and-graphs.md gives
the measured error rates.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from core.arrays import Floats, Ints, Labels, Mask
from core.clustering.graph.embedding import embedded_clusters
from core.clustering.graph.neighbours import neighbour_graph
from core.clustering.graph.spectrum import floored, spectrum
from core.clustering.kmeans import KMeansOptions, search
from core.clustering.method import ClusteringOptions
from core.clustering.repeats import distinct_rows, part_of
from core.clustering.result import Comparison, Criterion, Solution, Verdict
from core.clustering.verdict.by_spread import kmeans_tester
from core.clustering.verdict.decision import judge_with, second_opinion
from core.clustering.verdict.trial import count_groups, score_error, usual_range
from core.progress import Report

_LOG_COST, _LOG_GAP = range(2)
_TOLERANCE = 0.05  # enough for eigenvalues, though not for their vectors
_HIGHEST_EIGENVALUE = 2.0
_ENOUGH_PATTERNS = 40  # of marks, or half as many as students
# The widest eigengaps of a continuum: 4 on a line at k = 2 and on a ring at k = 3, and later 9/4.
_EARLY_GAP, _LATE_GAP = 4.0, 2.25
_FURTHER_GAP = 3.5  # for groups within groups
_STANDING_OUT = 2.5  # standard deviations of the look-alikes


def judge_by_links(
    matrix: Floats, solutions: Sequence[Solution], options: ClusteringOptions, report: Report, students: Ints
) -> tuple[Verdict, int]:
    """The verdict by the graph. `students` is as for `judge_with`.

    The graph misses groups that touch, and some in a small class, so where it shows none, k-means looks too.
    A class whose marks fall into a few patterns has no graph to speak of, and k-means looks alone.
    """
    by_kmeans, enough = kmeans_tester(matrix, options.seed), min(_ENOUGH_PATTERNS, len(matrix) // 2)
    if distinct_rows(matrix, enough) < enough:
        return judge_with(by_kmeans, matrix, solutions, options, report, students)
    by_links = partial(LinksTrial, seed=options.seed)
    first = judge_with(by_links, matrix, solutions, options, part_of(report, 0, 1, 2), students)
    if first[0].groups:
        return first
    return second_opinion(by_kmeans, matrix, solutions, options, part_of(report, 1, 1, 2), students) or first


class LinksTrial:
    """Measures the eigenvalues of a class's graph."""

    criterion: Criterion = "links"

    def __init__(self, sample: Floats, seed: int) -> None:
        self.sample, self.seed = sample, seed

    def real(self, largest_k: int, report: Report) -> Floats:
        return _costs_and_gaps(self.sample, largest_k)

    def measures(self, table: Floats, generator: np.random.Generator, wanted: Mask) -> Floats:
        return _costs_and_gaps(table, len(wanted) + 1)

    def weigh(self, real: Floats, alike: Sequence[Floats]) -> LinkEvidence:
        return LinkEvidence(self, real, alike)

    def groups(self, k: int) -> Labels:
        graph = neighbour_graph(self.sample)
        vectors = spectrum(graph, k).vectors
        return embedded_clusters(graph, vectors, KMeansOptions(seed=self.seed), search.quick)[graph.nodes]


def _costs_and_gaps(table: Floats, largest_k: int) -> Floats:
    graph, values = neighbour_graph(table), np.full(largest_k + 1, _HIGHEST_EIGENVALUE)
    found = spectrum(graph, largest_k + 1, _TOLERANCE).values
    values[: len(found)] = found
    costs = np.log(floored(graph, values[1:]))
    return np.column_stack([costs[:-1], np.diff(costs)])


class LinkEvidence:
    """Groups make a cut that is cheaper than the look-alikes', and a gap that no continuum has."""

    def __init__(self, trial: LinksTrial, real: Floats, alike: Sequence[Floats]) -> None:
        self._trial, self._gaps, self._alike = trial, real[:, _LOG_GAP], alike
        excess = np.array([real - kind.mean(axis=0) for kind in alike])
        scores = excess / np.array([kind.std(axis=0, ddof=1) + 0.02 for kind in alike])
        # By kind and k.
        self._leads = excess[..., _LOG_GAP]
        self._margins = (scores[..., _LOG_GAP] - scores[..., _LOG_COST]) / 2 - _STANDING_OUT
        self._beyond = self._gaps - np.log(np.where(np.arange(len(real)) < 2, _EARLY_GAP, _LATE_GAP))
        self._passing = (self._beyond > 0) & ((self._margins > 0) & (excess[..., _LOG_COST] < 0)).all(axis=0)
        self.look_alikes = sum(map(len, alike))

    def has_groups(self) -> bool:
        return bool(self._passing.any())

    def best(self) -> tuple[int, int]:
        widest = int(np.where(self._passing, self._beyond, -np.inf).argmax())
        k = 2 + max([widest, *np.flatnonzero(self._passing & (self._gaps > np.log(_FURTHER_GAP))).tolist()])
        return k, count_groups(np.bincount(self._trial.groups(k)).tolist())

    def bands(self) -> int:
        return 2

    def in_doubt(self) -> Mask:
        errors = score_error(np.array([[len(kind)] for kind in self._alike]))
        possible = (self._beyond > 0) & (self._margins > -errors).all(axis=0)
        return np.asarray(possible & (self._margins <= errors))

    def comparison(self) -> list[Comparison]:
        entries = [Comparison(1, 0.0, 0.0, 0.0, 0.0)]
        for place, harder in enumerate(self._leads.argmin(axis=0).tolist()):
            gaps = [self._gaps[place], *usual_range(self._alike[harder][:, place, _LOG_GAP])]
            entries.append(Comparison(place + 2, *(max(1 - math.exp(-gap), 0.0) for gap in gaps)))
        return entries
