"""Columns that say nothing new: copies of another, and totals of others. Each would make a false factor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.correlation import pairwise
from core.factors.correlations import moments
from core.gradebook.text import quoted
from core.sampling import sample_rows

_SAMPLE = 1_000
_SAME = 0.9995  # a correlation that only rounding keeps from 1
_FEWEST_STUDENTS = 8
_FEWEST_APART = 4  # students off an item's usual mark: with fewer, two items can agree by chance
_MOST_RELATIONS = 30
_MOST_FOR_RELATIONS = 500  # items
_MOST_FOR_RUNS = 200


@dataclass(frozen=True)
class Redundancy:
    """`reasons` is by column. `tied` columns determine each other, but none of them is a total."""

    reasons: dict[int, str]
    tied: list[list[int]]


def find_redundancy(marks: Floats, names: Sequence[str]) -> Redundancy:
    """Every column must have some spread."""
    marks = marks[sample_rows(len(marks), _SAMPLE)]
    found = Redundancy({}, [])
    if len(marks) < _FEWEST_STUDENTS:
        return found
    ordered = np.sort(marks, axis=0)
    pearson, _, both = pairwise(marks)
    counts = both.diagonal().astype(np.int64)
    apart = counts - (marks == ordered[counts // 2, np.arange(len(counts))]).sum(axis=0)
    telling = (apart >= _FEWEST_APART) & ((np.diff(ordered, axis=0) > 0).sum(axis=0) >= 2)
    shared = both >= np.maximum(0.8 * np.maximum.outer(counts, counts), _FEWEST_STUDENTS)
    # Two right/wrong items can agree throughout a small class.
    sure = telling | ((apart >= _FEWEST_APART) & (counts >= 20))
    for copy, original in np.argwhere(np.tril((np.abs(pearson) > _SAME) & shared & sure, -1)).tolist():
        how = "repeats" if pearson[copy, original] > 0 else "mirrors"
        found.reasons.setdefault(copy, f"It {how} “{names[original]}”")

    # A total either counts a blank as zero, or is blank itself.
    complete = marks[(marks == marks).all(axis=1)]
    tables = [
        np.where(marks == marks, marks, 0.0),
        *[complete] * (_FEWEST_STUDENTS <= len(complete) < len(marks)),
    ]
    for table in tables if len(names) <= _MOST_FOR_RELATIONS else ():
        means, deviations = moments(table)
        left = (deviations > 0) & (apart >= _FEWEST_APART)
        left[list(found.reasons)] = False
        for _ in range(_MOST_RELATIONS):
            (columns,) = left.nonzero()
            centred = table[:, columns] - means[columns]
            places, is_total = _relation(centred / deviations[columns]) or _run(centred) or (None, False)
            if places is None:
                break
            first, *others = columns[places].tolist()
            left[first] = False
            if is_total and telling[first]:
                found.reasons[first] = (
                    f"It is a total or average of {quoted([names[at] for at in others], 3)}"
                )
            elif table is tables[-1]:
                found.tied.append(sorted([first, *others]))
    return found


def _relation(standard: Floats) -> tuple[Ints, bool] | None:
    """The first columns that are in a linear relation, and whether the one put first is the others' total."""
    students = len(standard)
    if standard.shape[1] < 3:
        return None
    triangle = np.asarray(np.linalg.qr(standard[:, : students - 2], mode="r"))
    spare = students - 1 - np.arange(len(triangle))
    allowed = np.where(spare >= _FEWEST_STUDENTS, 4 * (1 - _SAME) * spare, 1e-12)
    (dependent,) = (triangle.diagonal() ** 2 < allowed).nonzero()
    if not len(dependent):
        return None
    last = dependent[0]
    weights = np.append(np.linalg.solve(triangle[:last, :last], triangle[:last, last]), -1)
    doubt = abs(triangle[last, last]) * np.linalg.norm(np.linalg.inv(triangle[:last, :last]), axis=1)
    (involved,) = (np.abs(weights) > np.append(1e-7 + 4 * doubt / np.sqrt(spare[last]), 0)).nonzero()
    for place in involved[::-1].tolist() if len(involved) > 2 else ():
        others = involved[involved != place]
        if (weights[others] * weights[place] < 0).all():
            return np.append(place, others), True
    return (np.roll(involved, 1), False) if len(involved) > 1 else None


def _run(centred: Floats) -> tuple[Ints, bool] | None:
    """With as many items as students any column fits the others, so look for plain sums of neighbours."""
    students, items = centred.shape
    if not students - _FEWEST_STUDENTS <= items <= _MOST_FOR_RUNS:
        return None
    sums = np.column_stack([np.zeros(students), centred.cumsum(axis=1)])
    starts, ends = np.triu_indices(items + 1, 2)
    products, with_sums = sums.T @ sums, centred.T @ sums
    squares = products[starts, starts] + products[ends, ends] - 2 * products[starts, ends]
    for item, own in enumerate((centred**2).sum(axis=0)):
        inside, with_run = (starts <= item) & (item < ends), with_sums[item, ends] - with_sums[item, starts]
        spreads = (squares - inside * (2 * with_run - own)).clip(1e-9 * own)
        fits = (with_run - inside * own) / np.sqrt(own * spreads) * (ends - starts - inside >= 2)
        if fits[best := fits.argmax()] > _SAME:
            run = np.arange(starts[best], ends[best])
            return np.append(item, run[run != item]), True
    return None
