"""Gaps between sections or exam versions: over all items, and on single items at the same overall level."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtr

from core.arrays import Floats, Ints, Mask
from core.errors import InputError
from core.factors.correlations import moments
from core.factors.items.result import Gap, Group, ItemFigures
from core.gradebook.guards_sections import SECTION_HEADING
from core.gradebook.model import Gradebook
from core.results import plain

type Groups = dict[str, Mask]  # a value -> its students

_VERSION_HEADING = re.compile(r"\b(exam|variant|paper|booklet|sitting)s?\b", re.IGNORECASE)
_FEWEST_STUDENTS = 5
_MOST_GROUPS = 30
_MOST_ATTRIBUTES = 4
_RISK = 0.05
# A gap must also be large enough to matter, as a share of full marks.
_LEAST_ITEM_GAP, _LEAST_OVERALL_GAP = 0.08, 0.03


def dividing_attributes(book: Gradebook, rows: Ints, wanted: Sequence[str] | None) -> dict[str, Groups]:
    """The groups of the wanted attributes, or else of those that name a section or a version."""
    if unknown := [heading for heading in wanted or () if heading not in book.attributes]:
        remedy = f"Choose from: {', '.join(book.attributes)}." if book.attributes else "The file has none."
        raise InputError(f"There is no attribute “{unknown[0]}” to compare by. {remedy}")
    named = [
        heading
        for heading in book.attributes
        if any(pattern.search(heading.replace("_", " ")) for pattern in (SECTION_HEADING, _VERSION_HEADING))
    ]
    found: dict[str, Groups] = {}
    for heading in named[:_MOST_ATTRIBUTES] if wanted is None else wanted:
        values = np.array(book.attributes[heading], dtype=object)[rows]
        sizes = Counter(filter(None, values.tolist())).most_common(_MOST_GROUPS)
        groups = {value: values == value for value, size in sorted(sizes) if size >= _FEWEST_STUDENTS}
        if len(groups) > 1:
            found[heading] = groups
    return found


def compare_groups(
    shares: Floats, in_test: Mask, items: Sequence[ItemFigures], attributes: Mapping[str, Groups]
) -> tuple[tuple[Group, ...], tuple[Gap, ...]]:
    """The groups' difficulties, and the gaps that survive Bonferroni's correction for all comparisons."""
    groups, gaps, comparisons = [], [], 0
    tested = [item for item, kept in zip(items, in_test, strict=True) if kept]
    for heading, members in attributes.items():
        for value, inside in members.items():
            theirs = shares[inside]
            means = np.where((theirs == theirs).any(axis=0), moments(theirs)[0], np.nan)
            groups.append(Group(heading, value, len(theirs), tuple(plain(means))))
        grouped = np.any(list(members.values()), axis=0)
        within = {value: inside[grouped] for value, inside in members.items()}
        for gap in _compare(shares[grouped][:, in_test], tested, heading, within):
            comparisons += 1
            if gap.p < _RISK and abs(gap.size) >= (
                _LEAST_OVERALL_GAP if gap.key is None else _LEAST_ITEM_GAP
            ):
                gaps.append(gap)
    paid = [replace(gap, p=gap.p * comparisons) for gap in gaps if gap.p * comparisons < _RISK]
    return tuple(groups), tuple(sorted(paid, key=lambda gap: -abs(gap.size)))


def _compare(shares: Floats, items: Sequence[ItemFigures], heading: str, groups: Groups) -> Iterator[Gap]:
    """Every comparison that can be made. Two groups make one, which is told of the second."""
    present = shares == shares
    centred = np.nan_to_num(shares - moments(shares)[0])
    compared = list(groups.items())[len(groups) == 2 :]
    insides = [inside for _, inside in compared]
    # An item that only one group had says nothing about how the groups compare.
    common = (
        np.sum([present[inside].sum(axis=0) >= _FEWEST_STUDENTS for inside in groups.values()], axis=0) > 1
    )
    counts = present[:, common].sum(axis=1, keepdims=True)
    levels = centred[:, common].sum(axis=1, keepdims=True) / counts.clip(1)
    overall = _contrasts(levels, counts > 0, np.ones_like(levels), insides)
    by_item = _item_contrasts(centred, present, common, insides)
    for place, (value, _) in enumerate(compared):
        ours, theirs = (
            _label(heading, value),
            _label(heading, next(iter(groups))) if len(groups) == 2 else "the rest",
        )
        for item, size, p in zip(
            [None, *items], *np.hstack([overall[place], by_item[place]]).tolist(), strict=True
        ):
            if p == p:
                side = "above" if size > 0 else "below"
                gap = f"{ours} is {abs(size) * 100:.0f} percentage points {side} {theirs}"
                where = (
                    "on this item, among students with the same overall marks" if item else "over all items"
                )
                yield Gap(heading, value, item.key if item else None, size, p, f"{gap} {where}.")


def _item_contrasts(centred: Floats, present: Mask, common: Mask, insides: Sequence[Mask]) -> Floats:
    """An item with a gap shifts the overall level and so gives the others false gaps. Take out the worst."""
    anchors = common.copy()
    found = np.full((len(insides), 2, len(common)), np.nan)
    for _ in range(4 if common.sum() >= 3 else 0):
        levels = centred @ anchors / (present @ anchors.astype(np.float64)).clip(1)
        standard = (levels - levels.mean()) / max(levels.std(), 1e-12)
        again = _contrasts(centred, present, np.vander(standard, 3), insides)
        found[:, :, anchors] = again[:, :, anchors]
        clear = (found[:, 1] * found[:, 1].size < _RISK) & anchors
        sizes = np.where(clear, np.abs(found[:, 0]), 0).max(axis=0)
        if sizes.max() < _LEAST_ITEM_GAP or anchors.sum() <= 3:
            break
        anchors[sizes.argmax()] = False
    return found


def _contrasts(marks: Floats, present: Mask, basis: Floats, insides: Sequence[Mask]) -> Floats:
    """By group, the size and p of its coefficient when each column is regressed on it and on the basis.

    `marks` has zeros for blanks. NaN where either side has too few students.
    """
    weights, width = present.astype(np.float64), basis.shape[1]
    squares = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
    inverses = np.linalg.pinv((weights.T @ squares).reshape(-1, width, width), hermitian=True, rcond=1e-10)
    left = (marks - basis @ np.einsum("jab,jb->aj", inverses, marks.T @ basis)) * weights
    students, unexplained = weights.sum(axis=0), (left**2).sum(axis=0)
    found = np.full((len(insides), 2, marks.shape[1]), np.nan)
    for place, inside in enumerate(insides):
        ours, sums = weights[inside].sum(axis=0), weights[inside].T @ basis[inside]
        room = ours - np.einsum("ja,jab,jb->j", sums, inverses, sums)
        able = (np.minimum(ours, students - ours) >= _FEWEST_STUDENTS) & (room > 0.5) & (unexplained > 1e-12)
        n, ours, room, total = students[able], ours[able], room[able], unexplained[able]
        pull, inner = left[inside].sum(axis=0)[able], (left[inside] ** 2).sum(axis=0)[able]
        # The groups may differ in spread, so the larger of the pooled and Welch's variance is used.
        welch = (1 - ours / n) * inner / ours + ours / n * (total - inner) / (n - ours)
        explained = (pull**2 / (room * np.maximum(total, welch * n))).clip(max=1 - 1e-12)
        spare = n - width - 1
        found[place][:, able] = pull / room, 2 * stdtr(spare, -np.sqrt(spare * explained / (1 - explained)))
    return found


def _label(heading: str, value: str) -> str:
    capitalised = heading[:1].upper() + heading[1:]
    return value if heading.casefold() in value.casefold() else f"{capitalised} “{value}”"
