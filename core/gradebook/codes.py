"""Numbers that are no marks: codes such as 999 or -1 for an absence, and slips such as 85 for 8.5."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.gradebook.choices import Choices
from core.gradebook.findings import listed_entries
from core.gradebook.model import Blank, Item
from core.gradebook.numbers import parse_number
from core.gradebook.text import as_word

_HIGH_CODES = (77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9999, 99999)
_LOW_CODES = (-1, -9, *(-code for code in _HIGH_CODES))
_RATING_CODE, _TOP_RATING, _FEWEST_RATINGS = 9, 5, 100
_GLANCE = 48  # students who rule out most items
_CLOSER_LOOK = 2_000
_FEWEST_MARKS, _FEWEST_UNSTATED, _FEWEST_STEPS, _LEAST_SLIP = 5, 8, 4, 20
# How many times the rest of its column a number must be. Extra credit does not come near.
_CODE_OVER_MAXIMUM, _FAR, _SLIP_OVER_MARKS = 1.5, 3, 4


@dataclass
class Codes:
    """By the item's place, what each code in it is worth; NaN for a blank. `words` is as in `Reading`."""

    worth: dict[int, dict[float, float]] = field(default_factory=lambda: defaultdict(dict))
    words: dict[str, float | None] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)

    def apply(self, at: int, values: Floats, blanks: NDArray[np.uint8]) -> None:
        """Put what the codes are worth in their place, in one item's cells."""
        for cells, value in [(values == code, value) for code, value in self.worth[at].items()]:
            values[cells], blanks[cells] = value, Blank.UNREADABLE if np.isnan(value) else Blank.NOT_BLANK


def find_codes(
    items: Sequence[Item], columns: Sequence[Floats] | Floats, ends: Floats, choices: Choices
) -> Codes:
    """`ends` has each item's lowest and highest number."""
    marked = [at for at, item in enumerate(items) if item.kind == "marks"]
    tops = {at: choices.max_points.get(items[at].key, items[at].max_points) or 0.0 for at in marked}
    found = _high_codes(columns, ends[:, 1], tops)
    if nines := _nines_among_ratings(columns, ends, tops):
        found[_RATING_CODE] = nines
    doubtful = _add_low_codes(columns, {at: ends[at, 0] for at in marked if ends[at, 0] < 0}, found)

    codes = Codes()
    chosen = {parse_number(as_word(word)): value for word, value in choices.word_values.items()}
    for code, value in chosen.items():
        if code is not None:
            places = found.pop(code, None) or doubtful.pop(code, None)
            _value(codes, code, places or [at for at in marked if (columns[at] == code).any()], value)
    for code, places in found.items():
        _value(codes, code, places, None)
    codes.words |= {f"{code:g}": code for code in doubtful}
    if listed := _listed(found, items, columns):
        codes.cautions.append(
            f"Read as blanks, being far from the other marks, like codes for an absence or slips: {listed}. "
            "Correct the file, or say on the Data page what a number is worth."
        )
    if listed := _listed(doubtful, items, columns):
        codes.cautions.append(
            f"Read as negative marks, since other marks are nearly as low: {listed}. If it is a code for an "
            "absence, empty its box on the Data page."
        )
    return codes


def without_likely_codes(values: Floats) -> Floats:
    """A first guess, for use before the items are known: NaN for a code that no mark out of 100 could be."""
    return np.where(
        np.isin(values, _LOW_CODES + _HIGH_CODES) & ((values < 0) | (values > 100)), np.nan, values
    )


