"""What one general ability explains: a logistic item response model, and the links that it leaves over."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.implication.rules import discovery_limit
from core.progress import Report

ABILITIES = np.linspace(-4.5, 4.5, 37)
_NORMAL = np.exp(-(ABILITIES**2) / 2) / np.exp(-(ABILITIES**2) / 2).sum()
_DESIGN = np.array([np.ones(len(ABILITIES)), ABILITIES])
_ROUNDS = 50
_SETTLED = 2e-5  # gain in log-likelihood for each student
# Weak priors, which keep a class of 25 from fitting its own noise.
_SLOPE, _SLOPE_WEIGHT, _INTERCEPT_WEIGHT, _NORMAL_STUDENTS = 1.0, 0.5, 0.04, 30
_FEWEST_SHARED = 10
_LEAST_VARIANCE = 0.25
_UNLIKELY = 1e-6
_SHARE_EXPLAINED = 1 / 3


@dataclass(frozen=True, eq=False)
class AbilityModel:
    """`chances` has a row for each of `ABILITIES` and a column an item, and `shares` is how common each is.

    `posterior` has a row for each student who was fitted.
    """

    slopes: Floats
    chances: Floats
    shares: Floats
    posterior: Floats


def fit_ability(successes: Floats, report: Report) -> AbilityModel:
    """Two parameters an item, by EM, from 0, 1 and NaN.

    The spread of ability is estimated too: taken as normal, a skewed or split class would show false links.
    """
    present = successes == successes
    right, seen = np.where(present, successes, 0), None if present.all() else present.astype(np.float64)
    means = (right.sum(axis=0) + 0.5) / (present.sum(axis=0) + 1)
    intercepts, slopes = 1.2 * np.log(means / (1 - means)), np.full(len(means), _SLOPE)
    shares, last = _NORMAL, -np.inf
    for done in range(_ROUNDS):
        logits = intercepts + ABILITIES[:, None] * slopes
        log_wrong = -np.logaddexp(0, logits)
        chances = np.exp(logits + log_wrong)
        logs = right @ logits.T + (log_wrong.sum(axis=1) if seen is None else seen @ log_wrong.T)
        peaks = logs.max(axis=1, keepdims=True)
        posterior = np.exp(np.maximum(logs - peaks, -60)) * shares
        totals = posterior.sum(axis=1, keepdims=True)
        posterior /= totals
        model, likelihood = AbilityModel(slopes, chances, shares, posterior), (np.log(totals) + peaks).mean()
        if abs(likelihood - last) < _SETTLED:
            break
        last, students = likelihood, posterior.sum(axis=0)
        shares = (students + _NORMAL_STUDENTS * _NORMAL) / (len(right) + _NORMAL_STUDENTS)

        tries = students[:, None] if seen is None else posterior.T @ seen
        by_intercept, by_slope = _DESIGN @ (posterior.T @ right - tries * chances)
        by_intercept -= _INTERCEPT_WEIGHT * intercepts
        by_slope -= _SLOPE_WEIGHT * (slopes - slopes.sum() / max(len(slopes), 1))
        weights = tries * chances * (1 - chances)
        first, mixed = weights.sum(axis=0) + _INTERCEPT_WEIGHT, ABILITIES @ weights
        second = ABILITIES**2 @ weights + _SLOPE_WEIGHT
        steps = np.array([second * by_intercept - mixed * by_slope, first * by_slope - mixed * by_intercept])
        steps /= first * second - mixed**2
        steps /= np.maximum(np.abs(steps).max(axis=0), 1)
        intercepts, slopes = intercepts + steps[0], slopes + steps[1]
        report(done / _ROUNDS)
    return model


def links_beyond(
    successes: Floats, model: AbilityModel, attributes: Mapping[str, Ints], report: Report
) -> tuple[Floats, Mask, Ints]:
    """Each pair's z-score, whether it stands among so many, and which attribute accounts for it, or -1."""
    present = successes == successes
    expected = (model.posterior @ model.chances) * present
    residuals = np.where(present, successes, 0) - expected
    products, variances = _posterior_sums(present, model, report)
    covariances = residuals.T @ residuals + products - expected.T @ expected
    weights = present.astype(np.float32)
    testable = (weights.T @ weights >= _FEWEST_SHARED) & ~np.eye(len(products), dtype=np.bool_)
    deviations = np.sqrt(np.where(testable, np.maximum(variances, _LEAST_VARIANCE), np.nan))
    excess = covariances / deviations
    excess = (excess + excess.T) / 2

    scores = excess[np.triu(testable)]
    chances = np.array([math.erfc(score / math.sqrt(2)) / 2 for score in scores.tolist()])
    least = scores[chances <= discovery_limit(chances)].min(initial=np.inf)
    linked = excess >= least

    explained_by, left = np.full(excess.shape, -1), np.minimum(least, (1 - _SHARE_EXPLAINED) * excess)
    for number, codes in enumerate(attributes.values() if linked.any() else ()):
        within = excess - _between_groups(residuals, weights, codes) / deviations
        better = linked & (within < left)
        explained_by[better], left[better] = number, within[better]
    return excess, linked, explained_by


def _posterior_sums(present: Mask, model: AbilityModel, report: Report) -> tuple[Floats, Floats]:
    """Over the students with both items, the expected products of their chances and of their variances."""
    complete, size = present.all(axis=1), present.shape[1]
    chances, spreads = model.chances, model.chances * (1 - model.chances)
    students = model.posterior[complete].sum(axis=0)
    products, variances = (chances.T * students) @ chances, (spreads.T * students) @ spreads
    seen, posterior = present[~complete], model.posterior[~complete]
    for at in range(len(ABILITIES) if len(seen) else 0):
        likely = posterior[:, at] > _UNLIKELY
        weighted = seen[likely].reshape(-1, size) * np.sqrt(posterior[likely, at, None])
        shared = weighted.T @ weighted
        products += shared * np.outer(chances[at], chances[at])
        variances += shared * np.outer(spreads[at], spreads[at])
        report(at / len(ABILITIES))
    return products, variances


def _between_groups(residuals: Floats, weights: np.ndarray, codes: Ints) -> Floats:
    """The part of each pair's covariance that comes from groups finding both items easier or harder."""
    between = np.zeros((residuals.shape[1],) * 2)
    for group in np.unique(codes):
        seen = weights[codes == group]
        means = residuals[codes == group].sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
        between += (seen.T @ seen) * np.outer(means, means)
    return between
