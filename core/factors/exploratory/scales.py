"""Scale building: assign each item to one factor, drop the weakest, and fit again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.factors.exploratory.result import Scale, Step
from core.factors.extraction import extract, freedom
from core.factors.reliability import consistency
from core.factors.rotation import rotate
from core.threads import stop_flag

_CROSS_LOADING = 0.3
_GUARDED = 3  # a factor with no more items than this loses none
_ONE_AT_A_TIME = 40  # items; a longer test loses several in a round


@dataclass(frozen=True, eq=False)
class ScaleBuilder:
    """`matrix` is what the factors are fitted to. Reliability comes from the marks as they are."""

    keys: Sequence[str]
    matrix: Floats
    covariances: Floats
    students: int
    cutoff: float

    def build(self, shown: Floats, uniquenesses: Floats | None) -> tuple[tuple[Scale, ...], tuple[Step, ...]]:
        """The scales for as many factors as `shown` has, in their order, and the steps that led there.

        Each fit starts from the last. With its `uniquenesses`, `shown` is itself the first.
        """
        kept, k, start, pattern = np.arange(len(self.keys)), shown.shape[1], uniquenesses, shown
        steps: list[Step] = []
        while True:
            while k > 1 and freedom(len(kept), k) < 0:
                steps.append(Step(None, None, k := k - 1))
            if steps or start is None:
                fit = extract(self.matrix[kept[:, None], kept], k, "paf", start, tolerance=1e-5)
                near = pattern if pattern.shape[1] == k else None
                pattern, start = rotate(fit.loadings, "oblimin", near)[0], fit.uniquenesses
            homes, sizes = np.abs(pattern).argmax(axis=1), np.abs(pattern).max(axis=1)
            if (dropped := self._weakest(homes, sizes)) and not stop_flag()[0]:
                steps += [Step(self.keys[kept[place]], float(sizes[place]), k) for place in dropped]
                left = np.bincount(dropped, minlength=len(kept)) == 0
                kept, start, pattern = kept[left], start[left], pattern[left]
            elif k > 1 and np.bincount(homes, minlength=k).min() < 2:
                steps.append(Step(None, None, k := k - 1))
                start = None
            else:
                break
        factors = _most_alike(pattern, shown[kept])
        scales = [
            self._scale(factors[home], kept[homes == home], pattern[homes == home], home) for home in range(k)
        ]
        return tuple(sorted(scales, key=lambda scale: scale.factor)), tuple(steps)

    def _weakest(self, homes: Ints, sizes: Floats) -> list[int]:
        members, most = np.bincount(homes), 1 + max(len(homes) - _ONE_AT_A_TIME, 0) // 3
        dropped: list[int] = []
        for place in np.argsort(sizes, kind="stable").tolist():
            if sizes[place] >= self.cutoff or len(dropped) == most:
                break
            if members[homes[place]] > _GUARDED:
                members[homes[place]] -= 1
                dropped.append(place)
        return dropped

    def _scale(self, factor: int, columns: Ints, pattern: Floats, home: int) -> Scale:
        # Signed by its strongest item, a scale could run against its factor and have most items reversed.
        loadings = pattern[:, home] * np.copysign(1, pattern[:, home].sum())
        order = np.lexsort((-np.abs(loadings), loadings < 0))
        columns, pattern, loadings = columns[order], pattern[order], loadings[order]
        signs = np.where(loadings < 0, -1.0, 1.0)
        covariances = self.covariances[columns[:, None], columns] * signs * signs[:, None]
        crossed = (np.abs(pattern) > _CROSS_LOADING).sum(axis=1) > 1
        items, turned, weak, shared = (
            tuple(self.keys[column] for column in chosen.tolist())
            for chosen in (
                columns,
                columns[signs < 0],
                columns[np.abs(loadings) < self.cutoff],
                columns[crossed],
            )
        )
        reliability = consistency(covariances, self.students)
        return Scale(factor, items, tuple(loadings.tolist()), turned, weak, shared, reliability)


def _most_alike(pattern: Floats, shown: Floats) -> dict[int, int]:
    """A different factor of `shown` for each of `pattern`, the closest pairs first."""
    lengths = np.outer(np.linalg.norm(pattern, axis=0), np.linalg.norm(shown, axis=0)).clip(1e-12)
    congruence, pairs = np.abs(pattern.T @ shown) / lengths, {}
    for _ in range(pattern.shape[1]):
        own, other = divmod(int(congruence.argmax()), shown.shape[1])
        pairs[own] = other
        congruence[own], congruence[:, other] = -1, -1
    return pairs
