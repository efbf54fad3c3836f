"""The rules of the implicative graph: which are drawn, which follow from others, and what leads where."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from core.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from core.implication.result import Implications

THRESHOLDS = (0.99, 0.95, 0.9, 0.85)
CONFIDENCE = 0.8
FALSE_DISCOVERIES = 0.05
_ROUNDING = 1e-12

Only = Literal["all", "corrected", "beyond"]


@dataclass(frozen=True)
class Sieve:
    """What a rule must pass. `only` keeps those that stand after Benjamini-Hochberg, or are beyond ability.

    With `both_ways`, a rule may also run from an easier variable to a harder one.
    """

    threshold: float = THRESHOLDS[-1]
    confidence: float = CONFIDENCE
    only: Only = "all"
    both_ways: bool = False

    def passes(self, strengths: Floats, confidences: Floats) -> Mask:
        return (strengths > self.threshold + _ROUNDING) & (confidences >= self.confidence - _ROUNDING)


@dataclass(frozen=True, eq=False)
class Rules:
    """An entry a rule. `means` are the variables', which tell harder from easier."""

    premises: Ints
    conclusions: Ints
    beyond: Mask
    means: Floats

    def __len__(self) -> int:
        return len(self.premises)

    @cached_property
    def matrix(self) -> Mask:
        drawn = np.zeros((len(self.means), len(self.means)), np.bool_)
        drawn[self.premises, self.conclusions] = True
        return drawn

    @cached_property
    def transitive(self) -> Mask:
        """Whether other rules lead the same way, through a variable of a difficulty in between."""
        onward = (
            _closure(self.matrix & harder_or_equal(self.means)) & ~harder_or_equal(self.means).T
        ).astype(np.float32)
        return np.asarray((onward @ onward)[self.premises, self.conclusions] > 0)

    def cone(self, variable: int) -> tuple[Ints, Ints]:
        """The variables from which rules lead to this one, and those to which they lead from it."""
        reached = _closure(self.matrix)
        reached[variable, variable] = False
        return np.flatnonzero(reached[:, variable]), np.flatnonzero(reached[variable])


def sift(result: Implications, sieve: Sieve) -> Rules:
    """The rules that pass, in the order in which a teacher should read them."""
    pairs, size = result.pairs, len(result.variables)
    kept = sieve.passes(result.strength, pairs.confidence)
    kept &= candidates(result.means, [variable.item for variable in result.variables], sieve.both_ways)
    beyond = result.checks.beyond if result.checks else np.zeros_like(kept)
    if sieve.only == "beyond":
        kept &= beyond
    elif sieve.only == "corrected":
        tails = np.exp(pairs.log_tail)
        kept &= tails <= discovery_limit(tails[~np.eye(size, dtype=np.bool_)])
    at = np.nonzero(kept)
    excess = np.where(beyond[at], result.checks.excess[at], 0) if result.checks else beyond[at] * 0
    order = np.lexsort((result.log_shortfall[at], -excess))
    return Rules(at[0][order], at[1][order], beyond[at][order], result.means)


def candidates(means: Floats, items: list[str], both_ways: bool = False) -> Mask:
    """The pairs that can be rules. Two bands of one item cannot."""
    _, codes = np.unique(items, return_inverse=True)
    return np.asarray((codes[:, None] != codes) & (both_ways | harder_or_equal(means)))


def harder_or_equal(means: Floats) -> Mask:
    return np.asarray(means[:, None] <= means + _ROUNDING)


def discovery_limit(chances: Floats) -> float:
    """The largest p-value that Benjamini and Hochberg's procedure accepts, or -1 if there is none."""
    ordered = np.sort(chances)
    accepted = ordered <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)
    return float(ordered[accepted].max(initial=-1.0))


def _closure(steps: Mask) -> Mask:
    reached = steps.copy()
    while True:
        weights = reached.astype(np.float32)
        wider = reached | (weights @ weights > 0)
        if np.array_equal(wider, reached):
            return reached
        reached = wider
