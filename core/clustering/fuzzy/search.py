"""The best fuzzy partition for each k, made sharper where it would say nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.distortion import scored
from core.clustering.fuzzy import FuzzyOptions
from core.clustering.fuzzy.iteration import settle
from core.clustering.kmeans import KMeansOptions, search
from core.clustering.memberships import likeliest
from core.clustering.method import Fit, Plan
from core.clustering.plane import centres_of
from core.clustering.points import Points
from core.clustering.repeats import for_each_k
from core.clustering.restarts import Restarts, from_kmeans
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report, ignore
from core.sampling import sample_rows
from core.threads import stop_flag

# In typical deviations of an item.
_QUICK, _ROUGH, _FINE, _SAME_CENTRE = 1e-2, 3e-3, 2e-5, 0.15
_CLASS = 1_000  # students; with more, each step is dearer and the tolerance grows
_LOOSER = 1.05  # times the distortion of k-means
_SHARPER = (1.5, 1.25, 1.125, 1.0625, 1.03125)

type Run = tuple[float, Floats32, Floats32]


def plan(book: Gradebook, prepared: Prepared, options: FuzzyOptions) -> Plan:
    exponents, tolerance = dict[int, float](), _QUICK * _typical_deviation(prepared.matrix)

    def noting(matrix: Floats, ks: Sequence[int], options: FuzzyOptions, report: Report) -> list[Fit]:
        fits = sweep(matrix, ks, options, report)
        exponents.update({fit.k: fit.facts["exponent"] for fit in fits})
        return fits

    def resampled(points: Points, start: Floats32) -> Labels:
        """With the exponent that the class was given at this k."""
        shares = settle(points, start, exponents.get(len(start), options.exponent), tolerance, stop_flag())[2]
        return likeliest(shares[:, : len(points.rows)].T, len(start))

    return Plan(prepared.matrix, noting, partial(from_kmeans, resampled))


def _typical_deviation(matrix: Floats) -> float:
    sample = matrix[sample_rows(len(matrix), 500)].ravel()
    sample = sample[sample == sample]
    return math.sqrt(sample @ sample / len(sample))


def sweep(matrix: Floats, ks: Sequence[int], options: FuzzyOptions, report: Report) -> list[Fit]:
    """Labels are each student's largest membership."""
    restarts = Restarts(matrix, max(ks), options.restarts, options.seed)
    unit = _typical_deviation(matrix)
    fine = _FINE * min(max(len(matrix) / _CLASS, 1), 20)
    exponents = [options.exponent, *(m for m in _SHARPER if m < options.exponent and options.sharpen)]
    # Soft clusters tend to one size, by halving a large group and joining small ones. The default must not.
    usual, crisp = FuzzyOptions().exponent, dict[int, float]()
    if options.sharpen and options.exponent == usual:
        kmeans = KMeansOptions(seed=options.seed, restarts=options.restarts)
        for found in search.sweep(matrix, ks, kmeans, ignore):
            crisp[found.k] = _LOOSER * (found.distortion or 0)
            restarts.lead_with(centres_of(matrix, found.labels, found.k))

    def fit(k: int) -> Fit:
        for exponent in exponents:

            def run(points: Points, start: Floats32, final: bool, exponent: float = exponent) -> Run:
                # Centres that are about to melt show it early, and then crawl.
                careful = final and (exponent == exponents[-1] or not _melted(start, unit))
                return settle(points, start, exponent, unit * (fine if careful else _ROUGH), stop_flag())

            (objective, centres, shares), excess = restarts.best(k, run)
            shares = shares[:, : len(matrix)]
            if (melted := _melted(centres, unit)) and exponent != exponents[-1]:
                continue
            hard = scored(matrix, likeliest(shares.T, k), k)
            if exponent != usual or not 0 < crisp.get(k, 0) < (hard.distortion or 0):
                break
        return replace(
            hard,
            restarts=excess,
            memberships=shares.T,
            by_cluster={"centres": centres[:, : matrix.shape[1]]},
            facts={
                "exponent": exponent,
                "objective": objective,
                "partition_coefficient": float(np.square(shares).sum(dtype=np.float64)) / len(matrix),
                "collapsed": melted,
            },
        )

    fits = for_each_k(fit, ks, matrix, report)
    return [replace(fits[0], cautions=_cautions(fits, options.exponent)), *fits[1:]]


def _melted(centres: Floats32, unit: float) -> bool:
    """Whether two centres are as good as one, so that every student belongs to both alike."""
    gaps = np.abs(centres[:, None] - centres).max(axis=2)
    return bool(np.count_nonzero(gaps < _SAME_CENTRE * unit) > len(centres))


def _cautions(fits: Sequence[Fit], asked: float) -> tuple[str, ...]:
    chosen = asked != FuzzyOptions().exponent  # the default promises no more than useful memberships
    lowered = ", ".join(str(fit.k) for fit in fits if chosen and fit.facts["exponent"] < asked)
    melted = ", ".join(str(fit.k) for fit in fits if fit.facts["collapsed"])
    return (
        *[f"A fuzziness of {asked:g} melts clusters together at k = {lowered}, so it was lowered there."]
        * bool(lowered),
        *[f"At k = {melted}, clusters melt together and their memberships say nothing. Lower the fuzziness."]
        * bool(melted),
    )
