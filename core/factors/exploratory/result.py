"""The result of an exploratory factor analysis."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from core.arrays import Floats
from core.factors.consistency import Consistency
from core.factors.items.result import Review
from core.results import Array, Keys, Result, SetAside, plain


@dataclass(frozen=True)
class ChiSquare:
    """A test's statistic, degrees of freedom and p-value."""

    chi_square: float
    df: int
    p: float


@dataclass(frozen=True)
class Step:
    """One round of scale building: the item that was `dropped`, by key, or None where k was lowered."""

    dropped: str | None
    loading: float | None
    k: int


@dataclass(frozen=True)
class Scale:
    """Items to add up, by key, the strongest first and the reversed last. `factor` is the most like it.

    `reversed` items count the other way, `weak` ones were kept though under the cutoff, and `crossed` ones
    also load on another factor.
    """

    factor: int
    items: tuple[str, ...]
    loadings: tuple[float, ...]
    reversed: tuple[str, ...]
    weak: tuple[str, ...]
    crossed: tuple[str, ...]
    consistency: Consistency


@dataclass(frozen=True, eq=False)
class Solution:
    """The model with k factors. `loadings` (the pattern) and `weights` (for z-scores) have a row an item.

    `heywood` has the keys of items that the factors explain wholly, which no real item allows.
    """

    k: int
    names: tuple[str, ...]
    loadings: Array
    factor_correlations: Array
    variances: tuple[float, ...]
    weights: Array
    scales: tuple[Scale, ...]
    steps: tuple[Step, ...]
    heywood: tuple[str, ...] = ()
    test: ChiSquare | None = None
    cross_validated: float | None = None
    cautions: tuple[str, ...] = ()

    @property
    def communalities(self) -> Floats:
        return np.asarray((self.loadings @ self.factor_correlations * self.loadings).sum(axis=1))

    @property
    def r_squared(self) -> float:
        """The share of the items' variance that the factors account for."""
        return sum(self.variances) / len(self.loadings)


@dataclass(frozen=True)
class Verdict:
    """How many factors the class shows, whichever k was asked for. `parallel` is parallel analysis's."""

    kind: Literal["several", "general", "one", "chance", "too_few"]
    factors: int
    parallel: int
    headline: str
    explanation: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Factoring(Result):
    """A solution for each k that could be fitted. `k` is the suggested one, and `scores` are its scores.

    `extraction` and `correlation` are those that were used. `chance` has parallel analysis's limit for each
    eigenvalue. `scores` has a row for each student of the gradebook, with NaN for one who was set aside.
    `cautions` end with those of the suggested solution.
    """

    k: int
    solutions: tuple[Solution, ...]
    extraction: Literal["paf", "pca", "ml"]
    correlation: Literal["pearson", "tetrachoric", "polychoric"]
    students: int
    student_keys: Keys
    item_keys: tuple[str, ...]
    item_names: tuple[str, ...]
    means: Array
    deviations: Array
    correlations: Array
    eigenvalues: Array
    scores: Array
    chance: Array | None = None
    verdict: Verdict | None = None
    kmo: float | None = None
    item_kmo: Array | None = None
    bartlett: ChiSquare | None = None
    review: Review | None = None
    set_aside: tuple[SetAside, ...] = ()

    @property
    def headline(self) -> str:
        """The finding in one sentence."""
        if self.verdict:
            return self.verdict.headline
        return f"{len(self.item_keys):,} items on {self.k} factor{'s' * (self.k > 1)}"

    @property
    def explanation(self) -> str:
        return self.verdict.explanation if self.verdict else "The factors have not been compared with chance."

    def solution(self, k: int | None = None) -> Solution:
        """The solution for this k if it was fitted, and otherwise the suggested one."""
        by_k = {solution.k: solution for solution in self.solutions}
        return by_k.get(k or self.k, by_k[self.k])

    def cautions_for(self, solution: Solution) -> tuple[str, ...]:
        """With that solution's in place of the suggested one's."""
        return self.cautions[: len(self.cautions) - len(self.solution().cautions)] + solution.cautions

    def names_of(self, keys: Sequence[str]) -> list[str]:
        """The names of items."""
        return [self.item_names[self.item_keys.index(key)] for key in keys]

    def equations(self, solution: Solution) -> tuple[Floats, Floats]:
        """Each factor's constant, and what to multiply each item's own marks by."""
        slopes = solution.weights / self.deviations[:, None]
        return -self.means @ slopes, slopes

    def findings(self) -> dict[str, Any]:
        shown = self.solution()
        constants, slopes = self.equations(shown)
        return {
            "headline": self.headline,
            "verdict": self.verdict and asdict(self.verdict),
            "k": self.k,
            "extraction": self.extraction,
            "correlation": self.correlation,
            "items": list(self.item_names),
            "item_keys": list(self.item_keys),
            "factors": list(shown.names),
            "loadings": plain(shown.loadings),
            "communalities": plain(shown.communalities),
            "factor_correlations": plain(shown.factor_correlations),
            "variances": list(shown.variances),
            "heywood": self.names_of(shown.heywood),
            "fit": shown.test and asdict(shown.test),
            "scales": [self._scale(scale, shown) for scale in shown.scales],
            "steps": [
                asdict(step) | {"dropped": step.dropped and self.names_of([step.dropped])[0]}
                for step in shown.steps
            ],
            "weights": plain(shown.weights),
            "equations": {"constants": plain(constants), "slopes": plain(slopes)},
            "student_keys": list(self.student_keys),
            "scores": plain(self.scores),
            "curve": [
                {"k": each.k, "r_squared": each.r_squared, "cross_validated_r_squared": each.cross_validated}
                for each in self.solutions
            ],
            "eigenvalues": plain(self.eigenvalues),
            "chance_eigenvalues": plain(self.chance),
            "kmo": self.kmo,
            "item_kmo": plain(self.item_kmo),
            "bartlett": self.bartlett and asdict(self.bartlett),
            "correlations": plain(self.correlations),
            "look_again": self.review and list(map(asdict, self.review.flags)),
            "set_aside": list(map(asdict, self.set_aside)),
        }

    def _scale(self, scale: Scale, solution: Solution) -> dict[str, Any]:
        return {
            "name": solution.names[scale.factor],
            **{
                part: self.names_of(getattr(scale, part)) for part in ("items", "reversed", "weak", "crossed")
            },
            "item_keys": list(scale.items),
            "loadings": list(scale.loadings),
            **scale.consistency.summary(),
            "alpha_if_dropped": list(scale.consistency.alpha_if_dropped),
            "item_rest": list(scale.consistency.item_rest),
        }
