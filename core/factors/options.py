"""The options that factor and item analysis share."""

from typing import Literal

from core.options import Options, option


class UnweightedOptions(Options):
    """For a method that the scale of the marks does not affect."""

    scale: Literal["zscore", "percent", "none"] = option(
        "zscore", "Weighting", "Has no effect on this method.", control="hidden"
    )
