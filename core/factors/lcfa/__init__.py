"""Latent class factor analysis (Magidson and Vermunt 2001)."""

from typing import Literal

from core.factors.lcfa.result import LatentFactors
from core.method import PipelineMethod
from core.options import Ks, UnweightedOptions, option

MAX_FACTORS = 6


class LCFAOptions(UnweightedOptions):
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
        1.0,
        "Prior",
        "Made-up students who keep chances away from 0% and 100%. 1 is weak, and 0 is maximum likelihood.",
        ge=0,
        le=100,
    )
    restarts: int = option(64, "Restarts", "How many random starts to try. The best is kept.", ge=1, le=1000)


LCFA = PipelineMethod(
    name="lcfa",
    title="Latent class factors",
    summary="Looks for skills that a student has or has not yet got, in right/wrong items or choices.",
    options=LCFAOptions,
    result=LatentFactors,
    pipeline="core.factors.lcfa.pipeline:find_factors",
    version=2,
)