def _high_codes(
    columns: Sequence[Floats] | Floats, highest: Floats, maxima: dict[int, float]
) -> dict[float, list[int]]:
    """Each number that stands far above the rest of some items, and those items."""
    found: dict[float, list[int]] = defaultdict(list)
    high = [at for at in maxima if highest[at] >= max(_LEAST_SLIP, _CODE_OVER_MAXIMUM * maxima[at])]
    if not high:
        return found
    first = np.array([columns[at][:_GLANCE] for at in high])
    spread = 2 * (first * _FAR > highest[high, None]).sum(axis=1) > (first > 0).sum(axis=1)
    usual_top = float(np.sort(highest[list(maxima)])[(len(maxima) - 1) // 2])
    for at, ordinary in zip(high, spread.tolist(), strict=True):
        if not ordinary or maxima[at] or (highest[at] > 100 and highest[at] in _HIGH_CODES):
            for number in _far_above(columns[at], maxima[at], usual_top):
                found[number].append(at)
    # A code that is plain in one item needs less proof in the others.
    for code in set(found).intersection(_HIGH_CODES):
        for at in high:
            if highest[at] == code and at not in found[code]:
                rest = columns[at][columns[at] < code]
                if 0 < _FAR * rest.max(initial=0) < code:
                    found[code].append(at)
    return found


def _nines_among_ratings(
    columns: Sequence[Floats] | Floats, ends: Floats, maxima: dict[int, float]
) -> list[int]:
    """Surveys write 9 for no answer. Marks out of 10 would not all miss the numbers between."""
    coded = [at for at in maxima if ends[at, 1] == _RATING_CODE and maxima[at] <= _TOP_RATING]
    if not coded or ends[list(maxima), 0].min() < 1:
        return []
    ratings = np.array([columns[at][:_CLOSER_LOOK] for at in maxima])
    ratings = ratings[ratings == ratings]
    if (
        len(ratings) < _FEWEST_RATINGS
        or not np.isin(ratings, [*range(1, _TOP_RATING + 1), _RATING_CODE]).all()
    ):
        return []
    return coded if all(_is_occasional(_RATING_CODE, columns[at]) for at in coded) else []


def _far_above(column: Floats, maximum: float, usual_top: float) -> list[float]:
    """The numbers above the lowest gap in a column that marks would not leave."""
    numbers, counts = np.unique(column[column > 0], return_counts=True)
    below = np.maximum(np.concatenate([[0], numbers[:-1]]), maximum)
    for gap in np.flatnonzero((numbers >= _LEAST_SLIP) & (numbers >= _CODE_OVER_MAXIMUM * below)).tolist():
        above, top = numbers[gap:].tolist(), float(below[gap])
        many, others = int(counts[gap:].sum()), int(counts[:gap].sum())
        # Minutes, counts and hard tests have long tails, while most marks gather near their top.
        gathered = 2 * counts[:gap][numbers[:gap] * 2 >= top].sum() > others
        if np.isin(above, _HIGH_CODES).all():
            # Without a maximum, 99 may be the one good mark out of 100, but 999 hardly is.
            enough = others >= 2 if above[0] > 100 else others >= max(_FEWEST_MARKS, many) and gathered
            far = bool(maximum) or (enough and above[0] >= _FAR * top)
        elif top < _FEWEST_MARKS or others < max(_FEWEST_MARKS, 4 * many):
            far = False
        elif maximum:
            far = above[0] > _FAR * top
        else:
            far = (
                gathered
                and others >= _FEWEST_UNSTATED
                and above[0] > max(_SLIP_OVER_MARKS * top, 2 * usual_top)
            )
        if far:
            return list(above)
    return []


def _add_low_codes(
    columns: Sequence[Floats] | Floats, lowest: dict[int, float], found: dict[float, list[int]]
) -> dict[float, list[int]]:
    """Add the negative numbers that are codes to `found`, and return those that could be marks as well."""
    doubtful: dict[float, list[int]] = {}
    coded = [at for at, low in lowest.items() if low in _LOW_CODES]
    # Unlike a question that is marked 4, 0 or -1, or a column of adjustments.
    graded = {at for at in coded if _has_many_steps(columns[at][:_CLOSER_LOOK]) or lowest[at] < -1}
    if not graded:
        return doubtful
    negatives = {at: set(np.unique(columns[at][columns[at] < 0]).tolist()) for at in coded}
    for code in _LOW_CODES:
        others = {at: numbers.difference(_LOW_CODES) for at, numbers in negatives.items() if code in numbers}
        alone = [at for at, numbers in others.items() if not numbers]
        if code < -_LEAST_SLIP:
            found[code] = [at for at, numbers in others.items() if _FAR * min(numbers, default=0) > code]
        # Where most such items have other negative numbers, it is negative marking.
        elif graded.intersection(alone) and 2 * len(alone) >= len(others) + len(lowest) - len(coded):
            apart = _stands_apart(code, np.concatenate([columns[at] for at in alone if at in graded]))
            places = [at for at in alone if at in graded or _is_occasional(code, columns[at])]
            (found if apart else doubtful)[code] = places
    return doubtful


def _has_many_steps(column: Floats) -> bool:
    return len(np.unique(column[column >= 0])) >= _FEWEST_STEPS


def _stands_apart(code: float, marks: Floats) -> bool:
    """Under negative marking, 0 occurs, and the marks just above it are commoner than those below it."""
    many, low = (marks == code).sum(), ((marks > 0) & (marks <= 2)).sum()
    return bool(code < -1 or 2 * many > low or (many > 2 and not (marks == 0).any()))


def _is_occasional(code: float, column: Floats) -> bool:
    return bool(4 * (column == code).sum() <= (column >= 0).sum() and (column > 0).any())


def _value(codes: Codes, code: float, places: list[int], value: float | None) -> None:
    for at in places:
        codes.worth[at][code] = np.nan if value is None else value
        codes.words[f"{code:.15g}"] = value


def _listed(found: dict[float, list[int]], items: Sequence[Item], columns: Sequence[Floats] | Floats) -> str:
    entries: dict[int, Counter[str]] = defaultdict(Counter)
    for code, places in found.items():
        for at in places:
            entries[at][f"{code:.15g}"] = int((columns[at] == code).sum())
    return listed_entries((items[at].name, entries[at]) for at in sorted(entries))
