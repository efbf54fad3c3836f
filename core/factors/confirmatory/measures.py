"""How well a model fits, by lavaan's conventions."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, chndtr, chndtrinc

from core.arrays import Floats, Mask
from core.factors.confirmatory.result import Fit, Rival, finite
from core.factors.confirmatory.sample import Saturated
from core.factors.confirmatory.structure import Point


def residual_correlations(point: Point, saturated: Saturated, seen: Mask) -> Floats:
    """Observed less implied covariances, in observed standard deviations. NaN for a pair never `seen`."""
    deviations = np.sqrt(saturated.covariance.diagonal())
    gaps = (saturated.covariance - point.covariance) / np.outer(deviations, deviations)
    return np.where(seen & (saturated.log_likelihood is not None), gaps, np.nan)


def measure(point: Point, saturated: Saturated, spread: Floats, seen: Mask) -> Fit:
    """`seen` marks the pairs of items that some student has both of. Only those give a degree of freedom."""
    students, marks, items, count = point.sample.students, point.sample.marks, len(spread), len(point.values)
    units = float(marks @ np.log(spread))
    log_likelihood = point.log_likelihood - units
    baseline_df = (int(seen.sum()) - items) // 2
    df = baseline_df + items - point.structure.size
    aic, bic = (float(cost * count - 2 * log_likelihood) for cost in (2, np.log(students)))
    fit = Fit(df=df, parameters=count, log_likelihood=log_likelihood, aic=aic, bic=bic)
    if saturated.log_likelihood is None:
        return fit

    chi_square = max(2 * (saturated.log_likelihood - point.log_likelihood), 0)
    baseline = max(2 * (saturated.log_likelihood - point.sample.unrelated()), 0)
    gaps = residual_correlations(point, saturated, seen)[np.triu(seen)]
    if point.sample.blanks:
        shifts = saturated.means - point.values[point.structure.size :]
        gaps = np.append(gaps, shifts / np.sqrt(saturated.covariance.diagonal()))
    # Blanks make a class behave like a smaller one.
    effective = students * float(marks.mean() / students) ** 3
    fair_baseline = baseline * _swain(items, baseline_df, effective) * (effective - 1) / effective
    fit = replace(
        fit,
        chi_square=chi_square,
        cfi=_cfi(chi_square - df, baseline - baseline_df),
        srmr=float(np.sqrt(np.mean(gaps**2))),
        baseline_chi_square=baseline,
        baseline_df=baseline_df,
        baseline_p_value=finite(chdtrc(baseline_df, fair_baseline)),
        saturated_log_likelihood=saturated.log_likelihood - units,
    )
    if not df:
        return replace(fit, tli=1.0, rmsea=0.0, rmsea_low=0.0, rmsea_high=0.0)

    def rmsea(excess: float) -> float:
        return float(np.sqrt(max(excess, 0) / (df * students)))

    low, high = (
        rmsea(chndtrinc(chi_square, df, level)) if chndtr(chi_square, df, 0) > level else 0.0
        for level in (0.95, 0.05)
    )
    fair = chi_square * _swain(items, df, effective) * (effective - 1) / effective
    ratio = baseline / baseline_df
    return replace(
        fit,
        p_value=float(chdtrc(df, chi_square)),
        tli=(ratio - chi_square / df) / (ratio - 1) if ratio != 1 else None,
        rmsea=rmsea(chi_square - df),
        rmsea_low=finite(low),
        rmsea_high=finite(high),
        close_fit_p_value=finite(1 - chndtr(chi_square, df, 0.05**2 * df * students)),
        corrected_chi_square=fair,
        corrected_p_value=float(chdtrc(df, fair)),
        corrected_cfi=_cfi(fair - df, fair_baseline - baseline_df),
        corrected_rmsea=rmsea(fair - df),
    )


def against_one_factor(point: Point, single: Point) -> Rival:
    """The likelihood-ratio test, with Bartlett's allowance for a small class."""
    gain = max(2 * (point.log_likelihood - single.log_likelihood), 0)
    df, students = point.structure.size - single.structure.size, point.sample.students
    allowance = max(1 - (2 * point.structure.items + 11) / (6 * students), 0)
    return Rival(gain, df, float(chdtrc(df, gain * allowance)))


def _cfi(excess: float, baseline_excess: float) -> float:
    return 1 - excess / max(excess, baseline_excess) if excess > 0 else 1.0


def _swain(items: int, df: int, students: float) -> float:
    """Swain's multiplier, without which a small class rejects true models."""
    root = (np.sqrt(1 + 4 * items * (items + 1) - 8 * df) - 1) / 2
    excess = items * (2 * items**2 + 3 * items - 1) - root * (2 * root**2 + 3 * root - 1)
    return float(max(1 - excess / (12 * max(df, 1) * max(students - 1, 1)), 0.1))
