"""Exploratory factor analysis, and the scales that follow from it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.factors.exploratory.result import Factoring
from core.gradebook.frames import from_frame
from core.method import PipelineMethod
from core.options import Ks, UnweightedOptions, option
from core.progress import ignore

EXTRACTIONS = {"paf": "Principal axis factoring", "pca": "Principal components", "ml": "Maximum likelihood"}


class FactorOptions(UnweightedOptions):
    """The choices of an exploratory model."""

    k: Ks = option(
        tuple(range(1, 9)),
        "Numbers of factors",
        "A number, or a range to try, such as 1..6.",
        control="range",
    )
    extraction: Literal["paf", "pca", "ml"] = option(
        "paf",
        "Extraction",
        "Principal components summarise all of the marks; the other two model only what items share.",
        labels=EXTRACTIONS,
    )
    rotation: Literal["oblimin", "varimax", "promax", "none"] = option(
        "oblimin",
        "Rotation",
        "Oblimin and promax let factors go together, as skills usually do. Varimax keeps them unrelated.",
        labels={"oblimin": "Oblimin", "varimax": "Varimax", "promax": "Promax", "none": "None"},
    )
    correlation: Literal["auto", "pearson", "polychoric"] = option(
        "auto",
        "Correlations",
        "Polychoric (tetrachoric for right/wrong items) keeps items from grouping merely by difficulty.",
        labels={"auto": "To suit the items", "pearson": "Pearson", "polychoric": "Polychoric"},
    )
    cutoff: float = option(
        0.4, "Least loading in a scale", "Scale building drops the items that load less.", ge=0, le=0.9
    )


@dataclass(frozen=True, kw_only=True)
class _Factors(PipelineMethod):
    def rehearse(self) -> None:
        ratings = np.random.default_rng(0).integers(0, 5, (24, 6)).astype(float)
        self.run(from_frame(ratings), FactorOptions(), ignore)


FACTORS = _Factors(
    name="factors",
    title="Exploratory factor analysis",
    summary="Finds the sets of items whose marks rise and fall together, and builds a scale from each.",
    options=FactorOptions,
    result=Factoring,
    pipeline="core.factors.exploratory.pipeline:analyse_factors",
    version=4,
)
