"""Maximum likelihood by Newton's method."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.factors.confirmatory.sample import Sample, Saturated
from core.factors.confirmatory.structure import Point, Structure
from core.progress import Report

_MOST_STEPS = 200
_RUNAWAY = 12.0  # no standardised parameter comes back from here
_LEAST_VARIANCE = 0.005


@dataclass(frozen=True, eq=False)
class Optimum:
    """`held` marks parameters that rest on a limit, which is set only if they would otherwise run away."""

    point: Point
    converged: bool
    held: Mask


def maximise(structure: Structure, sample: Sample, saturated: Saturated, report: Report) -> Optimum:
    """With blanks, a quick fit to the estimated covariances gives the start."""
    covariance = saturated.covariance
    if saturated.log_likelihood is None:
        covariance = 0.9 * covariance + 0.1 * np.eye(len(covariance))
    start = _start(structure, covariance)
    complete = sample if sample.present is None else Sample.of_covariance(covariance, sample.students)
    for limited in (False, True):
        best = _climb(Point(structure, complete, start), limited, report)
        if complete is not sample and (best.converged or limited):
            values = np.append(best.point.values, saturated.means)
            best = _climb(Point(structure, sample, values), limited, report)
        if best.converged:
            break
    return _oriented(best)


def _start(structure: Structure, covariance: Floats) -> Floats:
    """Each factor begins as the first principal component of its own items."""
    weights, values = np.zeros((structure.items, structure.k)), np.zeros(structure.size)
    loadings = []
    for factor, members in enumerate(structure.factors):
        roots, vectors = np.linalg.eigh(covariance[np.ix_(members, members)])
        weights[members, factor] = vectors[:, -1] / np.sqrt(roots[-1])
        shared = max(roots[-1] - roots[:-1].mean(), 0.2) if len(members) > 1 else roots[-1]
        loadings.append(vectors[:, -1] * np.sqrt(shared))
    memberships = np.bincount(structure.item_of)[structure.item_of]
    values[structure.loadings] = np.concatenate(loadings) / memberships
    values[structure.correlations] = 0.9 * (weights.T @ covariance @ weights)[tuple(structure.between)]
    left = np.maximum((covariance - structure.covariance(values)).diagonal(), 0.1)
    values[structure.variances] = left[
        structure.unique[0, : structure.links.start - structure.variances.start]
    ]
    return values


def _climb(point: Point, limited: bool, report: Report) -> Optimum:
    structure = point.structure
    low, high = np.full(len(point.values), -np.inf), np.full(len(point.values), np.inf)
    if limited:
        low[structure.variances] = _LEAST_VARIANCE
        low[structure.correlations], high[structure.correlations] = -1, 1
    for done in range(_MOST_STEPS):

        def tick(_: float, share: float = done / (done + 5)) -> None:
            report(share)

        tick(0)
        gradient = point.gradient()
        held = ((point.values <= low) & (gradient < 0)) | ((point.values >= high) & (gradient > 0))
        step = _step(point, gradient, ~held, tick)
        promise = float(step @ gradient)
        if promise < 1e-12 * point.sample.students:
            return Optimum(point, True, held)
        step /= max(np.abs(step).max(), 1)
        for halvings in range(30):
            trial = Point(structure, point.sample, np.clip(point.values + step / 2**halvings, low, high))
            if trial.log_likelihood > point.log_likelihood:
                break
        else:
            return Optimum(point, promise < 1e-4, held)
        point = trial
        if np.abs(point.values).max() > _RUNAWAY:
            break
    return Optimum(point, False, held)


def _step(point: Point, gradient: Floats, free: Mask, report: Report) -> Floats:
    """Newton's step where the likelihood curves downwards in every direction, and otherwise Fisher's."""
    block = np.ix_(free, free)
    information = point.information(True, report)[block]
    try:
        np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        information = point.information(False, report)[block]
    step = np.zeros(len(gradient))
    ridge = 1e-9 * point.sample.students * np.eye(len(information))
    step[free] = np.linalg.solve(information + ridge, gradient[free])
    return step


def _oriented(best: Optimum) -> Optimum:
    """Each factor runs the way of its first item."""
    structure, values = best.point.structure, best.point.values.copy()
    loadings = structure.factor_matrices(values)[0]
    signs = np.array([-1 if loadings[own[0], at] < 0 else 1 for at, own in enumerate(structure.factors)])
    values[structure.loadings] *= signs[structure.factor_of]
    values[structure.correlations] *= signs[structure.between].prod(axis=0)
    return Optimum(Point(structure, best.point.sample, values), best.converged, best.held)
