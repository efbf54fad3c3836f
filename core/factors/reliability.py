"""How consistently a set of items measures one thing."""

from functools import partial

import numpy as np
from scipy.special import fdtri

from core.arrays import Floats
from core.factors.consistency import Consistency
from core.factors.extraction import extract

_MOST_FOR_OMEGA = 300  # items


def consistency(covariances: Floats, students: int) -> Consistency:
    """Of the sum of these items, with any reversing already done."""
    items, own = len(covariances), covariances.diagonal()
    correlations = covariances / np.sqrt(np.outer(own, own))
    with_total, total = covariances.sum(axis=0), covariances.sum()
    rests = total - 2 * with_total + own
    rests = np.where(rests > 1e-12 * own.sum(), rests, np.nan)
    alpha = _alpha(items, own.sum(), total)
    standardised, interval = _alpha(items, items, correlations.sum()), None
    if alpha is not None and students > 1:
        low, high = 1 - (1 - alpha) * fdtri(students - 1, (students - 1) * (items - 1), [0.975, 0.025])
        interval = float(low), float(high)
    return Consistency(
        alpha=alpha,
        interval=interval,
        standardised_alpha=standardised,
        uneven=bool(
            own.max() > 4 * own.min() and alpha is not None and (standardised or -np.inf) > alpha + 0.05
        ),
        omega=_omega(correlations, np.sqrt(own)) if 3 <= items <= _MOST_FOR_OMEGA and students > 3 else None,
        alpha_if_dropped=tuple(
            map(partial(_alpha, items - 1), (own.sum() - own).tolist(), rests.tolist(), strict=True)
        ),
        item_rest=tuple(
            None if r != r else r for r in np.clip((with_total - own) / np.sqrt(own * rests), -1, 1).tolist()
        ),
    )


def _alpha(items: int, own: float, total: float) -> float | None:
    # Covariances from different students can claim more than any one class could show.
    return (
        min(float(items / (items - 1) * (1 - own / total)), 1.0)
        if items > 1 and total > 1e-12 * own
        else None
    )


def _omega(correlations: Floats, deviations: Floats) -> float:
    """McDonald's omega total, from one maximum likelihood factor, in the items' own units."""
    fit = extract(correlations, 1, "ml", np.full(len(correlations), 0.5), tolerance=1e-5)
    common = (fit.loadings[:, 0] @ deviations) ** 2
    return float(common / (common + fit.uniquenesses @ deviations**2))
