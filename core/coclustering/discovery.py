"""Topics from the marks: items that go together once each student's general level is taken out."""

import numpy as np

from core.agreement import crosstab
from core.arrays import Floats, Labels, Mask
from core.coclustering.look_alikes import by_level, look_alike
from core.coclustering.reteach_result import Suggestion
from core.coclustering.source import scores_of
from core.coclustering.table import Table
from core.coclustering.topics import shared_opening
from core.correlation import pairwise_correlations
from core.errors import InputError
from core.gradebook.model import Gradebook, unique_keys
from core.options import Options
from core.progress import Report, ignore

FEWEST_STUDENTS = 50
_FEWEST_ITEMS, _MOST_ITEMS = 4, 300
_SAMPLE_CELLS, _MOST_STUDENTS = 150_000, 3_000
_FEWEST_SHARED = 20  # students, for a correlation to count
_DRAWS = 19
_MARGIN = 1.15  # over the strongest look-alike
_RESAMPLES = 20
_FIRM = 0.7  # a topic's mean overlap with its likeness in a resample
_JOINING_TIE = 0.02
_LEAST_TIE = 0.05  # how much more a topic's items correlate with each other than with the rest


def suggest_topics(book: Gradebook, options: Options, report: Report = ignore) -> Suggestion:
    """Only topics that look-alikes with one ability do not show, and that come back in resamples."""
    too_few = Suggestion(reason=f"It takes about {FEWEST_STUDENTS} students to find topics in the marks.")
    if len(book.students) < FEWEST_STUDENTS:
        return too_few
    wrong_width = Suggestion(
        reason=f"Topics are sought among {_FEWEST_ITEMS} to {_MOST_ITEMS} items with marks."
    )
    if len(options.items or book.items) > _MOST_ITEMS:
        return wrong_width
    try:
        source = scores_of(book, options)
    except InputError:
        return Suggestion(reason="Too few marks differ for topics to be found in them.")
    students, items = source.table.shape
    if students < FEWEST_STUDENTS:
        return too_few
    if items < _FEWEST_ITEMS or book.items[source.columns[0]].kind == "counts":
        return wrong_width

    table = by_level(source.table, min(_SAMPLE_CELLS // items, _MOST_STUDENTS), options.seed)
    residuals = _residuals(table)
    ties = _ties(residuals)
    strength = _strength(ties)
    for draw in range(_DRAWS):
        report(draw / _DRAWS)
        if _MARGIN * _strength(_ties(_residuals(look_alike(table, options.seed * 100 + draw)))) >= strength:
            return Suggestion(reason="The marks show no topics: one general level accounts for them.")

    labels = _families(ties)
    firm = _firmness(residuals, labels, options.seed) >= _FIRM
    families = [np.flatnonzero(labels == label) for label in dict.fromkeys(labels.tolist()) if firm[label]]
    members = [
        [book.items[column] for column in source.columns[family].tolist()]
        for family in families
        if 1 < len(family) < items and _tie(ties, labels == labels[family[0]]) >= _LEAST_TIE
    ]
    if not members:
        return Suggestion(
            reason="The marks hint at topics, but not firmly enough to say which items they hold."
        )
    names = unique_keys([shared_opening(each) or f"Topic {at}" for at, each in enumerate(members, 1)])
    return Suggestion(
        {name: [item.key for item in each] for name, each in zip(names, members, strict=True)},
        "Students who do better than their level on one item of such a topic do so on the others too.",
    )


def _residuals(table: Table) -> Floats:
    """What a cubic in the student's level leaves of each mark. A straight line would pair the hard items."""
    marks = table.dense()
    present = (marks == marks).astype(np.float64)
    level = table.levels / max(float(table.levels.std()), 1e-9)
    powers = np.vander(level.clip(-3, 3), 4)
    squares = (present.T @ (powers[:, :, None] * powers[:, None]).reshape(-1, 16)).reshape(-1, 4, 4)
    weights = np.linalg.solve(squares + 1e-6 * np.eye(4), (np.nan_to_num(marks).T @ powers)[..., None])
    return np.asarray(marks - powers @ weights[..., 0].T)


def _ties(residuals: Floats) -> Floats:
    """Correlations, less what is usual for each of the two items.

    The level was taken from the same marks, which pushes all correlations down, and some items' more.
    """
    present = (residuals == residuals).astype(np.float64)
    ties = pairwise_correlations(residuals)
    known = (present.T @ present >= _FEWEST_SHARED) & (ties == ties) & ~np.eye(len(ties), dtype=np.bool_)
    ties = np.where(known, ties - (ties[known].mean() if known.any() else 0), 0.0)
    usual = ties.sum(axis=1) / np.maximum(known.sum(axis=1) - 1, 1)
    return np.where(known, ties - usual[:, None] - usual, 0.0)


def _strength(ties: Floats) -> float:
    return float(np.linalg.eigvalsh(ties)[-1])


def _families(ties: Floats) -> Labels:
    """Average linkage, for as long as what is joined goes together more than items do on average."""
    from scipy.cluster.hierarchy import fcluster, linkage

    merges = linkage(4 - ties[np.triu_indices(len(ties), 1)], "average")
    return np.asarray(fcluster(merges, 4 - _JOINING_TIE, "distance") - 1, np.int32)


def _firmness(residuals: Floats, labels: Labels, seed: int) -> Floats:
    generator = np.random.default_rng(seed)
    overlaps = []
    for _ in range(_RESAMPLES):
        both = crosstab(labels, _families(_ties(generator.choice(residuals, len(residuals)))))
        overlaps.append((both / (both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both)).max(axis=1))
    return np.asarray(np.mean(overlaps, axis=0))


def _tie(ties: Floats, inside: Mask) -> float:
    size = int(inside.sum())
    return float(ties[inside][:, inside].sum() / (size * (size - 1)) - ties[inside][:, ~inside].mean())
