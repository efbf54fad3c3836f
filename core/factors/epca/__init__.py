"""Exponential-family PCA (Collins, Dasgupta and Schapire 2001)."""

from core.factors.epca.result import Components
from core.method import PipelineMethod
from core.options import Ks, Names, UnweightedOptions, option

MAX_COMPONENTS = 12


class EPCAOptions(UnweightedOptions):
    """Fits are not nested, so each k is fitted afresh."""

    k: Ks = option(
        (1, 2, 3, 4, 5),
        "Numbers of components",
        "A number, or a range to try, such as 1..8.",
        control="range",
    )
    penalty: float = option(
        0.0,
        "Penalty",
        "How hard the fit is pulled towards zero. 0 picks the penalty that best predicts hidden marks.",
        ge=0,
        le=1e6,
    )
    counts: Names | None = option(
        None, "Counts", "The items that hold counts, by name or key. Recognised by default.", control="hidden"
    )


EPCA = PipelineMethod(
    name="epca",
    title="PCA for mixed items",
    summary="Sums up marks, right/wrong items and counts together, taking each kind for what it is.",
    options=EPCAOptions,
    result=Components,
    pipeline="core.factors.epca.pipeline:find_components",
    version=2,
)
