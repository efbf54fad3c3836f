"""Components of mixed items, for each k."""

from dataclasses import dataclass
from typing import Any

from core.factors.scored import Scored, ScoredResult
from core.gradebook.model import counted
from core.results import Array, plain


@dataclass(frozen=True, eq=False, kw_only=True)
class Projection(Scored):
    """An item's natural parameter is its intercept plus its coefficients times the scores, which have SD 1.

    Loadings are correlations with the scores. `held_out` is the deviance explained on hidden marks.
    """

    deviance_explained: float
    held_out: float | None
    penalty: float
    objective: float
    intercepts: Array
    coefficients: Array

    def point(self) -> dict[str, Any]:
        names = ("k", "deviance_explained", "held_out", "penalty", "objective")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False, kw_only=True)
class Components(ScoredResult[Projection]):
    """`weights` are those of the items' deviances."""

    solutions: tuple[Projection, ...]
    weights: Array

    @property
    def finding(self) -> str:
        if self.beyond_chance is False:
            return "No sign of a pattern: a student's other marks do not reliably predict one that is hidden."
        share = self.solution().deviance_explained
        verb = "accounts" if self.k == 1 else "account"
        return f"{counted(self.k, 'component')} {verb} for {share:.0%} of how the students' marks differ."

    @property
    def explanation(self) -> str:
        solution = self.solution()
        if solution.held_out is None:
            return (
                "This was not compared with chance, and components account for some of any marks, even noise."
            )
        if self.beyond_chance:
            return (
                f"On marks that were hidden from the fit, the share is {solution.held_out:.0%}. That is the "
                "fairer figure: for unrelated items it would be 0% or less."
            )
        return (
            f"The {solution.deviance_explained:.0%} that is accounted for here is no more than noise could "
            "give, so what is shown below may mean nothing."
        )

    def findings(self) -> dict[str, Any]:
        solution = self.solution()
        return super().findings() | {
            "intercepts": plain(solution.intercepts),
            "coefficients": plain(solution.coefficients),
            "weights": plain(self.weights),
        }
