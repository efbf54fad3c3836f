"""What each cluster looks like, in the file's own units and in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.result import Solution
from core.gradebook.model import Gradebook, Item, shortened
from core.gradebook.preparation import Prepared

# In standard deviations of the class.
_NOTABLE = 0.45
_LEANING = 0.25
_NAMED_ITEMS = 3


@dataclass(frozen=True, eq=False)
class Profiles:
    """A row a cluster and a column an item. A mean is NaN where nobody in the cluster has a mark.

    `gaps` is the distance from the class's mean in its standard deviations.
    """

    items: tuple[Item, ...]
    sizes: tuple[int, ...]
    means: Floats
    counts: Floats
    class_means: Floats
    gaps: Floats
    descriptions: tuple[str, ...]


def cluster_profiles(book: Gradebook, prepared: Prepared, solution: Solution) -> Profiles:
    """The profiles of one solution, from the very marks that it used."""
    items = tuple(book.items[column] for column in prepared.columns)
    labels = solution.labels[prepared.rows]
    scores = book.scores[np.ix_(prepared.rows, prepared.columns)]
    scores[np.isnan(prepared.matrix)] = np.nan
    means, counts = cluster_means(scores, labels, solution.k)
    (class_means,), class_counts = cluster_means(scores, np.minimum(labels, 0), 1)
    squares = np.nansum((scores[labels >= 0] - class_means) ** 2, axis=0)
    deviations = np.sqrt(squares / np.maximum(class_counts[0] - 1, 1))
    gaps = (means - class_means) / np.where(deviations > 0, deviations, np.inf)
    descriptions = tuple(_describe(items, row) for row in gaps) if solution.k > 1 else ("The whole class.",)
    return Profiles(items, solution.sizes, means, counts, class_means, gaps, descriptions)


def cluster_means(values: Floats, labels: Labels, k: int) -> tuple[Floats, Floats]:
    """Each cluster's mean of each column over the cells that exist, and the number of those cells."""
    sums, counts = np.empty((2, k, values.shape[1]))
    for cluster in range(k):
        members = values[labels == cluster]
        sums[cluster], counts[cluster] = np.nansum(members, axis=0), (~np.isnan(members)).sum(axis=0)
    return sums / np.where(counts > 0, counts, np.nan), counts


def _describe(items: Sequence[Item], gaps: Floats) -> str:
    """Words about the work, never about the children."""
    known = gaps[~np.isnan(gaps)]
    higher = [items[column].name for column in np.argsort(-gaps, kind="stable") if gaps[column] >= _NOTABLE]
    lower = [items[column].name for column in np.argsort(gaps, kind="stable") if gaps[column] <= -_NOTABLE]
    for word, sign, ahead, behind in (("Higher", 1, higher, lower), ("Lower", -1, lower, higher)):
        leaning = int((sign * known >= _LEANING).sum())
        if not behind and len(known) > _NAMED_ITEMS and leaning >= 0.75 * len(known):
            extent = "every item" if leaning == len(gaps) else "most items"
            if not ahead:
                return f"A little {word.lower()} than the class average on {extent}."
            return f"{word} than the class average on {extent}, most of all on {_listed(ahead[:2])}."
    if not higher and not lower:
        return "Close to the class average on every item."
    if higher and lower:
        return f"Higher than the class average on {_listed(higher)}; lower on {_listed(lower)}."
    others = np.abs(known[np.abs(known) < _NOTABLE])
    rest = "; close to it on the rest" if len(others) and others.max() < _LEANING else ""
    return f"{'Higher' if higher else 'Lower'} than the class average on {_listed(higher + lower)}{rest}."


def _listed(names: Sequence[str]) -> str:
    shown = [shortened(name, 36) for name in names[:_NAMED_ITEMS]]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
