"""Exponential-family PCA (Collins, Dasgupta and Schapire 2001)."""

from dataclasses import dataclass
from typing import Literal

from core.factors.epca.result import Components
from core.gradebook.model import Gradebook
from core.method import Method
from core.options import Ks, Names, Options, option
from core.progress import Listener

MAX_COMPONENTS = 12


class EPCAOptions(Options):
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
    scale: Literal["zscore", "percent", "none"] = option(
        "zscore", "Weighting", "Not used: each kind of item has its own scale.", control="hidden"
    )


@dataclass(frozen=True, kw_only=True)
class _ExponentialFamily(Method):
    def run(self, book: Gradebook, options: EPCAOptions, progress: Listener) -> Components:
        from core.factors.epca.pipeline import find_components

        return find_components(book, options, self.recipe(book, options), progress)


EPCA = _ExponentialFamily(
    name="epca",
    title="PCA for mixed items",
    summary="Sums up marks, right/wrong items and counts together, taking each kind for what it is.",
    options=EPCAOptions,
    result=Components,
    version=1,
)
