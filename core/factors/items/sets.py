"""Where the items measure several things, an item need only go with the rest of its own set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.factors.correlations import Correlations, rough_count
from core.factors.extraction import extract, most_factors
from core.factors.items.result import Flag
from core.factors.rotation import rotate

_MOST_ITEMS, _MOST_SETS = 500, 12
_FEWEST_MEMBERS = 3
_CLEAR_LOADING = 0.3
_OUT_OF_STEP = ("backwards", "unrelated")


@dataclass(frozen=True, eq=False)
class Sets:
    """Each item's set, which counts from 0, and its loading on that. Most loadings in a set are positive."""

    homes: Ints
    loadings: Floats
    clear: Mask

    @property
    def count(self) -> int:
        return int(self.homes.max(initial=0)) + 1

    def clear_loadings(self, keys: Sequence[str]) -> dict[str, float]:
        return {keys[place]: float(self.loadings[place]) for place in np.flatnonzero(self.clear).tolist()}


def find_sets(correlations: Correlations, students: int, fewest: int) -> Sets:
    """The factors that stand out from chance. Under `fewest` of them, one set with no clear loading."""
    items = len(correlations.matrix)
    if fewest * _FEWEST_MEMBERS <= items <= _MOST_ITEMS:
        most = min(rough_count(correlations, students), most_factors(items, students, "paf"), _MOST_SETS)
        # Factors that are too small to be sets may still share one general factor.
        for k in (most, 1) if most > 1 else (most,):
            if k >= fewest and (sets := _sets(correlations, students, k)):
                return sets
    return Sets(np.zeros(items, np.int64), np.zeros(items), np.zeros(items, np.bool_))


def _sets(correlations: Correlations, students: int, k: int) -> Sets | None:
    pattern, _ = rotate(extract(correlations.matrix, k, "paf", tolerance=1e-4).loadings, "oblimin")
    strongest = np.abs(pattern).argmax(axis=1)
    clear = np.abs(pattern).max(axis=1) >= _CLEAR_LOADING + 1 / students**0.5
    large = np.bincount(strongest, clear, k) >= _FEWEST_MEMBERS
    if large.sum() < min(k, 2):
        return None
    pattern, clear = pattern[:, large], clear & large[strongest]
    homes = np.abs(pattern).argmax(axis=1)
    loadings = pattern[np.arange(len(homes)), homes]
    return Sets(homes, loadings * np.copysign(1, np.bincount(homes, loadings * clear))[homes], clear)


def within_sets(
    flags: Sequence[Flag], loadings: Mapping[str, float], names: Mapping[str, str], students: int
) -> list[Flag]:
    """The flags, with each item that has a loading on its own set judged by that."""
    doubted = {flag.key for flag in flags if flag.fault in _OUT_OF_STEP}
    # Beside other sets' items, a reversed one can look ordinary. It is listed if its loading is clear.
    clear = -_CLEAR_LOADING - 3 / students**0.5
    reversed_items = [
        Flag(
            key,
            names[key],
            "backwards",
            f"It runs against the other items of its factor (loading {loading:.2f}). Unless it is worded in "
            "reverse, check its answer key and how it was entered.",
        )
        for key, loading in sorted(loadings.items(), key=lambda pair: pair[1])
        if loading < (0 if key in doubted else clear)
    ]
    return reversed_items + [
        flag for flag in flags if flag.fault not in _OUT_OF_STEP or flag.key not in loadings
    ]
