"""The rule that weighs a class against its look-alikes. docs/verdict.md gives its measured error rates."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.result import Comparison

# The last axis of a table of measures: the share of the spread left within clusters, the separation of the
# closest two groups, and the number of clusters that are large enough to be groups.
LOG_SPREAD, LOG_SEPARATION, GROUPS = range(3)

_STANDING_OUT = 1.85  # standard deviations of the look-alikes, for two groups
_PER_DOUBLING = 0.55  # of k: small clusters stand out by luck more often, and each k is another try
_FIT_WEIGHT = 0.3  # the rest of the evidence is separation
_APART = 3.5  # halving an even spread gives 3.46, and halving a bell curve 2.65
_CLEAR = 2.5  # standard errors
_GAP_OFFSET = 0.05
_THIRD_BAND = 0.1  # the share of the spread that a third band must add


class Evidence:
    """`alike` has a table of (look-alikes, k, measures) for each kind, from k = 2 on, NaN where not measured.

    `real` is the class's (k, measures), and goes one k further.
    """

    def __init__(self, real: Floats, alike: Sequence[Floats]) -> None:
        self._drops = np.maximum(-np.diff(real[:, LOG_SPREAD], prepend=0), 0.005)
        self._real, self._alike, self._ks = real[:-1], alike, np.arange(2, len(real) + 1)
        self._drawn = np.array([np.isfinite(kind[:, :, 0]).sum(axis=0) for kind in alike])
        self._deviations = np.array([np.nanstd(kind, axis=0, ddof=1) for kind in alike]) + 0.005
        excess = np.array([self._real - np.nanmean(kind, axis=0) for kind in alike])
        scores = excess / self._deviations
        combined = (1 - _FIT_WEIGHT) * scores[..., LOG_SEPARATION] - _FIT_WEIGHT * scores[..., LOG_SPREAD]
        # By kind and k: how much tighter the class's clusters are, and how far it is past standing out.
        self._gaps = -excess[..., LOG_SPREAD]
        self._margins = combined - _STANDING_OUT - _PER_DOUBLING * np.log2(self._ks / 2)
        self._apart = self._real[:, LOG_SEPARATION] > math.log(_APART)
        self.look_alikes = sum(map(len, alike))

    def has_groups(self, allowance: Floats | float = 0.0) -> bool:
        """Whether at some k the clusters lie apart and beat every kind of look-alike."""
        return bool((self._apart & ((self._margins > allowance) & (self._gaps > 0)).all(axis=0)).any())

    def best(self) -> tuple[int, int]:
        """The k that shows the groups best, and how many of its clusters are groups."""
        place = int(self._merits().argmax())
        return place + 2, int(self._real[place, GROUPS])

    def bands(self) -> int:
        """The k to show if there are no groups."""
        left = np.minimum(np.exp(self._real[:2, LOG_SPREAD]), 1)
        return 3 if left[0] - left[-1] >= _THIRD_BAND else 2

    def in_doubt(self) -> Mask:
        """By kind and k, where more look-alikes could change the verdict or its k."""
        errors = _CLEAR * 1.4 / np.sqrt(self._drawn)  # a mean's error, and a standard deviation's on top
        if not self.has_groups(errors):
            possible = self._apart & (self._margins > -errors).all(axis=0)
            return np.asarray(possible & ((self._margins <= errors) | (self._gaps <= 0)))
        merits, least = self._merits(), self._gaps.min(axis=0)
        gap_errors = _CLEAR * self._deviations[..., LOG_SPREAD] / np.sqrt(self._drawn)
        unsure = gap_errors.max(axis=0) / (least.clip(0) + _GAP_OFFSET)
        rivals = merits + unsure >= merits.max()
        return np.asarray((self._gaps - gap_errors <= least) & rivals & (rivals.sum() > 1))

    def comparison(self) -> list[Comparison]:
        """An entry for each k from 1 on."""
        entries = [Comparison(1, 0.0, 0.0, 0.0, 0.0)]
        for place, harder in enumerate(self._gaps.argmin(axis=0).tolist()):
            spreads = self._alike[harder][:, place, LOG_SPREAD]
            # These quantiles cover a further look-alike as often as they say, even when few were drawn.
            quantiles = np.quantile(spreads[spreads == spreads], [0.95, 0.5, 0.05], method="weibull")
            logs = [self._real[place, LOG_SPREAD], *quantiles]
            entries.append(Comparison(place + 2, *(max(1 - math.exp(log), 0.0) for log in logs)))
        return entries

    def _merits(self) -> Floats:
        """At the right k the curve bends, the gap is wide, all groups are apart, and none is tiny."""
        separation = self._real[:, LOG_SEPARATION]
        merits = np.log(self._drops[:-1] / self._drops[1:]) + np.log(
            self._gaps.min(axis=0).clip(0) + _GAP_OFFSET
        )
        merits += 2.5 * np.minimum(separation, math.log(6)) - 2 * (self._ks - self._real[:, GROUPS])
        return np.where(separation > math.log(_APART - 0.2), merits, -np.inf)
