"""The sums behind every rule, and the measures that follow from them. Matrices are [premise][conclusion]."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from core.arrays import Floats, Mask
from core.results import Array

Law = Literal["poisson", "binomial", "normal"]
Measure = Literal["intensity", "entropic", "implifiance", "confidence"]
MEASURES = {
    "intensity": "Intensity",
    "entropic": "Entropic intensity",
    "implifiance": "Implifiance",
    "confidence": "Confidence",
}
_TINY_LOG = -30.0


@dataclass(frozen=True, eq=False)
class Pairs:
    """Sums over the `students` who have both values: of the `premise`, and of the product of `both`.

    `variance` is that of the counter-examples under independence.
    `log_tail` is the log of the chance of so few counter-examples: it still ranks rules whose intensity
    has rounded to 1.
    """

    students: Array
    premise: Array
    both: Array
    variance: Array
    log_tail: Array

    @cached_property
    def counter_examples(self) -> Floats:
        return np.asarray(np.maximum(self.premise - self.both, 0))

    @cached_property
    def expected(self) -> Floats:
        """The counter-examples that independent variables would have."""
        return np.asarray(self.premise * (self.students - self.premise.T) / np.maximum(self.students, 1))

    @cached_property
    def index(self) -> Floats:
        """Gras's q, and Lagrange's for graded variables. Negative values support the rule."""
        return _ratio(self.counter_examples - self.expected, np.sqrt(self.variance), np.nan)

    @cached_property
    def confidence(self) -> Floats:
        return _ratio(self.both, self.premise, 0.0)

    def measure(self, name: Measure) -> Floats:
        """From 0 to 1."""
        return np.asarray(0.0 - np.expm1(self.log_shortfall(name)))

    def log_shortfall(self, name: Measure) -> Floats:
        """The log of 1 minus a measure."""
        if name == "intensity":
            return self.log_tail
        counter_examples = self.counter_examples
        # How often the rule fails, and how often its contrapositive does.
        failures = [
            np.minimum(_ratio(counter_examples, cases, 1.0), 1)
            for cases in (self.premise, self.students - self.premise.T)
        ]
        with np.errstate(divide="ignore"):
            if name == "confidence":
                return np.asarray(np.log(np.where(self.variance > 0, failures[0], 1)))
            log_intensity = np.log1p(-np.exp(self.log_tail))
            if name == "implifiance":
                power, quality = 1.0, sum(np.log1p(-rate) for rate in failures) / 4
            else:
                power, quality = 0.5, sum(_log_inclusion(rate) for rate in failures) / 4
            shortfall = np.log(-np.expm1(power * (log_intensity + quality)))
        flawless: Mask = (counter_examples == 0) & (self.log_tail < _TINY_LOG)
        return np.where(flawless, self.log_tail + np.log(power), shortfall)


def _ratio(above: Floats, below: Floats, otherwise: float) -> Floats:
    return np.asarray(np.divide(above, below, out=np.full(above.shape, otherwise), where=below > 0))


def _log_inclusion(rate: Floats) -> Floats:
    rate = np.clip(rate, 1e-300, 0.5)
    entropy = -rate * np.log2(rate) - (1 - rate) * np.log2(1 - rate)
    return np.asarray(np.log1p(-(np.minimum(entropy, 1) ** 2)))
