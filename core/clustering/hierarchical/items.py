"""The tree of items, in which two items are 1 - correlation apart."""

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.hierarchical import Linkage
from core.clustering.hierarchical.tree import cuts, widest_cut
from core.correlation import pairwise_correlations

MOST_ITEMS = 2_000
_MOST_SUGGESTED = 12


def item_tree(matrix: Floats, linkage: Linkage = "average") -> Floats:
    """SciPy's linkage matrix of the columns of a table of marks, which has NaN for a blank."""
    return correlation_tree(pairwise_correlations(matrix), linkage)


def correlation_tree(correlations: Floats, linkage: Linkage = "average") -> Floats:
    """The same from a table of correlations. A pair that has none counts as uncorrelated."""
    from scipy.cluster import hierarchy

    if len(correlations) < 2:
        return np.empty((0, 4))
    pairs = correlations[~np.tri(len(correlations), dtype=np.bool_)]
    distances = 1 - np.where(pairs == pairs, pairs, 0)
    return np.asarray(hierarchy.linkage(distances.clip(0), linkage))


def item_groups(merges: Floats, k: int = 0) -> Labels:
    """Each item's group at a cut into k, or at the widest gap that leaves two items a group on average."""
    items = len(merges) + 1
    if not k:
        k = widest_cut(merges, range(1, min(max(items // 2, 2), _MOST_SUGGESTED, items) + 1))
    labels: Labels = cuts(merges, [min(k, items)])[0]
    return labels
