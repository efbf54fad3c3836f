"""Two-level factors, for each k."""

from dataclasses import dataclass
from typing import Any

from core.factors.scored import Scored, ScoredResult
from core.gradebook.model import counted
from core.results import Array, plain


@dataclass(frozen=True, eq=False, kw_only=True)
class Levels(Scored):
    """A score is the chance that the student is at a factor's higher level.

    `chances[level, answer, factor]` is how likely an answer is at the lower (0) or higher (1) level.
    `g_squared` and `df` compare with the table of all patterns, and are None where there are blanks.
    """

    log_likelihood: float
    parameters: int
    bic: float
    aic: float
    g_squared: float | None
    df: int | None
    starts_at_best: int
    share_high: Array
    chances: Array

    def point(self) -> dict[str, Any]:
        names = ("k", "log_likelihood", "parameters", "bic", "aic", "g_squared", "df", "starts_at_best")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, eq=False, kw_only=True)
class LatentFactors(ScoredResult[Levels]):
    """`answers` has each item's answers in words. `p_value` is from shuffles, made for small classes."""

    solutions: tuple[Levels, ...]
    answers: tuple[tuple[str, ...], ...]
    unrelated_bic: float
    p_value: float | None

    @property
    def finding(self) -> str:
        if self.beyond_chance is False:
            return "No sign of factors: the answers go together no more than chance would have it."
        best, factors = "best " * (len(self.solutions) > 1), counted(self.k, "factor")
        return f"The answers are {best}described by {factors}, on which a student is either lower or higher."

    @property
    def explanation(self) -> str:
        if self.beyond_chance is None:
            evidence = "This was not compared with chance."
        elif self.p_value is None:
            evidence = f"By BIC, factors do {'' if self.beyond_chance else 'no '}better than unrelated items."
        else:
            more = "more" if self.beyond_chance else "not clearly more"
            evidence = f"One factor explains {more} here than in shuffled answers (p = {self.p_value:.2f})."
        if self.beyond_chance is False:
            return f"{evidence} What is shown below may be noise."
        return (
            f"{evidence} Two levels need not be two kinds of learner: a smooth range of attainment is also "
            "cut into levels, and may take several factors."
        )

    def findings(self) -> dict[str, Any]:
        solution = self.solution()
        return super().findings() | {
            "share_high": plain(solution.share_high),
            "answers": [list(own) for own in self.answers],
            "chances": dict(zip(("low", "high"), plain(solution.chances), strict=True)),
            "unrelated_bic": self.unrelated_bic,
            "p_value": self.p_value,
        }
