"""Where the items measure several things, an item need only go with the rest of its own set."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.factors.correlations import Correlations, rough_count
from core.factors.extraction import extract, most_factors
from core.factors.items.result import Flag
from core.factors.rotation import rotate

_MOST_ITEMS, _MOST_SETS = 500, 12
_FEWEST_MEMBERS = 3
_CLEAR_LOADING = 0.3
_OUT_OF_STEP = ("backwards", "unrelated")


def set_loadings(keys: Sequence[str], correlations: Correlations, students: int) -> dict[str, float]:
    """Each item's loading on its own factor, if that is clear. Empty without several such factors."""
    if not 2 * _FEWEST_MEMBERS <= len(keys) <= _MOST_ITEMS:
        return {}
    k = min(rough_count(correlations, students), most_factors(len(keys), students, "paf"), _MOST_SETS)
    if k < 2:
        return {}
    pattern, _ = rotate(extract(correlations.matrix, k, "paf", tolerance=1e-4).loadings, "oblimin")
    homes = np.abs(pattern).argmax(axis=1)
    loadings = pattern[np.arange(len(keys)), homes]
    clear = np.abs(loadings) >= _CLEAR_LOADING + 1 / students**0.5
    large = np.bincount(homes, clear, k) >= _FEWEST_MEMBERS
    if large.sum() < 2:
        return {}
    loadings *= np.copysign(1, np.bincount(homes, loadings * clear, k))[homes]
    return {keys[place]: float(loadings[place]) for place in np.flatnonzero(clear & large[homes]).tolist()}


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
