"""Which activities count as the same state. A chain over hundreds of them could never be estimated."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Ints
from core.clustering.mixtures.race import Starts
from core.errors import InputError
from core.gradebook.model import Item, counted, shortened

_COVERED = 0.8  # of all events, by the commonest activities, for the rest to be lumped together
_MOST_BUNDLED = 600
_BUNDLES = 12
_RESTARTS = 10
_OTHER = "Other activities"
_NUMBER = re.compile(r"[\s#_.-]*\d+[a-z]?\b|[\s#_.-]*\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class States:
    """`of_item` is each activity's state. `cautions` say how activities were merged."""

    names: tuple[str, ...]
    of_item: Ints
    cautions: tuple[str, ...] = ()


def find_states(items: Sequence[Item], before: Ints, after: Ints, wanted: str, most: int) -> States:
    """At most `most` states, for steps from the items `before` to the items `after`."""
    states = States(tuple(item.name for item in items), np.arange(len(items)))
    if wanted == "kinds" or (wanted == "auto" and len(items) > most):
        kinds, of_item = np.unique([_kind(item) for item in items], return_inverse=True)
        if len(kinds) > 1 and (wanted == "kinds" or 2 < len(kinds) <= len(items) / 2):
            caution = f"The {len(items):,} activities are read as {counted(len(kinds), 'kind')} of activity."
            states = States(tuple(kinds.tolist()), of_item, (caution,) * (len(kinds) < len(items)))
        elif wanted == "kinds":
            raise InputError(
                "The log does not sort its activities into several kinds. Give it a column “Category”, or "
                "choose steps between activities."
            )
    if len(states.names) <= most:
        return states
    fewer = _merged(states.names, states.of_item[before], states.of_item[after], most)
    return States(fewer.names, fewer.of_item[states.of_item], states.cautions + fewer.cautions)


def _kind(item: Item) -> str:
    """Its category, or else what its name says: `Quiz: Cells` and `Quiz 3` are quizzes."""
    return item.category or _NUMBER.sub("", item.name.partition(":")[0]).strip() or _OTHER


def _merged(names: Sequence[str], before: Ints, after: Ints, most: int) -> States:
    visits = np.bincount(np.append(before, after), minlength=len(names))
    order = np.argsort(-visits, kind="stable")
    ranks = order.argsort()
    if visits[order[: most - 1]].sum() >= _COVERED * visits.sum():
        caution = f"Beyond the {most - 1} commonest activities, the rest count as “{_OTHER}”."
        return States(
            (*(names[at] for at in order[: most - 1]), _OTHER), np.minimum(ranks, most - 1), (caution,)
        )

    size = min(len(names), _MOST_BUNDLED)
    bundles = _bundles(ranks[before], ranks[after], size, min(most, _BUNDLES) - (size < len(names)))
    of_rank = np.append(bundles, np.full(len(names) - size, bundles.max() + 1))
    titles = []
    for first, count in zip(*np.unique(of_rank, return_index=True, return_counts=True)[1:], strict=True):
        titles.append(shortened(names[order[first]], 24) + f" and {count - 1:,} more" * bool(count > 1))
    caution = (
        f"{len(names):,} activities are too many to follow one by one, so those with similar ones before "
        f"and after them were bundled into {len(titles)}. To choose the bundles, add a column “Category”."
    )
    return States(tuple(titles), of_rank[ranks], (caution,))


def _bundles(before: Ints, after: Ints, size: int, bundles: int) -> Ints:
    """k-means on the correspondence analysis of the whole class's steps. Who took them plays no part."""
    inside = (before < size) & (after < size)
    steps = np.bincount(before[inside] * size + after[inside], minlength=size**2).reshape(size, size)
    table = np.hstack([steps, steps.T]) + 0.1 / size
    rows, columns = table.sum(axis=1, keepdims=True), table.sum(axis=0)
    excess = (table - rows * columns / table.sum()) / np.sqrt(rows * columns)
    strengths, axes = np.linalg.eigh(excess @ excess.T)
    places = axes[:, -bundles:] * strengths[-bundles:]
    places /= np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
    labels = Starts(places - places.mean(axis=0), bundles, _RESTARTS, 0).by_kmeans(bundles)[0]
    return np.unique(labels, return_inverse=True)[1]
