"""Three groupings of the same items: by dendrogram, by factor and by cohesion."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.agreement import adjusted_rand, crosstab, variation_of_information
from core.arrays import Floats, Ints
from core.clustering.hierarchical.items import correlation_tree, item_groups
from core.errors import InputError
from core.factors.exploratory.result import Factoring
from core.implication.result import Implications

_FEWEST_ITEMS = 3


@dataclass(frozen=True)
class Agreement:
    """The adjusted Rand index and the variation of information, in bits, of two groupings."""

    first: str
    second: str
    rand: float
    bits: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """Arrays have an entry for each of `variables`, which are the items that both analyses took whole.

    `merges` is their dendrogram, and `loadings` has each one's loading on its own factor.
    """

    variables: Ints
    merges: Floats
    loadings: Floats
    groupings: dict[str, Ints]

    def agreements(self) -> list[Agreement]:
        """Of each two groupings that divide the items at all."""
        divided = {name: labels for name, labels in self.groupings.items() if len(set(labels.tolist())) > 1}
        tables = {pair: crosstab(divided[pair[0]], divided[pair[1]]) for pair in combinations(divided, 2)}
        return [
            Agreement(*pair, adjusted_rand(table), variation_of_information(table))
            for pair, table in tables.items()
        ]


def compare(result: Implications, factoring: Factoring, cut: int) -> Comparison:
    """The cohesion tree is cut after `cut` levels, and the dendrogram into as many groups."""
    uses = Counter(variable.item for variable in result.variables)
    places = {key: place for place, key in enumerate(factoring.item_keys)}
    shared = [
        (at, places[each.item])
        for at, each in enumerate(result.variables)
        if uses[each.item] == 1 and each.item in places
    ]
    if len(shared) < _FEWEST_ITEMS:
        raise InputError("This takes at least three items that are not cut into bands or categories.")
    variables, items = np.array(shared).T
    merges = correlation_tree(factoring.correlations[np.ix_(items, items)])
    loadings = factoring.solution().loadings[items]
    factors = np.abs(loadings).argmax(axis=1)
    classes = result.trees["cohesion"].cut(cut)[variables]
    groupings = {
        "dendrogram": item_groups(merges, len(set(classes.tolist()))).astype(np.int64),
        "factors": factors,
        "cohesion tree": classes,
    }
    return Comparison(variables, merges, loadings[np.arange(len(items)), factors], groupings)
