"""From a gradebook to the matrix that a method works on: which items, which students, on what scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.errors import InputError
from core.gradebook.guards import Finding, Table
from core.gradebook.guards_items import lopsided_items
from core.gradebook.guards_sections import different_assignments
from core.gradebook.guards_zeros import missing_work
from core.gradebook.model import Gradebook, Item, counted
from core.gradebook.passes import scaled, summarise
from core.gradebook.text import quoted
from core.options import Options
from core.results import SetAside

_LARGEST_MARK = 1e12
_VALUES_SHOWN = 12
_GUARD_ROUNDS = 4
_HIGHEST_CODE = 7


@dataclass(frozen=True, eq=False)
class Prepared:
    """`matrix` is `(scores[rows, columns] - centre) / spread`, with NaN for a blank or a mark set aside.

    `levels` is each student's mean over their own cells of it. `split_by` is an attribute whose values had
    different items. A method that derives items of its own gives the `book` that has them, for the same
    students, and `columns` are then that one's. Where they sum up prepared `marks`, the verdict is on those.
    """

    matrix: Floats
    rows: Ints
    columns: Ints
    centre: Floats
    spread: Floats
    levels: Floats
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]
    split_by: str | None = None
    book: Gradebook | None = None
    marks: Floats | None = None


@dataclass(frozen=True, eq=False)
class Guarded:
    """The marks that are left to analyse, in their own units. They may be the gradebook's own array."""

    table: Table
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]
    split_by: str | None

    @property
    def marks(self) -> Floats:
        return self.table.scores

    @property
    def rows(self) -> Ints:
        return self.table.rows

    @property
    def columns(self) -> Ints:
        return self.table.columns


def guarded(book: Gradebook, options: Options, categories: bool = False) -> Guarded:
    """Choose and guard. No blank is filled, and whatever is set aside is listed with its reason.

    With `categories`, items that hold categories stay in.
    """
    selection, split_by = _Selection(book, options, categories), None
    if options.guards:
        split_by, finding = different_assignments(selection.table, book.attributes)
        selection.apply(finding)
        _guard(selection)
    cautions: tuple[str, ...] = ()
    if split_by:
        cautions = (
            f"The items differ by “{split_by}”, so each student is placed by the items that they had. "
            f"To compare like with like, filter by “{split_by}”.",
        )
    return Guarded(selection.table, tuple(selection.set_aside), cautions, split_by)


def prepare(book: Gradebook, options: Options, categories: bool = False) -> Prepared:
    """Choose, guard and scale. The codes of categories are scaled like marks."""
    kept = guarded(book, options, categories)
    table, cautions = kept.table, list(kept.cautions)
    if options.scale == "percent":
        spread = _maxima(table.items, np.maximum(table.highest, -table.lowest), cautions) / 100
    else:
        spread = table.deviations if options.scale == "zscore" else np.ones(len(table.items))
    matrix, sums = scaled(table.scores, table.means, spread)
    about = kept.set_aside, tuple(cautions), kept.split_by
    return Prepared(matrix, table.rows, table.columns, table.means, spread, sums / table.marks, *about)


