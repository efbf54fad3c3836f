"""A tested model's numbers, for the page, the terminal and files alike."""

from collections.abc import Sequence

import numpy as np

from components.tables import Column, fixed
from core.factors.confirmatory.result import Change, Confirmation, Parameter


def p_text(value: float | None) -> str:
    """`p = 0.042`, or `p < 0.001`."""
    return "" if value is None else "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def fit_rows(result: Confirmation) -> list[list[str]]:
    """Each measure, its value, and how to read it."""
    fit, rival = result.fit, result.one_factor

    def test(chi_square: float | None, df: int, p_value: float | None) -> str:
        return (
            "–"
            if chi_square is None
            else f"{fixed(chi_square, 3)} on {df:,} df, {p_text(p_value)}".rstrip(", ")
        )

    interval = "" if fit.rmsea is None else f" ({fixed(fit.rmsea_low, 3)} to {fixed(fit.rmsea_high, 3)})"
    rows = [
        [
            "Chi-square",
            test(fit.chi_square, fit.df, fit.p_value),
            "A small p means that the model misses something",
        ],
        [
            "Allowing for class size",
            test(fit.corrected_chi_square, fit.df, fit.corrected_p_value),
            "The answer rests on this",
        ],
        ["CFI", fixed(fit.cfi, 3), "Good from 0.95"],
        ["TLI", fixed(fit.tli, 3), "Good from 0.95"],
        ["RMSEA (90% interval)", fixed(fit.rmsea, 3) + interval, "Good up to 0.06"],
        ["SRMR", fixed(fit.srmr, 3), "Good up to 0.08"],
        ["AIC", fixed(fit.aic, 1), "Lower is better, on the same items"],
        ["BIC", fixed(fit.bic, 1), "Lower is better, on the same items"],
        [
            "Log-likelihood",
            fixed(fit.log_likelihood),
            f"{fit.parameters:,} parameters, {result.students:,} students",
        ],
    ]
    if rival:
        gain = test(rival.chi_square, rival.df, rival.p_value)
        rows.append(["Gain over one factor", gain, "A small p means that the factors differ"])
    return rows


def described(result: Confirmation, entry: Parameter | Change) -> str:
    """What a parameter is, in words."""
    left, right = result.names(entry)
    if entry.kind == "loading":
        return f"Loading of {right} on {left}"
    if entry.kind == "mean":
        return f"Mean of {left}"
    if entry.left != entry.right:
        return f"{'Covariance of' if entry.kind == 'factors' else 'Link between'} {left} and {right}"
    return f"{'Variance' if entry.kind == 'factors' else 'Unique variance'} of {left}"


def parameter_columns(result: Confirmation) -> list[Column]:
    """Every estimate. A standard error of 0 marks one that is fixed."""
    entries = result.parameters
    estimates, errors = _numbers(entries, "estimate"), _numbers(entries, "se")
    return [
        Column("Parameter", [described(result, entry) for entry in entries]),
        Column("Estimate", estimates),
        Column("Standard error", errors),
        Column("z", estimates / np.where(errors > 0, errors, np.nan)),
        Column("Standardised", _numbers(entries, "standardised")),
        Column("Its standard error", _numbers(entries, "standardised_se")),
    ]


def change_columns(result: Confirmation, most: int | None = None) -> list[Column]:
    """The modification indices, largest first."""
    entries = result.changes[:most]
    return [
        Column("Change", [described(result, entry) for entry in entries]),
        Column("Modification index", _numbers(entries, "index")),
        Column("Expected value", _numbers(entries, "expected")),
        Column("Standardised", _numbers(entries, "standardised")),
    ]


def _numbers(entries: Sequence[Parameter | Change], name: str) -> np.ndarray:
    return np.array([getattr(entry, name) for entry in entries], dtype=float)
