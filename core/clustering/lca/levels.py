"""Each item as a few answers. Fine marks are cut into levels, and rare categories are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.gradebook.model import Gradebook, Item, counted, shortened
from core.gradebook.preparation import Prepared

_CUT_LEVELS = 3
_MOST_LEVELS = 7  # of a scale that is kept as it is
_STUDENTS_PER_LEVEL = 5
_MOST_CATEGORIES = 12
_CUT_ROUNDS = 8
_NAMED = 3


@dataclass(frozen=True, eq=False)
class Answers:
    """`codes` number each item's answers from 0, with NaN for a blank.

    Answer `a` of item `i` is outcome `edges[i] + a`. Its row of `ranges` has the lowest and highest mark that
    it stands for, and NaN for pooled categories. `nominal` items have answers in no order.
    """

    codes: Floats
    edges: Ints
    ranges: Floats
    nominal: Mask
    cautions: tuple[str, ...]


def as_answers(book: Gradebook, prepared: Prepared) -> Answers:
    """From the prepared cells, in the file's own values."""
    items = [book.items[column] for column in prepared.columns.tolist()]
    blank = np.isnan(prepared.matrix)
    marks = np.where(blank, np.nan, book.scores[prepared.rows][:, prepared.columns])
    lowest, highest = np.fmin.reduce(marks), np.fmax.reduce(marks)
    top = marks == highest
    codes, ranges = (
        np.where(blank, np.nan, top),
        list(np.stack([lowest, highest], 1)[:, :, None].repeat(2, 2)),
    )
    cut, pooled = list[Item](), list[Item]()
    for column in np.flatnonzero(~(top | blank | (marks == lowest)).all(axis=0)).tolist():
        item, present = items[column], ~blank[:, column]
        own = marks[present, column]
        values, counts = np.unique(own, return_counts=True)
        levels = np.arange(len(values))
        if item.kind == "categories":
            if len(values) > _MOST_CATEGORIES:
                levels = np.minimum(np.argsort(-counts, kind="stable").argsort(), _MOST_CATEGORIES - 1)
                pooled.append(item)
        elif len(values) > max(min(_MOST_LEVELS, len(own) // _STUDENTS_PER_LEVEL), _CUT_LEVELS):
            levels = _natural_levels(values, counts)
            cut.append(item)
        codes[present, column] = levels[values.searchsorted(own)]
        ranges[column] = np.array([values[levels == level][[0, -1]] for level in range(levels.max() + 1)])
        if pooled and pooled[-1] is item:
            ranges[column][-1] = np.nan

    cautions = []
    if cut:
        cautions.append(
            f"Latent classes need a few answers to each item, so the marks of {_some(cut, len(items))} were "
            "cut into lower, middle and higher. k-means or a Gaussian mixture would use them in full."
        )
    if pooled:
        cautions.append(
            f"Beyond the {_MOST_CATEGORIES - 1} commonest answers to {_some(pooled, len(items))}, the rest "
            "count as one."
        )
    edges = np.cumsum([0, *map(len, ranges)])
    nominal = np.array([item.kind == "categories" for item in items]) & (np.diff(edges) > 2)
    return Answers(codes, edges, np.vstack(ranges), nominal, tuple(cautions))


def _natural_levels(values: Floats, counts: Ints) -> Ints:
    """Thirds of the class, with the cuts then moved as k-means would, so that they settle in any gaps."""
    below, sums = np.append(0, counts.cumsum()), np.append(0, (values * counts).cumsum())
    steps = np.arange(_CUT_LEVELS + 1)
    ends = below.searchsorted(steps * below[-1] / _CUT_LEVELS)
    for _ in range(_CUT_ROUNDS):
        # Each level keeps at least one value.
        ends = np.minimum(np.maximum.accumulate(ends - steps), len(values) - _CUT_LEVELS) + steps
        kept = ends.copy()
        means = np.diff(sums[ends]) / np.diff(below[ends])
        ends[1:-1] = values.searchsorted((means[1:] + means[:-1]) / 2)
        if (ends == kept).all():
            break
    return np.repeat(steps[:-1], np.diff(kept))


def _some(items: Sequence[Item], among: int) -> str:
    if len(items) > _NAMED:
        return "every item" if len(items) == among else counted(len(items), "item")
    return ", ".join(f"“{shortened(item.name, 40)}”" for item in items)
