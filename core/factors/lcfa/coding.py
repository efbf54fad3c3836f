"""Marks as numbered answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Labels
from core.errors import InputError
from core.factors.keeping import MOST_STEPS
from core.gradebook.model import Item

BANDS = 4  # for marks with more than `MOST_STEPS` different values
_MOST_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Coding:
    """Item j has the answers `firsts[j]` up to `firsts[j + 1]`. A blank has the number after the last answer.

    A factor raises an answer's logit by `steps[answer]` times the slope `slots[answer]`: ordered answers
    share one. `values` are the answers' places, or NaN where they have no order. `spreads` has each slope's
    standard deviation of steps.
    """

    codes: Labels
    firsts: Ints
    slots: Ints
    steps: Floats
    values: Floats
    spreads: Floats
    answers: tuple[tuple[str, ...], ...]
    treated_as: tuple[str, ...]

    def parameters(self, k: int) -> int:
        """How many are free, with k factors."""
        slopes = np.maximum(self.slots[self.firsts[1:] - 1] - self.slots[self.firsts[:-1]], 1).sum()
        return int(k + self.firsts[-1] - len(self.answers) + k * slopes)


def encode(marks: Floats, items: Sequence[Item], choice: str) -> Coding:
    """Left to itself, it imposes no order on categories, nor on three bare numbers, which may be codes."""
    codes, firsts = np.empty(marks.T.shape, np.int32), [0]
    slots: list[int] = []
    spreads: list[float] = []
    steps, values, answers, treated_as = [], [], [], []
    for own_codes, column, item in zip(codes, marks.T.copy(), items, strict=True):
        present = column == column
        own, words, banded = _answers(column[present], item)
        own_codes[present] = firsts[-1] + own
        size, slot = len(words), slots[-1] + 1 if slots else 0
        firsts.append(firsts[-1] + size)
        unordered = size > 2 and (choice == "nominal" or (choice == "auto" and item.kind == "categories"))
        doubtful = size == 3 and item.kind == "marks" and not item.max_points and not banded
        free, places = unordered or (doubtful and choice == "auto"), np.arange(size, dtype=float)
        slots += range(slot, slot + size) if free else [slot] * size
        steps.append(np.ones(size) if free else places)
        spreads += [0.5] * size if free else [own.std()]
        values.append(np.full(size, np.nan) if unordered else places)
        answers.append(words)
        treated_as.append("bands" if banded else "binary" if size == 2 else "nominal" if free else "ordinal")
    codes = np.where(np.isnan(marks), np.int32(firsts[-1]), codes.T.copy())
    numbers = (
        np.array(firsts),
        np.array(slots),
        np.concatenate(steps),
        np.concatenate(values),
        np.array(spreads),
    )
    return Coding(codes, *numbers, tuple(answers), tuple(treated_as))


def _answers(marks: Floats, item: Item) -> tuple[Ints, tuple[str, ...], bool]:
    values, counts = np.unique(marks, return_counts=True)
    own = values.searchsorted(marks)
    if item.kind == "categories" and len(values) > _MOST_CATEGORIES:
        raise InputError(
            f"“{item.name}” has {len(values):,} different answers, and the limit is {_MOST_CATEGORIES}. "
            "Leave that item out."
        )
    known = {value: word for word, value in item.levels}
    words = [known.get(value, f"{value:g}") for value in values.tolist()]
    if item.kind == "categories" or len(values) <= MOST_STEPS:
        return own, tuple(words), False
    # By the middle of each value's ranks, so that ties stay together and there are always two bands.
    middles = (counts.cumsum() - counts / 2) / len(marks)
    _, lows, bands = np.unique((middles * BANDS).astype(int), return_index=True, return_inverse=True)
    spans = zip(lows, [*(lows[1:] - 1), len(values) - 1], strict=True)
    names = (words[low] if low == high else f"{words[low]} to {words[high]}" for low, high in spans)
    return bands[own], tuple(names), True
