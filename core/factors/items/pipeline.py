"""From a gradebook to the review of its items."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import get_args

import numpy as np

from core.arrays import Floats, Ints
from core.factors.consistency import Consistency
from core.factors.correlations import Correlations, correlate, moments
from core.factors.items import ItemOptions
from core.factors.items.flags import flag_items
from core.factors.items.gaps import compare_groups, dividing_attributes
from core.factors.items.result import (
    FEWEST_JUDGED,
    Fault,
    Flag,
    ItemAnalysis,
    ItemFigures,
    RatingScale,
    Review,
)
from core.factors.items.sets import Sets, find_sets, within_sets
from core.factors.marks import Marks, gather
from core.factors.reliability import consistency
from core.gradebook.model import Gradebook, counted
from core.gradebook.scales import scale_ends
from core.progress import Listener, Progress, Report, ignore, stage
from core.results import Recipe

_MOST_ITEMS = 2_000
_SMALL_CLASS = 60

type Link = tuple[float | None, tuple[float, float] | None, float | None]  # the end of an `ItemFigures`


def analyse_items(book: Gradebook, options: ItemOptions, recipe: Recipe, progress: Listener) -> ItemAnalysis:
    progress(Progress(0, "Preparing the marks"))
    marks = gather(book, options, _MOST_ITEMS)
    report = stage(progress, "Looking at each item", 0.4, 1)
    review = review_items(book, marks, options.by if options.checks else (), report)
    cautions = list(marks.cautions)
    if (students := review.students) < _SMALL_CLASS:
        cautions.append(
            f"With {counted(students, 'student')}, a discrimination can be off by "
            f"{min(1.8 / np.sqrt(students), 1):.1f} either way. An item is listed only where chance is an "
            "unlikely cause, so some faults will go unseen."
        )
    if unknown := sum(not item.max_points and item.kind not in ("binary", "ordinal") for item in marks.items):
        cautions.append(
            f"The file gives no maximum for {counted(unknown, 'item')}, so difficulty there is a share of "
            "the highest mark in the class."
        )
    shown = {item.key for column, item in enumerate(marks.items) if column not in marks.repeats}
    set_aside = tuple(entry for entry in marks.set_aside if entry.what != "item" or entry.key not in shown)
    return ItemAnalysis(recipe=recipe, cautions=tuple(cautions), review=review, set_aside=set_aside)


def review_items(
    book: Gradebook,
    marks: Marks,
    by: Sequence[str] | None,
    report: Report,
    loadings: Mapping[str, float] | None = None,
) -> Review:
    """`by` names the attributes whose groups are compared, and None chooses them.

    `loadings` are the items' on their own sets, where there are several. None looks for those.
    """
    values, (means, deviations), (lowest, highest) = marks.values, marks.moments, marks.ranges
    tops = {key: top for key, (_, top) in scale_ends(book).items()}
    maxima = [
        float(item.max_points or (1 if item.kind == "binary" else tops.get(item.key, top)))
        for item, top in zip(marks.items, highest.tolist(), strict=True)
    ]
    in_test = deviations > 0
    in_test[list(marks.repeats)] = False
    tested = values if in_test.all() else values.compress(in_test, axis=1)
    pearson = correlate(tested)
    keys = [item.key for item in compress(marks.items, in_test)]
    whole, links = _consistency(keys, tested, pearson, report)
    scales = []
    if keys and all(item.kind == "ordinal" for item in compress(marks.items, in_test)):
        sets = find_sets(pearson, len(values), 1)
        for scale, within in _scales(keys, tested, sets):
            scales.append(scale)
            links |= within
        # Surveys word some items in reverse on purpose, so there a loading's sign is no fault.
        loadings = {key: abs(loading) for key, loading in sets.clear_loadings(keys).items() if sets.count > 1}
    elif loadings is None:
        loadings = find_sets(pearson, len(values), 2).clear_loadings(keys)
    report(0.6)
    own = zip(marks.items, (values == values).sum(axis=0).tolist(), means.tolist(), maxima, strict=True)
    items = [
        ItemFigures(
            item.key,
            item.name,
            count,
            mean,
            top,
            mean / top if top > 0 and mean >= 0 else None,
            *links.get(item.key, ()),
        )
        for item, count, mean, top in own
    ]

    units = np.where(lowest >= 0, maxima, highest - lowest).clip(1e-12)
    attributes = dividing_attributes(book, marks.rows, by)
    groups, gaps = compare_groups(values / units, in_test, items, attributes)
    names = {item.key: item.name for item in items}
    flags = [
        *within_sets(flag_items(marks, items), loadings, names, len(values)),
        *(Flag(gap.key, names[gap.key], "gap", gap.sentence) for gap in gaps if gap.key is not None),
    ]
    flags.sort(key=lambda flag: get_args(Fault).index(flag.fault))
    return Review(len(values), tuple(items), whole, tuple(flags), groups, gaps, bool(loadings), tuple(scales))


def _scales(
    keys: Sequence[str], ratings: Floats, sets: Sets
) -> Iterator[tuple[RatingScale, dict[str, Link]]]:
    """In the order of their first items."""
    turned = sets.clear & (sets.loadings < 0) & (len(ratings) >= FEWEST_JUDGED)
    aligned = np.where(turned, -ratings, ratings)
    for home in dict.fromkeys(sets.homes.tolist()):
        inside = sets.homes == home
        own, members = aligned.compress(inside, axis=1), [*compress(keys, inside)]
        found, links = _consistency(members, own, correlate(own), ignore)
        yield RatingScale(tuple(members), tuple(compress(keys, inside & turned)), found), links


def _consistency(
    keys: Sequence[str], marks: Floats, pearson: Correlations, report: Report
) -> tuple[Consistency, dict[str, Link]]:
    """Also how each item goes with the rest, by key."""
    report(0.2)
    whole = consistency(pearson.covariances, len(marks))
    report(0.4)
    counts = pearson.shared.diagonal().astype(np.int64)
    if pearson.shared.min() < len(marks) / 2:
        item_rest, counts = _pooled_item_rest(marks)
        whole = replace(whole, item_rest=item_rest)
    intervals = map(_interval, whole.item_rest, counts.tolist(), strict=True)
    links = zip(whole.item_rest, intervals, whole.alpha_if_dropped, strict=True)
    return whole, dict(zip(keys, links, strict=True))


def _pooled_item_rest(marks: Floats) -> tuple[tuple[float | None, ...], Ints]:
    """Covariances from different students do not add up, so set each mark against its student's other marks.

    Also the number of students behind each correlation.
    """
    present = marks == marks
    centred, others = np.nan_to_num(marks - moments(marks)[0]), present.sum(axis=1, keepdims=True) - 1
    paired = present & (others > 0)
    rests = np.where(paired, (centred.sum(axis=1, keepdims=True) - centred) / others.clip(1), np.nan)
    own, rest = (_standard(table) for table in (np.where(paired, marks, np.nan), rests))
    counts, defined = paired.sum(axis=0), np.asarray(own.any(axis=0) & rest.any(axis=0))
    links = ((own * rest).sum(axis=0) / (counts - 1).clip(1)).clip(-1, 1).tolist()
    return tuple(r if known else None for r, known in zip(links, defined, strict=True)), counts


def _standard(marks: Floats) -> Floats:
    means, deviations = moments(marks)
    return np.nan_to_num((marks - means) / np.where(deviations > 0, deviations, np.inf))


def _interval(r: float | None, students: float) -> tuple[float, float] | None:
    if r is None or students <= 3:
        return None
    middle, reach = math.atanh(max(min(r, 0.9999), -0.9999)), 1.96 / math.sqrt(students - 3)
    return math.tanh(middle - reach), math.tanh(middle + reach)
