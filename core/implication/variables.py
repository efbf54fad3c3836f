"""From a gradebook's items to variables that run from 0 to 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.errors import InputError
from core.gradebook.model import Gradebook, Item, shortened, unique_keys
from core.gradebook.preparation import guarded
from core.gradebook.scales import scale_ends
from core.implication.method import ImplicationOptions
from core.implication.result import Kind, Variable
from core.results import SetAside
from core.sampling import sample_rows

MAX_VARIABLES = 1_000
_PASS_MARKS = sorted(range(5, 101, 5), key=lambda mark: abs(mark - 60))  # the first wins a tie
_SAMPLE = 2_000
_ROUNDING = 1e-9
_BAND_WORDS = {2: ("low", "high"), 3: ("low", "middle", "high")}
_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Encoded:
    """`values` has a row for each of the gradebook's `rows` and a column a variable, with NaN for a blank.

    `marks` are the same students' marks, with a column an item, and `sources` each variable's column there.
    """

    variables: tuple[Variable, ...]
    values: Floats
    rows: Ints
    marks: Floats
    sources: Ints
    pass_mark: float | None
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]

    @property
    def binary(self) -> Mask:
        return np.array([variable.binary for variable in self.variables])


@dataclass(frozen=True, eq=False)
class _Part:
    """A variable in the making. Without `values`, they are the item's marks."""

    variable: Variable
    source: int
    values: Floats | None = None


def encode(book: Gradebook, options: ImplicationOptions) -> Encoded:
    """Choose and guard the marks, and turn each item into one variable or several."""
    kept = guarded(book, options, categories=True)
    _check_size(len(kept.columns))
    items, marks = kept.table.items, kept.marks
    ends = list(zip(kept.table.lowest.tolist(), kept.table.highest.tolist(), strict=True))

    own = {at: marks[:, at].copy() for at, item in enumerate(items) if item.kind != "binary"}
    uses = _uses(items, own, ends, options.marks)
    rated = scale_ends(book)
    shares = {
        at: _shares(items[at], own[at], *rated.get(items[at].key, ends[at]))
        for at in own
        if uses[at] in ("pass", "graded")
    }
    pass_mark = _pass_mark([shares[at] for at in shares if uses[at] == "pass"], options.pass_mark)

    parts: list[_Part] = []
    set_aside = list(kept.set_aside)
    for at, item in enumerate(items):
        if at not in own:
            parts.append(_Part(_right_wrong(item), at))
            continue
        made = list(_variables(item, uses[at], own[at], shares.get(at), pass_mark or 0, options.bands))
        varied = [_Part(variable, at, values) for variable, values in made if _varies(values)]
        if not varied:
            who = "Everyone" if np.nanmax(made[0][1]) else "Nobody"
            set_aside.append(SetAside("item", item.key, f"{who} reached the pass mark"))
        parts += varied
        _check_size(len(parts))
    if len(parts) < 2:
        lost = len(set_aside) > len(kept.set_aside)
        raise InputError(
            "Rules take at least two items on which the students differ. "
            + (f"At {pass_mark:g}%, too few do: move the pass mark." if lost else "Choose more items.")
        )

    values = marks
    if own:
        values = np.array([marks[:, part.source] if part.values is None else part.values for part in parts]).T
    names = unique_keys([part.variable.name for part in parts])
    variables = tuple(
        variable if name == variable.name else replace(variable, name=name, label=name)
        for variable, name in zip((part.variable for part in parts), names, strict=True)
    )
    sources = np.array([part.source for part in parts])
    cautions = list(kept.cautions)
    if unknown := sum(
        not items[at].max_points and items[at].kind != "ordinal" for at in shares if uses[at] == "pass"
    ):
        cautions.append(
            f"The file gives no maximum for {unknown:,} of the items, so the pass mark there is a share of "
            "the highest mark in the class."
        )
    return Encoded(variables, values, kept.rows, marks, sources, pass_mark, tuple(set_aside), tuple(cautions))


def band_centres(marks: Floats, bands: int) -> Floats:
    """One-dimensional k-means from bands of equal size. A band that ends up empty is dropped."""
    ordered = np.sort(marks[marks == marks])
    edges = np.arange(bands + 1) * len(ordered) // bands
    while True:
        edges = np.unique(edges)
        centres = np.unique(np.add.reduceat(ordered, edges[:-1]) / np.diff(edges))
        moved = np.concatenate([[0], np.searchsorted(ordered, _borders(centres), "right"), [len(ordered)]])
        if np.array_equal(moved, edges):
            return np.asarray(centres)
        edges = moved


def _borders(centres: Floats) -> Floats:
    """A mark on a border goes to the lower band, whichever way the means were rounded."""
    return np.asarray((centres[1:] + centres[:-1]) / 2 + _ROUNDING * np.diff(centres))