class _Selection:
    """Narrows a gradebook down to a `table` that can be analysed, and lists what it leaves out."""

    def __init__(self, book: Gradebook, options: Options, categories: bool) -> None:
        self.book, self.categories = book, categories
        self.set_aside: list[SetAside] = []
        self.kept_students, self.kept_items = _put_back(book, options.put_back)
        rows, columns = filter_rows(book, options.where), chosen_columns(book.items, options.items)
        _require_students(len(rows), "The filter leaves" if options.where else "The class has")
        self._settle(_block(book.scores, rows, columns), rows, columns)

    def apply(self, finding: Finding) -> bool:
        """Do as a guard says, unless that would leave no class to analyse. Returns whether it was done."""
        table = self.table
        if not finding or len(table.rows) - len(finding.students) < 2:
            return False
        listed = len(self.set_aside)
        try:
            self._settle(*self._without(table, finding, reversible=True))
        except InputError:
            del self.set_aside[listed:]
            return False
        return True

    def _settle(self, scores: Floats, rows: Ints, columns: Ints) -> None:
        """Setting students aside can leave an item without variety, and the other way round."""
        while True:
            (counts, means, deviations, lowest, highest), marks, zeros = summarise(scores)
            items = [self.book.items[column] for column in columns.tolist()]
            summary = marks, zeros, counts, means, deviations, lowest, highest
            table = Table(
                scores, rows, columns, items, *summary, self.kept_students[rows], self.kept_items[columns]
            )
            if not (finding := _unusable_items(table, self.categories) or _too_little_work(table)):
                self.table = table
                return
            scores, rows, columns = self._without(table, finding, reversible=False)

    def _without(self, table: Table, finding: Finding, reversible: bool) -> tuple[Floats, Ints, Ints]:
        keys = self.book.student_keys
        self.set_aside += [
            *(SetAside("item", table.items[at].key, why, reversible) for at, why in finding.items.items()),
            *(
                SetAside("student", keys[table.rows[at]], why, reversible)
                for at, why in finding.students.items()
            ),
            *(SetAside("marks", keys[table.rows[at]], why, reversible) for at, why in finding.marks.items()),
        ]
        scores = table.scores
        if finding.cells is not None:
            scores = scores.copy()
            scores.put(finding.cells, np.nan)
        rows = np.delete(np.arange(len(table.rows)), list(finding.students))
        columns = np.delete(np.arange(len(table.items)), list(finding.items))
        return _block(scores, rows, columns), table.rows[rows], table.columns[columns]


def _guard(selection: _Selection) -> None:
    """One accident can hide another, so look again after each, until single marks have had their turn."""
    for _ in range(_GUARD_ROUNDS):
        _guard_items(selection)
        finding = missing_work(selection.table)
        if not selection.apply(finding):
            return
        if finding.marks:
            break
    _guard_items(selection)


def _guard_items(selection: _Selection) -> None:
    """In a table of codes such as 1, 2 and 3, an answer that most give is no participation mark."""
    table = selection.table
    if not (selection.categories and table.lowest.min() >= 1 and table.highest.max() <= _HIGHEST_CODE):
        selection.apply(lopsided_items(table))


def _unusable_items(table: Table, categories: bool) -> Finding:
    sizes = np.maximum(table.highest, -table.lowest)
    varied = table.highest - table.lowest > 1e-12 * np.maximum(sizes, 1)
    (columns,) = (~varied | (sizes > _LARGEST_MARK)).nonzero()
    reasons = {at: _why_unusable(table.items[at], table.counts[at], sizes[at]) for at in columns.tolist()}
    if not categories:
        kinds = enumerate(item.kind for item in table.items)
        reasons |= {
            column: "It holds categories, not marks" for column, kind in kinds if kind == "categories"
        }
    if len(reasons) == len(table.items):
        raise InputError(
            "No item tells the students apart: each has no marks, the same mark for everyone, or "
            "categories instead of marks. Choose other items, or a file with more marks."
        )
    return Finding(items=reasons)


def _too_little_work(table: Table) -> Finding:
    if table.marks.min() * 3 >= max(len(table.items), 6):  # more than can be needed
        return Finding()
    (rows,) = (table.marks < _marks_needed(table.marks)).nonzero()
    _require_students(len(table.rows) - len(rows), "Enough marks are there for")
    return Finding(
        students={
            row: f"Not enough work to place: {counted(table.marks[row], 'mark')}" for row in rows.tolist()
        }
    )


