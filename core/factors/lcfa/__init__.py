"""Latent class factor analysis (Magidson and Vermunt 2001)."""

from dataclasses import dataclass
from typing import Literal

from core.factors.lcfa.result import LatentFactors
from core.gradebook.model import Gradebook
from core.method import Method
from core.options import Ks, Options, option
from core.progress import Listener

MAX_FACTORS = 6


class LCFAOptions(Options):
    """Each factor doubles the number of classes, so k stays small."""

    k: Ks = option(
        (1, 2, 3), "Numbers of factors", "A number, or a range to try, such as 1..4.", control="range"
    )
    answers: Literal["auto", "nominal", "ordinal"] = option(
        "auto",
        "Answers",
        "Whether an item's answers have an order that the factors must follow.",
        labels={"auto": "Decide for each item", "nominal": "No order", "ordinal": "From low to high"},
    )
    prior: float = option(
        0.0,
        "Prior",
        "Made-up students who keep chances away from 0% and 100%. 0 is maximum likelihood, and 1 is weak.",
        ge=0,
        le=100,
    )
    restarts: int = option(64, "Restarts", "How many random starts to try. The best is kept.", ge=1, le=1000)
    scale: Literal["zscore", "percent", "none"] = option(
        "zscore", "Weighting", "Not used: answers are taken as categories.", control="hidden"
    )


@dataclass(frozen=True, kw_only=True)
class _LatentClassFactors(Method):
    def run(self, book: Gradebook, options: LCFAOptions, progress: Listener) -> LatentFactors:
        from core.factors.lcfa.pipeline import find_factors

        return find_factors(book, options, self.recipe(book, options), progress)


LCFA = _LatentClassFactors(
    name="lcfa",
    title="Latent class factors",
    summary="Looks for skills that a student has or has not yet got, in right/wrong items or choices.",
    options=LCFAOptions,
    result=LatentFactors,
    version=1,
)
