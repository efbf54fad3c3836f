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

    A factor raises an answer's logit by `weights[answer]` times the slope `slots[answer]`: ordered answers
    share one. `values` are the answers' steps, or NaN where they have no order.
    """

    codes: Labels
    firsts: Ints
    slots: Ints
    weights: Floats
    values: Floats
    answers: tuple[tuple[str, ...], ...]
    treated_as: tuple[str, ...]

    def parameters(self, k: int) -> int:
        """How many are free, with k factors."""
        slopes = np.maximum(self.slots[self.firsts[1:] - 1] - self.slots[self.firsts[:-1]], 1).sum()
        return int(k + self.firsts[-1] - len(self.answers) + k * slopes)


def encode(marks: Floats, items: Sequence[Item], choice: str) -> Coding:
    """Left to itself, it imposes no order on categories, nor on three bare numbers, which may be codes."""
    codes, firsts = np.empty(marks.shape, np.int32), [0]
    slots: list[int] = []
    weights, values, answers, treated_as = [], [], [], []
    for column, item in enumerate(items):
        present = ~np.isnan(marks[:, column])
        own, words, banded = _answers(marks[present, column], item)
        codes[present, column] = firsts[-1] + own
        size, slot = len(words), slots[-1] + 1 if slots else 0
        firsts.append(firsts[-1] + size)
        unordered = size > 2 and (choice == "nominal" or (choice == "auto" and item.kind == "categories"))
        doubtful = size == 3 and item.kind == "marks" and not item.max_points and not banded
        free, steps = unordered or (doubtful and choice == "auto"), np.arange(size, dtype=float)
        slots += range(slot, slot + size) if free else [slot] * size
        weights.append(np.ones(size) if free else (steps - own.mean()) / (2 * own.std()))
        values.append(np.full(size, np.nan) if unordered else steps)
        answers.append(words)
        treated_as.append("bands" if banded else "binary" if size == 2 else "nominal" if free else "ordinal")
    codes[np.isnan(marks)] = firsts[-1]
    numbers = np.array(firsts), np.array(slots), np.concatenate(weights), np.concatenate(values)
    return Coding(codes, *numbers, tuple(answers), tuple(treated_as))


def _answers(marks: Floats, item: Item) -> tuple[Ints, tuple[str, ...], bool]:
    values, own, counts = np.unique(marks, return_inverse=True, return_counts=True)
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