def filter_rows(book: Gradebook, where: Mapping[str, Sequence[str]]) -> Ints:
    """The students who have one of the allowed values of every attribute. No values means no limit."""
    rows = np.arange(len(book.students))
    for heading, allowed in where.items():
        if heading not in book.attributes:
            remedy = (
                f"Choose from: {', '.join(book.attributes)}." if book.attributes else "The file has none."
            )
            raise InputError(f"There is no attribute “{heading}” to filter by. {remedy}")
        values, wanted = book.attributes[heading], {allowed} if isinstance(allowed, str) else set(allowed)
        if unknown := wanted.difference(values):
            known = quoted(sorted(set(values)), _VALUES_SHOWN)
            raise InputError(f"No student has “{min(unknown)}” as “{heading}”. Choose from: {known}.")
        if wanted:
            rows = rows[np.fromiter(map(wanted.__contains__, values), np.bool_, len(values))[rows]]
    return rows


def chosen_columns(items: Sequence[Item], wanted: Sequence[str] | None) -> Ints:
    """The places of the wanted items, by key or name, or of all."""
    if wanted is None:
        return np.arange(len(items))
    if not wanted:
        raise InputError("No item is chosen. Choose at least one.")
    found = resolve(wanted, [item.key for item in items], [item.name for item in items], "items")
    if unknown := [name for name in wanted if name not in found]:
        raise InputError(f"There is no item “{unknown[0]}”. Check it against the items that were read.")
    return np.array(sorted(set(found.values())))


def _put_back(book: Gradebook, wanted: Sequence[str]) -> tuple[Mask, Mask]:
    students, items = np.zeros(len(book.students), np.bool_), np.zeros(len(book.items), np.bool_)
    if wanted:
        rows = resolve(wanted, book.student_keys, book.students, "students")
        columns = resolve(
            wanted, [item.key for item in book.items], [item.name for item in book.items], "items"
        )
        if unknown := [name for name in wanted if name not in rows and name not in columns]:
            raise InputError(f"There is no student or item “{unknown[0]}” to put back. Check the spelling.")
        students[list(rows.values())] = items[list(columns.values())] = True
    return students, items


def resolve(wanted: Sequence[str], keys: Sequence[str], names: Sequence[str], what: str) -> dict[str, int]:
    """The place of each wanted key or name that there is. A key wins over a name."""
    asked = set(wanted)
    places = {key: place for place, key in enumerate(keys) if key in asked}
    by_name: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        if name in asked and name not in places:
            by_name.setdefault(name, []).append(place)
    for name, found in by_name.items():
        if len(found) > 1:
            choices = ", ".join(f"“{keys[place]}”" for place in found)
            raise InputError(f"Several {what} are called “{name}”. Choose one by its key: {choices}.")
        places[name] = found[0]
    return places


def _require_students(count: int, opening: str) -> None:
    if count < 2:
        raise InputError(
            f"{opening} {'only one student' if count else 'no student'}, and it takes at least two to "
            "compare. Use an export of the whole class."
        )


def _block(scores: Floats, rows: Ints, columns: Ints) -> Floats:
    if len(rows) < len(scores):
        scores = scores[rows]
    if len(columns) < scores.shape[1]:
        scores = scores.take(columns, axis=1)
    # Any other layout would be compiled for all over again.
    scores = np.ascontiguousarray(scores, np.float64)
    return scores if scores.flags.writeable else scores.copy()


def _why_unusable(item: Item, count: float, size: float) -> str:
    if count < 2:
        return "Only one student has a mark" if count else "Nobody has a mark"
    if size > _LARGEST_MARK:
        raise InputError(f"“{item.name}” holds numbers too large to be marks. Leave that item out.")
    return "Everyone has the same mark" if size else "Everyone has zero"


def _marks_needed(marks: Ints) -> float:
    """A third of what a typical student has, so that a course early in its term loses nobody."""
    typical = float(np.median(marks[marks > 0]))
    return max(typical / 3, 2 if typical > 3 else 1)


def _maxima(items: Sequence[Item], largest: Floats, cautions: list[str]) -> Floats:
    if unknown := sum(not item.max_points for item in items):
        cautions.append(
            f"The file gives no maximum for {counted(unknown, 'item')}, so percentages there are of the "
            "highest mark in the class."
        )
    return np.array([item.max_points or seen for item, seen in zip(items, largest, strict=True)])
