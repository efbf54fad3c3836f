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
_MANY_PATTERNS = 50  # from here on, the exact curvature costs more than the steps that it saves
_MOST_GUESSES = 25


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
    complete = Sample.of_covariance(covariance, sample.students) if sample.blanks else sample
    for limited in (False, True):
        best = _climb(Point(structure, complete, start), limited, report)
        if complete is not sample and (best.converged or limited):
            values = np.append(best.point.values, saturated.means)
            many = len(sample.patterns.counts) >= _MANY_PATTERNS and not limited
            guess = _guess(best.point, sample, report) if many else None
            best = _climb(Point(structure, sample, values), limited, report, guess)
        if best.converged:
            break
    return _oriented(best)


def _start(structure: Structure, covariance: Floats) -> Floats:
    """Each factor begins as the first principal component of its own items."""
    weights, values = np.zeros((structure.items, structure.k)), np.zeros(structure.size)
    loadings = []
    for factor, members in enumerate(structure.factors):
        own = np.array(members)
        roots, vectors = np.linalg.eigh(covariance[own[:, None], own])
        *others, top = roots.tolist()
        leading = vectors[:, -1] if vectors[0, -1] >= 0 else -vectors[:, -1]
        weights[own, factor] = leading / top**0.5
        loadings.append(leading * (max(top - sum(others) / len(others), 0.2) if others else top) ** 0.5)
    memberships = np.bincount(structure.item_of)[structure.item_of]
    values[structure.loadings] = np.concatenate(loadings) / memberships
    values[structure.correlations] = 0.9 * (weights.T @ covariance @ weights)[tuple(structure.between)]
    left = np.maximum((covariance - structure.implied(values)[0]).diagonal(), 0.1)
    values[structure.variances] = left[structure.pairs[0, structure.variances]]
    return values


def _guess(complete: Point, sample: Sample, report: Report) -> Floats:
    """The information with blanks, from that of the fit without them."""
    size, present = len(complete.values), sample.marks.mean() / sample.students
    guess = np.zeros((size + len(sample.marks),) * 2)
    guess[:size, :size] = _curved(complete, None, report) * present
    guess[size:, size:] = complete.about_means()
    return np.asarray(guess * present**0.5)


def _climb(point: Point, limited: bool, report: Report, guess: Floats | None = None) -> Optimum:
    """A `guess` at the information stands in for it at first, and learns from each step by BFGS."""
    structure, students, size = point.structure, point.sample.students, len(point.values)
    low, high, held = np.full(size, -np.inf), np.full(size, np.inf), np.zeros(size, np.bool_)
    if limited:
        low[structure.variances] = _LEAST_VARIANCE
        low[structure.correlations], high[structure.correlations] = -1, 1
    gradient, ridge = point.gradient(), 1e-9 * students * np.eye(size)
    for done in range(_MOST_STEPS):

        def tick(_: float, share: float = done / (done + 5)) -> None:
            report(share)

        tick(0)
        if limited:
            held = ((point.values <= low) & (gradient < 0)) | ((point.values >= high) & (gradient > 0))
        information = _curved(point, held if limited else None, tick) if guess is None else guess
        step = np.linalg.solve(information + ridge, gradient * ~held)
        promise = float(step @ gradient)
        if promise < 1e-12 * students:
            return Optimum(point, True, held)
        step /= max(np.abs(step).max(), 1)
        for halvings in range(30):
            values = point.values + step / 2**halvings
            trial = Point(structure, point.sample, values.clip(low, high) if limited else values)
            if trial.log_likelihood > point.log_likelihood:
                break
        else:
            return Optimum(point, promise < 1e-4, held)
        ahead = trial.gradient()
        if guess is not None:
            move = trial.values - point.values
            guess = _learn(guess, move, gradient - ahead) if done < _MOST_GUESSES else None
        point, gradient = trial, ahead
        if np.abs(point.values).max() > _RUNAWAY:
            break
    return Optimum(point, False, held)


def _curved(point: Point, held: Mask | None, report: Report) -> Floats:
    """Newton's matrix where the likelihood curves downwards in every free direction, or else Fisher's."""

    def information(observed: bool) -> Floats:
        found = point.information(observed, report)
        return found if held is None else np.where(held | held[:, None], np.eye(len(held)), found)

    try:
        np.linalg.cholesky(observed := information(True))
    except np.linalg.LinAlgError:
        return information(False)
    return observed


def _learn(guess: Floats, move: Floats, turn: Floats) -> Floats | None:
    """None where the likelihood did not curve downwards."""
    foreseen, bend = guess @ move, move @ turn
    if bend <= 0:
        return None
    forgotten = np.outer(foreseen, foreseen / (move @ foreseen))
    return np.asarray(guess + np.outer(turn, turn / bend) - forgotten)


def _oriented(best: Optimum) -> Optimum:
    """Each factor runs the way of its first item."""
    structure, values = best.point.structure, best.point.values.copy()
    signs = np.where(values[structure.factor_of.searchsorted(range(structure.k))] < 0, -1, 1)
    if signs.min() > 0:
        return best
    values[structure.loadings] *= signs[structure.factor_of]
    values[structure.correlations] *= signs[structure.between].prod(axis=0)
    return Optimum(Point(structure, best.point.sample, values), best.converged, best.held)
