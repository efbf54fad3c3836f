"""Alternating Newton steps, for several fits of one class at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.factors.epca.families import Cells
from core.progress import Report

_MOST_ROUNDS = 500
_MOST_HALVINGS = 12
_STEADYING = 1e-8  # lets a student or an item with nothing to go on stay where it is

Assessment = tuple[Floats, Floats, Floats]


class Factorisation(NamedTuple):
    """For each fit, `items` has a row an item with its intercept first, and `scores` a row a student."""

    items: Floats
    scores: Floats

    def natural(self) -> Floats:
        """The natural parameter of every cell."""
        return np.asarray(self.items @ _with_ones(self.scores).mT)


class Starts:
    """The leading directions of the standardised residuals from the items' means."""

    def __init__(self, cells: Cells, most: int) -> None:
        self.intercepts = cells.intercepts()
        self.losses, slopes, bends = cells.assess(
            np.broadcast_to(self.intercepts[..., None], cells.weights.shape)
        )
        self.deviations = np.sqrt(np.maximum(bends.max(axis=2, keepdims=True), 1e-9))
        residuals = -slopes / self.deviations
        wide = residuals.shape[1] <= residuals.shape[2]
        table = residuals if wide else residuals.mT
        roots, vectors = np.linalg.eigh(table @ table.mT)
        self.sizes = np.sqrt(np.maximum(roots[:, None, ::-1][..., :most], 1e-9))
        near = vectors[..., ::-1][..., :most]
        far = table.mT @ near / self.sizes
        self.left: Floats = near if wide else far
        self.right: Floats = far if wide else near

    def first(self, k: int) -> Factorisation:
        """Short of where a linear fit would go, since rare answers make that overshoot."""
        roots = np.sqrt(self.sizes[..., :k])
        slopes = self.left[..., :k] * roots / np.maximum(self.deviations, 0.5)
        return Factorisation(np.dstack([self.intercepts, slopes]), 0.7 * self.right[..., :k] * roots)


def descend(
    cells: Cells, fit: Factorisation, penalty: float, tolerance: float, report: Report
) -> tuple[Factorisation, Floats, float]:
    """Until the objective falls by less than a share `tolerance`. Also gives the losses and objective."""
    k = fit.scores.shape[2]
    ridge, last = np.append(0, np.full(k, penalty)), np.inf
    state = cells.assess(fit.natural())
    for done in range(_MOST_ROUNDS):
        items, scores = fit

        def with_scores(trial: Floats, items: Floats = items) -> Assessment:
            return _turned(cells.assess(Factorisation(items, trial).natural()))

        scores, state = _improve(scores, items[..., 1:], _turned(state), ridge[1:], with_scores)
        report(done / (done + 5))

        def with_items(trial: Floats, scores: Floats = scores) -> Assessment:
            return cells.assess(Factorisation(trial, scores).natural())

        items, state = _improve(items, _with_ones(scores), _turned(state), ridge, with_items)
        fit = _balanced(items, scores)
        objective = float(state[0].sum() + penalty * (fit.scores**2).sum())
        if last - objective <= tolerance * objective + 1e-12:
            break
        last = objective
        report(done / (done + 5))
    return fit, state[0], objective


def _improve(
    rows: Floats, design: Floats, state: Assessment, ridge: Floats, assess: Callable[[Floats], Assessment]
) -> tuple[Floats, Assessment]:
    """One Newton step of each row's own regression on `design`, halved until that row is no worse."""
    losses, slopes, bends = state
    size = len(ridge)
    products = (design[..., None] * design[..., None, :]).reshape(*design.shape[:2], -1)
    curvature = (bends @ products).reshape(*rows.shape, size) + np.diag(ridge + _STEADYING)
    steps = np.linalg.solve(curvature, (slopes @ design + rows * ridge)[..., None])[..., 0]
    ceiling = (losses.sum(axis=2) + rows**2 @ ridge / 2) * (1 + 1e-10) + 1e-10
    for halving in range(_MOST_HALVINGS + 1):
        trial = rows - steps
        state = assess(trial)
        worse = ~(state[0].sum(axis=2) + trial**2 @ ridge / 2 <= ceiling)
        if not worse.any():
            break
        steps[worse] *= 0.4 if halving < _MOST_HALVINGS - 1 else 0
    return trial, state


def _balanced(items: Floats, scores: Floats) -> Factorisation:
    """The same fit at the least penalty: centred, and split evenly along its singular vectors, in order.

    Alternating steps alone would take many rounds to get there.
    """
    centre, slopes = scores.mean(axis=1, keepdims=True), items[..., 1:]
    (left, left_rest), (right, right_rest) = np.linalg.qr(slopes), np.linalg.qr(scores - centre)
    left_turn, sizes, right_turn = np.linalg.svd(left_rest @ right_rest.mT)
    roots = np.sqrt(sizes)[:, None]
    intercepts = items[..., :1] + slopes @ centre.mT
    return Factorisation(np.dstack([intercepts, left @ left_turn * roots]), right @ right_turn.mT * roots)


def _with_ones(scores: Floats) -> Floats:
    return np.concatenate([np.ones((*scores.shape[:2], 1)), scores], axis=2)


def _turned(state: Assessment) -> Assessment:
    return state[0].mT, state[1].mT, state[2].mT
