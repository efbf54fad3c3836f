"""Reasons to look at an item again that chance would seldom give, even in a small class.

The textbook rule, a discrimination under 0.2, doubts some item of most sound quizzes in a class of 25.
"""

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
from scipy.special import betaincinv, ndtri

from core.arrays import Floats
from core.factors.items.result import FEWEST_JUDGED, Fault, Flag, ItemFigures
from core.factors.marks import Marks

_RISK = 0.05  # of listing any sound item, shared among the items
_WEAK = 0.15  # a discrimination
_HARD, _EASY = 0.25, 0.95  # difficulties
_FEWEST_APART = 3  # students off an item's usual mark


def flag_items(marks: Marks, figures: Sequence[ItemFigures]) -> list[Flag]:
    """Within each fault, the clearest case comes first."""
    found = [*_out_of_step(marks, figures), *_extreme(marks, figures)]
    found += [(column, "repeats", f"{reason}.") for column, reason in marks.repeats.items()]
    return [Flag(figures[column].key, figures[column].name, fault, reason) for column, fault, reason in found]


def _out_of_step(marks: Marks, figures: Sequence[ItemFigures]) -> Iterator[tuple[int, Fault, str]]:
    """Items that go with the rest clearly less than is usual in this test, or clearly against it."""
    shares = _rarer_shares(marks)
    judged = [
        (column, item.discrimination, item.interval, shares[column])
        for column, item in enumerate(figures)
        if item.discrimination is not None and item.interval and item.students >= FEWEST_JUDGED
    ]
    if len(judged) < 3:
        return
    columns, links, intervals, rarer = (np.array(part) for part in zip(*judged, strict=True))
    # A right/wrong item that nearly all get right cannot correlate as highly as others do.
    ceilings = np.fmin(np.exp(-(ndtri(rarer) ** 2) / 2) / np.sqrt(2 * np.pi * rarer * (1 - rarer)), 1)
    expected = min(max(median((links / ceilings).tolist()), 0), 0.7) * ceilings
    errors = np.diff(np.arctanh(intervals))[:, 0] / (2 * 1.96)
    standing = np.arctanh(links.clip(-0.9999, 0.9999))
    clear = (standing - np.arctanh(expected)) / errors < ndtri(_RISK / len(judged))
    for place in np.argsort(links, kind="stable").tolist():
        column, r = int(columns[place]), links[place]
        if r >= _WEAK or not clear[place] or rarer[place] * figures[column].students < _FEWEST_APART - 0.5:
            continue
        if standing[place] / errors[place] < ndtri(0.05) and r < -0.1:
            remedy = "Check its answer key" if rarer[place] > 0 else "Check how it was marked or entered"
            yield (
                column,
                "backwards",
                (
                    f"Students who are higher on the other items tend to be lower on this one "
                    f"(discrimination {r:.2f}). {remedy}, or whether it is worded in reverse."
                ),
            )
        else:
            yield (
                column,
                "unrelated",
                (
                    f"Marks here do not follow the other items (discrimination {r:.2f}, where about "
                    f"{expected[place]:.2f} is usual here). It may be unclear, wrongly marked, or about "
                    "something else."
                ),
            )


def _extreme(marks: Marks, figures: Sequence[ItemFigures]) -> Iterator[tuple[int, Fault, str]]:
    for column in sorted(range(len(figures)), key=lambda column: figures[column].difficulty or 0):
        item, kind = figures[column], marks.items[column].kind
        if item.students < 2 or column in marks.repeats:
            continue
        lowest, highest = marks.ranges[0][column], marks.ranges[1][column]
        is_work = kind == "binary" or (kind == "marks" and marks.items[column].max_points)
        if lowest == highest == 0:
            yield (
                column,
                "hard",
                "Everyone has zero. Check its answer key, and whether it was taught or is due yet.",
            )
        elif lowest == highest:
            full = "got it right" if kind == "binary" else "has full marks"
            outcome = full if is_work and item.difficulty == 1 else "has the same mark"
            yield column, "same", f"Everyone {outcome}, so it does not tell students apart."
        elif is_work and item.difficulty is not None and item.difficulty < 1:
            # Exact limits for right/wrong items. Part marks vary less, so for them these are cautious.
            right, wrong = item.students * item.difficulty, item.students * (1 - item.difficulty)
            if item.difficulty < _HARD - 0.1 and betaincinv(right + 1, wrong, 0.95) < _HARD:
                earned = (
                    f"Only {right:,.0f} of {item.students:,} got it right"
                    if kind == "binary"
                    else f"The class earned only {item.difficulty:.0%} of its marks"
                )
                yield (
                    column,
                    "hard",
                    f"{earned}. Check its answer key, and whether it was taught or is due yet.",
                )
            elif item.difficulty > _EASY and betaincinv(right, wrong + 1, 0.05) > _EASY:
                yield column, "same", "Nearly everyone has full marks, so it hardly tells students apart."


def _rarer_shares(marks: Marks) -> Floats:
    """The share of students with the rarer mark of each item that has only two. NaN for any other item."""
    low, high, every = ((marks.values == wanted).sum(axis=0) for wanted in (*marks.ranges, marks.values))
    return np.where(low + high == every, np.minimum(low, high) / every, np.nan)
