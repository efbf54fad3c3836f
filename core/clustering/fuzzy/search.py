"""The best fuzzy partition for each k, made sharper where it would say nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.distortion import scored
from core.clustering.fuzzy import FuzzyOptions
from core.clustering.fuzzy.iteration import settle
from core.clustering.method import Fit, Plan
from core.clustering.points import Points
from core.clustering.restarts import Restarts
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread, stop_flag

# In typical deviations of an item.
_ROUGH, _FINE, _SAME_CENTRE = 3e-3, 2e-5, 0.15
_CLASS = 1_000  # students; with more, each step is dearer and the tolerance grows
_SHARPER = (1.5, 1.25, 1.125, 1.0625, 1.03125)

Run = tuple[float, Floats32, Floats32]


def plan(book: Gradebook, prepared: Prepared, options: FuzzyOptions) -> Plan:
    return Plan(prepared.matrix, sweep)


def sweep(matrix: Floats, ks: Sequence[int], options: FuzzyOptions, report: Report) -> list[Fit]:
    """Labels are each student's largest membership."""
    restarts = Restarts(matrix, max(ks), options.restarts, options.seed)
    unit = float(np.sqrt(np.nanmean(matrix[sample_rows(len(matrix), 500)] ** 2)))
    fine = _FINE * min(max(len(matrix) / _CLASS, 1), 20)
    exponents = [options.exponent, *(m for m in _SHARPER if m < options.exponent and options.sharpen)]

    def fit(k: int) -> Fit:
        for exponent in exponents:

            def run(points: Points, start: Floats32, final: bool, exponent: float = exponent) -> Run:
                # Centres that are about to melt show it early, and then crawl.
                careful = final and (exponent == exponents[-1] or not _melted(start, unit))
                return settle(points, start, exponent, unit * (fine if careful else _ROUGH), stop_flag())

            (objective, centres, shares), excess = restarts.best(k, run)
            if not (melted := _melted(centres, unit)):
                break
        shares = shares[:, : len(matrix)]
        return replace(
            scored(matrix, _labels(shares), k),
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

    fits = spread(fit, ks[::-1], report)[::-1]
    return [replace(fits[0], cautions=_cautions(fits, options.exponent)), *fits[1:]]


def _melted(centres: Floats32, unit: float) -> bool:
    """Whether two centres are as good as one, so that every student belongs to both alike."""
    gaps = np.abs(centres[:, None] - centres).max(axis=2)
    return bool(np.count_nonzero(gaps < _SAME_CENTRE * unit) > len(centres))


def _labels(shares: Floats32) -> Labels:
    """A cluster that is nobody's first choice gets the student who leans to it most."""
    labels: Labels = shares.argmax(axis=0).astype(np.int32)
    for cluster in np.flatnonzero(np.bincount(labels, minlength=len(shares)) == 0):
        can_leave = np.bincount(labels)[labels] > 1
        labels[np.where(can_leave, shares[cluster], -1).argmax()] = cluster
    return labels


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
