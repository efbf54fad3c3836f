"""From a gradebook to the matrix that a method works on: which items, which students, on what scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.gradebook.model import Gradebook, Item, counted
from core.kernels import kernel
from core.options import Options
from core.results import SetAside
from core.threads import over_rows

_LARGEST_MARK = 1e12
_VALUES_SHOWN = 12


@dataclass(frozen=True, eq=False)
class Prepared:
    """`matrix` is `(scores[rows, columns] - centre) / spread`, with NaN for a blank.

    `levels` is each student's mean over their own cells of it.
    """

    matrix: Floats
    rows: Ints
    columns: Ints
    centre: Floats
    spread: Floats
    levels: Floats
    set_aside: tuple[SetAside, ...]
    cautions: tuple[str, ...]


def prepare(book: Gradebook, options: Options) -> Prepared:
    """Choose and scale. No blank is filled, and whatever is set aside is listed with its reason."""
    columns = _chosen_columns(book.items, options.items)
    rows = filter_rows(book, options.where)
    _require_students(len(rows), "The filter leaves" if options.where else "The class has")
    set_aside: list[SetAside] = []

    # Setting students aside can leave an item without variety, and the other way round.
    while True:
        scores = _block(book.scores, rows, columns)
        (counts, means, deviations, lowest, highest), marks = _summarise(scores)
        items = [book.items[column] for column in columns.tolist()]
        reasons = list(map(_why_unusable, items, counts.tolist(), lowest.tolist(), highest.tolist()))
        if any(reasons):
            set_aside += [
                SetAside("item", item.key, why) for item, why in zip(items, reasons, strict=True) if why
            ]
            columns = columns[[not why for why in reasons]]
            if not len(columns):
                raise InputError(
                    "No item tells the students apart: each has no marks, the same mark for everyone, or "
                    "categories instead of marks. Choose other items, or a file with more marks."
                )
            continue
        too_few = marks < _marks_needed(marks, len(columns))
        if not too_few.any():
            break
        set_aside += [
            SetAside("student", book.student_keys[row], f"Not enough work to place: {counted(count, 'mark')}")
            for row, count in zip(rows[too_few].tolist(), marks[too_few].tolist(), strict=True)
        ]
        rows = rows[~too_few]
        _require_students(len(rows), "Enough marks are there for")

    cautions: list[str] = []
    if options.scale == "percent":
        spread = _maxima(items, np.maximum(highest, -lowest), cautions) / 100
    else:
        spread = deviations if options.scale == "zscore" else np.ones(len(columns))
    matrix = np.empty(scores.shape)
    sums = over_rows(
        lambda start, end: _scale(scores[start:end], means, spread, matrix[start:end]),
        len(rows),
        len(columns),
    )
    levels = np.concatenate(sums) / marks
    return Prepared(matrix, rows, columns, means, spread, levels, tuple(set_aside), tuple(cautions))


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
            known = sorted(set(values))
            shown = ", ".join(f"“{value}”" for value in known[:_VALUES_SHOWN])
            more = " and others" if len(known) > _VALUES_SHOWN else ""
            raise InputError(f"No student has “{min(unknown)}” as “{heading}”. Choose from: {shown}{more}.")
        if wanted:
            rows = rows[np.fromiter(map(wanted.__contains__, values), np.bool_, len(values))[rows]]
    return rows


def _chosen_columns(items: Sequence[Item], wanted: Sequence[str] | None) -> Ints:
    if wanted is None:
        return np.arange(len(items))
    if not wanted:
        raise InputError("No item is chosen. Choose at least one.")
    by_key = {item.key: column for column, item in enumerate(items)}
    by_name: dict[str, list[int]] = {}
    for column, item in enumerate(items):
        by_name.setdefault(item.name, []).append(column)
    columns = set()
    for name in wanted:
        found = [by_key[name]] if name in by_key else by_name.get(name, [])
        if not found:
            raise InputError(f"There is no item “{name}”. Check it against the items that were read.")
        if len(found) > 1:
            keys = ", ".join(f"“{items[column].key}”" for column in found)
            raise InputError(f"Several items are called “{name}”. Choose one by its key: {keys}.")
        columns.add(found[0])
    return np.array(sorted(columns))


def _require_students(count: int, opening: str) -> None:
    if count < 2:
        raise InputError(
            f"{opening} {'only one student' if count else 'no student'}, and it takes at least two to compare. "
            "Use an export of the whole class."
        )


def _block(scores: Floats, rows: Ints, columns: Ints) -> Floats:
    if len(rows) < len(scores):
        scores = scores[rows]
    if len(columns) < scores.shape[1]:
        scores = scores.take(columns, axis=1)
    # Any other layout would be compiled for all over again.
    return np.require(scores, np.float64, ["C", "W"])


def _why_unusable(item: Item, count: float, lowest: float, highest: float) -> str:
    if item.kind == "categories":
        return "It holds categories, not marks"
    if count < 2:
        return "Only one student has a mark" if count else "Nobody has a mark"
    if max(highest, -lowest) > _LARGEST_MARK:
        raise InputError(f"“{item.name}” holds numbers too large to be marks. Leave that item out.")
    return "Everyone has the same mark" if highest - lowest <= 1e-12 * max(abs(highest), 1) else ""


def _marks_needed(marks: Ints, items: int) -> float:
    """A third of what a typical student has, so that a course early in its term loses nobody."""
    if marks.min() == items:
        return 1
    typical = float(np.median(marks[marks > 0]))
    return max(typical / 3, 2 if typical > 3 else 1)


def _maxima(items: Sequence[Item], largest: Floats, cautions: list[str]) -> Floats:
    if unknown := sum(not item.max_points for item in items):
        cautions.append(
            f"The file gives no maximum for {counted(unknown, 'item')}, so percentages there are of the "
            "highest mark in the class."
        )
    return np.array([item.max_points or seen for item, seen in zip(items, largest, strict=True)])


@kernel
def _summarise(scores: Floats) -> tuple[Floats, Ints]:
    """For each item its count, mean, standard deviation, lowest and highest; and each student's count."""
    students, items = scores.shape
    summary = np.zeros((5, items))
    counts, sums, squares, lowest, highest = summary[0], summary[1], summary[2], summary[3], summary[4]
    marks = np.empty(students, np.int64)
    origin = np.zeros(items)  # a mark of the item: summing from it loses no digits
    for item in range(items):
        lowest[item], highest[item] = np.inf, -np.inf
        for student in range(students):
            if not np.isnan(scores[student, item]):
                origin[item] = scores[student, item]
                break
    for student in range(students):
        row, count = scores[student], 0
        for item in range(items):
            present = not np.isnan(row[item])
            gap = row[item] - origin[item] if present else 0.0
            count += present
            counts[item] += present
            sums[item] += gap
            squares[item] += gap * gap
        for item in range(items):
            lowest[item] = row[item] if row[item] < lowest[item] else lowest[item]
            highest[item] = row[item] if row[item] > highest[item] else highest[item]
        marks[student] = count
    for item in range(items):
        shift = sums[item] / counts[item]
        squares[item] = np.sqrt((squares[item] - shift * sums[item]) / (counts[item] - 1))
        sums[item] = origin[item] + shift
    return summary, marks


@kernel
def _scale(scores: Floats, centre: Floats, spread: Floats, matrix: Floats) -> Floats:
    """Fill `matrix`, and return the sum of each of its rows."""
    sums = np.empty(len(scores))
    for student in range(len(scores)):
        row, scaled, running = scores[student], matrix[student], 0.0
        for item in range(len(row)):
            value = (row[item] - centre[item]) / spread[item]
            scaled[item] = value
            running += 0.0 if np.isnan(value) else value
        sums[student] = running
    return sums
