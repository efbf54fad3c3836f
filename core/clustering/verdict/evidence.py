"""The rule that weighs a class against its look-alikes. docs/verdict.md gives its measured error rates."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.result import Comparison
from core.clustering.verdict.trial import score_error, usual_range

# The last axis of a table of measures: the share of the spread left within clusters, the separation of the
# closest two groups, and the number of clusters that are large enough to be groups.
LOG_SPREAD, LOG_SEPARATION, GROUPS = range(3)

_STANDING_OUT = 1.85  # standard deviations of the look-alikes, for two groups
_PER_DOUBLING = 0.55  # of k: small clusters stand out by luck more often, and each k is another try
_FIT_WEIGHT = 0.3  # the rest of the evidence is separation
_APART = 3.5  # halving an even spread gives 3.46, and halving a bell curve 2.65
_CLEAR = 2.5  # standard errors
_GAP_OFFSET = 0.05
_ENOUGH_TO_COUNT = 64  # look-alikes; two values of k that still tie are as good as each other
# Slices of a curve leave less of the spread than this, lie no further apart, and bend the fit curve no more.
_THIN, _SLICES_APART, _SLICES_BEND = 0.12, 5.0, 3.0
_THIRD_BAND = 0.1  # the share of the spread that a third band must add


def apart(real: Floats) -> Mask:
    """By k, whether the class's clusters lie far enough apart. If none do, no look-alike can change that."""
    return np.asarray(real[:-1, LOG_SEPARATION] > math.log(_APART))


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
        self._apart = apart(real)
        self.look_alikes = sum(map(len, alike))

    def has_groups(self) -> bool:
        """Whether at some k the clusters lie apart and beat every kind of look-alike."""
        return self._stands_out(0.0) and not self._slices_of_a_curve()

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
        errors = score_error(self._drawn)
        if not self._stands_out(errors):
            possible = self._apart & (self._margins > -errors).all(axis=0)
            return np.asarray(possible & ((self._margins <= errors) | (self._gaps <= 0)))
        merits, least = self._merits(), self._gaps.min(axis=0)
        gap_errors = _CLEAR * self._deviations[..., LOG_SPREAD] / np.sqrt(self._drawn)
        unsure = gap_errors.max(axis=0) / (least.clip(0) + _GAP_OFFSET)
        unsettled = self._drawn < _ENOUGH_TO_COUNT
        rivals = merits + unsure >= merits.max()
        return np.asarray((self._gaps - gap_errors <= least) & rivals & (rivals.sum() > 1) & unsettled)

    def comparison(self) -> list[Comparison]:
        """An entry for each k from 1 on."""
        entries = [Comparison(1, 0.0, 0.0, 0.0, 0.0)]
        for place, harder in enumerate(self._gaps.argmin(axis=0).tolist()):
            spreads = usual_range(self._alike[harder][:, place, LOG_SPREAD])
            logs = [self._real[place, LOG_SPREAD], *spreads[::-1]]
            entries.append(Comparison(place + 2, *(max(1 - math.exp(log), 0.0) for log in logs)))
        return entries

    def _stands_out(self, allowance: Floats | float) -> bool:
        return bool((self._apart & ((self._margins > allowance) & (self._gaps > 0)).all(axis=0)).any())

    def _slices_of_a_curve(self) -> bool:
        """A ring or an arc beats any cloud, but no k suits it much better than the next."""
        place = int(self._merits().argmax())
        return bool(
            self._real[:, LOG_SPREAD].min() < math.log(_THIN)
            and self._real[place, LOG_SEPARATION] < math.log(_SLICES_APART)
            and self._drops[place] < _SLICES_BEND * self._drops[place + 1]
        )

    def _merits(self) -> Floats:
        """At the right k the curve bends, the gap is wide, all groups are apart, and none is tiny."""
        separation = self._real[:, LOG_SEPARATION]
        merits = np.log(self._drops[:-1] / self._drops[1:]) + np.log(
            self._gaps.min(axis=0).clip(0) + _GAP_OFFSET
        )
        merits += 2.5 * np.minimum(separation, math.log(6)) - 2 * (self._ks - self._real[:, GROUPS])
        return np.where(separation > math.log(_APART - 0.2), merits, -np.inf)