def _uses(
    items: Sequence[Item], own: dict[int, Floats], ends: list[tuple[float, float]], wanted: str
) -> dict[int, str]:
    """How each item that is not plain 0 and 1 is to be read. `ends` are its lowest and highest mark."""
    banded = {at for at in own if items[at].interval and wanted == "auto"}
    categories = {at for at in own if items[at].kind == "categories"}
    rest = own.keys() - banded - categories
    if wanted == "auto":
        degrees = all(not items[at].max_points and ends[at][0] >= 0 and ends[at][1] <= 1 for at in rest)
        wanted = "graded" if degrees else "pass"
    uses = dict.fromkeys(banded, "bands") | dict.fromkeys(categories, "categories")
    for at in rest:
        low, high = ends[at]
        all_or_nothing = low == 0 and not ((own[at] > low) & (own[at] < high)).any()
        uses[at] = "right_wrong" if all_or_nothing and wanted != "graded" else wanted
    return uses


def _shares(item: Item, marks: Floats, low: float, high: float) -> Floats:
    """Of full marks, which extra credit may exceed. A rating runs from its lowest level."""
    if item.max_points:
        low, high = 0.0, item.max_points
    elif low >= 0 and item.kind != "ordinal":
        low, high = 0.0, max(high, 1.0)
    return (marks - low) / (high - low)


def _pass_mark(shares: list[Floats], chosen: float | None) -> float | None:
    """One for all items, since a pass mark for each would make them all equally hard."""
    if not shares or chosen:
        return chosen if shares else None
    rows = sample_rows(len(shares[0]), _SAMPLE)
    sample = np.array([column[rows] for column in shares])
    counts = np.maximum((sample == sample).sum(axis=1), 1)
    passing = np.array([_passes(sample, mark).sum(axis=1) / counts for mark in _PASS_MARKS])
    return float(_PASS_MARKS[(passing * (1 - passing)).sum(axis=1).argmax()])


def _passes(shares: Floats, pass_mark: float) -> Mask:
    return shares >= pass_mark / 100 - _ROUNDING


def _variables(
    item: Item, use: str, marks: Floats, shares: Floats | None, pass_mark: float, bands: int
) -> Iterator[tuple[Variable, Floats]]:
    blank = marks * 0
    if use == "right_wrong":
        yield _right_wrong(item), (marks > 0) + blank
    elif use == "pass" and shares is not None:
        words = "passed" if item.kind == "marks" else "were high on"
        yield _variable(item, "pass", words), _passes(shares, pass_mark) + blank
    elif use == "graded" and shares is not None:
        values = np.clip(shares, 0, None) / max(np.nanmax(shares), 1)
        yield (
            _variable(item, "graded", "were high on") if (values % 1 > 0).any() else _right_wrong(item),
            values,
        )
    elif use == "ranks":
        ordered = np.sort(marks[marks == marks])
        ranks = (np.searchsorted(ordered, marks) + np.searchsorted(ordered, marks, "right") - 1) / 2
        yield _variable(item, "graded", "ranked high on"), ranks / (len(ordered) - 1) + blank
    elif use == "categories":
        codes, words_of = np.unique(marks[marks == marks]), {value: word for word, value in item.levels}
        _check_size(len(codes))
        for code in codes.tolist():
            word = words_of.get(code, f"{code:g}")
            variable = _variable(item, "category", f"had “{word}” on", f" = {word}", f": {word}")
            yield variable, (marks == code) + blank
    else:
        yield from _bands(item, marks, bands, fuzzy=use == "fuzzy")


def _bands(item: Item, marks: Floats, bands: int, fuzzy: bool) -> Iterator[tuple[Variable, Floats]]:
    centres = band_centres(marks, bands)
    members = np.searchsorted(_borders(centres), marks) + marks * 0
    for band, peak in enumerate(np.eye(len(centres))):
        word = _BAND_WORDS[len(centres)][band] if len(centres) in _BAND_WORDS else f"in band {band + 1}"
        words = "were in the middle on" if word == "middle" else f"were {word} on"
        variable = _variable(
            item, "fuzzy" if fuzzy else "band", words, f".{band + 1}", f": {word.removeprefix('in ')}"
        )
        yield variable, np.interp(marks, centres, peak) if fuzzy else (members == band) + marks * 0


def _right_wrong(item: Item) -> Variable:
    words = [word for word, value in item.levels if value]
    return _variable(item, "binary", f"had “{words[0]}” on" if len(words) == 1 else "solved")


def _variable(item: Item, kind: Kind, words: str, suffix: str = "", label: str = "") -> Variable:
    short = shortened(item.name, _LONGEST_NAME)
    return Variable(item.name + suffix, short + label, item.key, kind, f"{words} “{short}”")


def _varies(values: Floats) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def _check_size(variables: int) -> None:
    if variables > MAX_VARIABLES:
        raise InputError(
            f"Implicative analysis takes at most {MAX_VARIABLES:,} variables, where each band or category of "
            "an item counts as one. Choose fewer items."
        )
