"""A tested model."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from core.arrays import Floats
from core.results import Array, Result, SetAside, plain

# What `left` and `right` count: a factor and an item, two items, two factors, or one item twice.
Kind = Literal["loading", "residual", "factors", "mean"]


def finite(value: float) -> float | None:
    """None for what JSON cannot hold."""
    return float(value) if math.isfinite(value) else None


@dataclass(frozen=True)
class Parameter:
    """`estimate` is in the file's units, and a factor has those of its first item."""

    kind: Kind
    left: int
    right: int
    estimate: float | None
    se: float | None
    standardised: float | None
    standardised_se: float | None


@dataclass(frozen=True)
class Change:
    """A parameter that the model lacks: how far chi-square would fall with it, and its expected value."""

    kind: Kind
    left: int
    right: int
    index: float
    expected: float | None
    standardised: float | None


@dataclass(frozen=True, kw_only=True)
class Fit:
    """The `corrected` measures and `baseline_p_value` allow for the size of the class."""

    chi_square: float | None = None
    df: int
    p_value: float | None = None
    cfi: float | None = None
    tli: float | None = None
    rmsea: float | None = None
    rmsea_low: float | None = None
    rmsea_high: float | None = None
    close_fit_p_value: float | None = None
    srmr: float | None = None
    log_likelihood: float
    saturated_log_likelihood: float | None = None
    parameters: int
    aic: float
    bic: float
    baseline_chi_square: float | None = None
    baseline_df: int | None = None
    baseline_p_value: float | None = None
    corrected_chi_square: float | None = None
    corrected_p_value: float | None = None
    corrected_cfi: float | None = None
    corrected_rmsea: float | None = None


@dataclass(frozen=True)
class Rival:
    """How much better the model fits than one general factor."""

    chi_square: float
    df: int
    p_value: float


@dataclass(frozen=True)
class Judgement:
    """`headline` is the finding in one sentence."""

    grade: Literal["good", "rough", "poor", "undecided", "unrelated", "untested", "improper"]
    headline: str
    explanation: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Confirmation(Result):
    """Items are in the order in which the model names them. `residuals` are on the scale of correlations."""

    factors: tuple[str, ...]
    item_keys: tuple[str, ...]
    items: tuple[str, ...]
    students: int
    estimator: Literal["ml", "fiml"]
    converged: bool
    fit: Fit
    one_factor: Rival | None
    parameters: tuple[Parameter, ...]
    changes: tuple[Change, ...]
    residuals: Array
    verdict: Judgement
    set_aside: tuple[SetAside, ...]

    @property
    def finding(self) -> str:
        """In one sentence."""
        return self.verdict.headline

    @property
    def loadings(self) -> Floats:
        """Standardised, a row an item, with 0 where the model has none."""
        return self._standardised("loading", np.zeros((len(self.factors), len(self.items)))).T

    @property
    def factor_correlations(self) -> Floats:
        upper = self._standardised("factors", np.zeros((len(self.factors),) * 2))
        return np.asarray(upper + np.triu(upper, 1).T)

    @property
    def communalities(self) -> Floats:
        """The share of each item's variance that its factors account for."""
        return np.asarray(((self.loadings @ self.factor_correlations) * self.loadings).sum(axis=1))

    def names(self, entry: Parameter | Change) -> tuple[str, str]:
        """Of the two things that a parameter joins."""
        left = self.factors if entry.kind in ("loading", "factors") else self.items
        return left[entry.left], (self.factors if entry.kind == "factors" else self.items)[entry.right]

    def findings(self) -> dict[str, Any]:
        def named(entry: Parameter | Change) -> dict[str, Any]:
            return vars(entry) | dict(zip(("left", "right"), self.names(entry), strict=True))

        return {
            "verdict": dict(vars(self.verdict)),
            "fit": dict(vars(self.fit)),
            "one_factor": dict(vars(self.one_factor)) if self.one_factor else None,
            "students": self.students,
            "estimator": self.estimator,
            "converged": self.converged,
            "factors": list(self.factors),
            "items": list(self.items),
            "loadings": plain(self.loadings),
            "communalities": plain(self.communalities),
            "factor_correlations": plain(self.factor_correlations),
            "parameters": [named(entry) for entry in self.parameters],
            "modification_indices": [named(entry) for entry in self.changes],
            "residuals": plain(self.residuals),
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }

    def _standardised(self, kind: Kind, matrix: Floats) -> Floats:
        for entry in self.parameters:
            if entry.kind == kind:
                matrix[entry.left, entry.right] = entry.standardised
        return matrix
