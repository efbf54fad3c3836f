"""The declaration of Statistical Implicative Analysis."""

from typing import Literal

from core.implication.pairs import MEASURES, Law, Measure
from core.implication.result import Implications
from core.implication.rules import CONFIDENCE, THRESHOLDS
from core.method import PipelineMethod
from core.options import UnweightedOptions, option


class ImplicationOptions(UnweightedOptions):
    """How marks become variables, and how a rule is measured."""

    marks: Literal["auto", "pass", "graded", "ranks", "bands", "fuzzy"] = option(
        "auto",
        "Marks count as",
        "Automatic uses a pass mark, but takes a table of values from 0 to 1 as it is.",
        labels={
            "auto": "Automatic",
            "pass": "Passed or not",
            "graded": "Shares of full marks (graded)",
            "ranks": "Ranks in the class (graded)",
            "bands": "Bands (interval variables)",
            "fuzzy": "Overlapping bands (fuzzy)",
        },
    )
    pass_mark: float | None = option(
        None,
        "Pass mark",
        "In percent of each item's maximum. By default, the one that divides the class most evenly.",
        control="hidden",
        gt=0,
        le=100,
    )
    bands: int = option(3, "Bands", "How many bands an item is cut into, where bands are used.", ge=2, le=9)
    law: Law = option(
        "poisson",
        "Law",
        "How the number of counter-examples would vary by chance.",
        labels={"poisson": "Poisson", "binomial": "Binomial", "normal": "Normal"},
    )
    measure: Measure = option(
        "intensity",
        "Measure",
        "What the rules and the cohesion tree go by. Entropic intensity and implifiance are stricter.",
        labels=MEASURES,
    )
    threshold: float = option(
        THRESHOLDS[-1], "Threshold", "A rule's measure must exceed this.", control="hidden", ge=0.5, lt=1
    )
    confidence: float = option(
        CONFIDENCE,
        "Least confidence",
        "The share of its students for whom a rule must hold.",
        control="hidden",
        ge=0,
        le=1,
    )


SIA = PipelineMethod(
    name="sia",
    title="Statistical Implicative Analysis",
    summary="Finds one-way rules: students who succeed at one item nearly always succeed at another.",
    options=ImplicationOptions,
    result=Implications,
    pipeline="core.implication.pipeline:find_implications",
    version=2,
)
