"""Finding the table in a sheet: its headings, its rows, and which way round it lies."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from core.arrays import Ints, Labels
from core.gradebook.choices import NoMarksError
from core.gradebook.dates import looks_like_date
from core.gradebook.model import LeftOut
from core.gradebook.numbers import parse_number
from core.gradebook.parallel import each
from core.gradebook.scales import SCALE_OF, blank_reason
from core.gradebook.sheet import Encoded, Sheet, as_run, pick
from core.gradebook.text import as_word, column_letters, fold, narrow, tidy_all
from core.gradebook.vocabulary import PERSON, TASK, heading_meaning, names_identity, row_label

_TOP_ROWS = 40


@dataclass(frozen=True, eq=False)
class Table:
    """Headings over a body. A *position* is an index into `rows`, the sheet's rows that form the body.

    `top` holds the tidy cells of the first positions. `topics` has the upper heading of each column, if any.
    `heading_row` counts from 1 in the sheet as the teacher sees it.
    """

    sheet: Sheet
    heading_row: int
    headings: list[str]
    topics: list[str]
    rows: Ints
    top: list[list[str]]
    above: tuple[LeftOut, ...] = ()
    swapped: bool = False
    _encoded: dict[int, Encoded] = field(default_factory=dict, init=False)

    def column(self, index: int) -> pa.ChunkedArray:
        """The raw cells of a column's body."""
        return pick(self.sheet.columns[index], self.rows)

    def encoded(self, index: int) -> Encoded:
        if index not in self._encoded:
            self._encoded[index] = Encoded.of(self.column(index))
        return self._encoded[index]

    def encode_together(self, indexes: list[int]) -> None:
        """Encode these columns side by side, ahead of their use."""
        each(self.encoded, indexes, len(self.rows))

    def texts(self, index: int, positions: Ints | None = None) -> list[str]:
        """The tidy cells of a column, at ascending positions or at all."""
        rows = self.rows if positions is None else self.rows[positions]
        return tidy_all(pick(self.sheet.columns[index], rows).to_pylist())

    def row(self, position: int) -> list[str]:
        """The tidy cells of one row."""
        return tidy_all(self.sheet.rows(self.rows[[position]])[0])

    def sample(self, index: int) -> list[str]:
        """The first filled cells of a column."""
        return [row[index] for row in self.top if row[index]]

    def find(self, pattern: str) -> list[int]:
        """The columns whose whole heading matches, in any letter case."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [index for index, heading in enumerate(self.plain_headings) if matches(heading)]

    @cached_property
    def plain_headings(self) -> list[str]:
        return [narrow(heading) for heading in self.headings]

    def place(self, position: int) -> str:
        """Where the teacher finds this row."""
        row = int(self.rows[position])
        return f"column {column_letters(row)}" if self.swapped else f"row {row + 1}"

    def with_column(self, heading: str, distinct: pa.Array, codes: Labels) -> "Table":
        """The table with one more column, given as a code for each position."""
        every_row = np.full(self.sheet.height, len(distinct), dtype=np.int32)
        every_row[as_run(self.rows)] = codes
        column = pa.chunked_array([pa.concat_arrays([distinct, pa.array([""])]).take(every_row)])
        first = distinct.take(codes[: len(self.top)]).to_pylist()
        wider = replace(
            self,
            sheet=replace(self.sheet, columns=(*self.sheet.columns, column)),
            headings=[*self.headings, heading],
            topics=[*self.topics, ""],
            top=[[*row, cell] for row, cell in zip(self.top, first, strict=True)],
        )
        wider._encoded.update(self._encoded | {len(self.headings): Encoded(codes, distinct)})
        return wider

    def without_first(self, count: int, reason: str) -> "Table":
        """The table without the first rows of its body."""
        gone = tuple(LeftOut("row", self.place(at).capitalize(), reason) for at in range(count))
        return replace(self, rows=self.rows[count:], top=self.top[count:], above=self.above + gone)


class Grid:
    """The filled rows of a sheet, with the first few as tidy text. Here a *line* is an index into those."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.rows = sheet.filled_rows()
        self.top = [tidy_all(row) for row in sheet.rows(self.rows[:_TOP_ROWS])]

    def line_of(self, row_number: int) -> int:
        """The line of a row counted from 1; -1 for row 0."""
        line = int(np.searchsorted(self.rows, row_number - 1))
        if row_number and (line == len(self.rows) or self.rows[line] != row_number - 1):
            raise NoMarksError(
                f"Row {row_number} is empty, so it cannot hold the headings. Choose another row."
            )
        if line + _TOP_ROWS // 2 > len(self.top):
            self.top = [tidy_all(row) for row in self.sheet.rows(self.rows[: line + _TOP_ROWS])]
        return line if row_number else -1

    def heading_line(self) -> int:
        """The line most like headings, or -1 if the table starts with a student."""
        filled = [sum(map(bool, row)) for row in self.top]
        widest = max(filled)
        # `Course:, Biology` and the like are details above the table.
        lines = [
            line
            for line, row in enumerate(self.top)
            if filled[line] == widest or (filled[line] > 1 and not _first(row).endswith(":"))
        ]
        first = next(
            line
            for line in lines
            if filled[line] == widest
            or (filled[line] > 0.6 * widest and (filled[line] > 2 or not self.top[line][0]))
        )
        named = [line for line in lines if line <= first + 4 and self._names_students(line)]
        # Where students run across, their ids and addresses make a row too.
        named = [line for line in named if line <= first or not _holds_ids(self.top[line])]
        named = [line for line in named if filled[line] > 2 or line >= first - 1]
        if named:
            return max(named, key=lambda line: filled[line])
        if (
            first + 1 < len(self.top)
            and filled[first] < filled[first + 1]
            and not has_marks(self.top[first + 1])
        ):
            first += _has_gaps(self.top[first])
        return -1 if _is_a_student(self.top[first]) else first

    def table(self, line: int, *, own_sheet: bool) -> Table:
        """The table under this line. A teacher's own sheet may have topics and maxima around its headings."""
        blank = [""] * len(self.sheet.columns)
        headings, topics, start = (self.top[line] if line >= 0 else blank), blank, line + 1
        used, notes = {line}, []
        if line < 0:
            widest = max(sum(map(bool, row)) for row in self.top)
            start = next(at for at, row in enumerate(self.top) if 2 * sum(map(bool, row)) > widest)
        elif own_sheet:
            notes = [at for at in range(line) if _is_note(self.top[at])]
            if start < len(self.top) and _is_lower_heading(self.top[start], headings):
                headings, topics = _stacked(headings, self.top[start])
                used.add(start)
                start += 1
            elif line and line - 1 not in notes and self._is_upper_heading(line - 1):
                headings, topics = _stacked(self.top[line - 1], headings)
                used.add(line - 1)
        above = tuple(
            LeftOut("row", _first(self.top[at]), "Above the table")
            for at in range(start)
            if at not in used and at not in notes
        )
        rows = np.concatenate([self.rows[notes], self.rows[start:]]) if notes else self.rows[start:]
        top = [self.top[at] for at in notes] + self.top[start:]
        return Table(
            self.sheet, int(self.rows[line]) + 1 if line >= 0 else 0, headings, topics, rows, top, above
        )

    def _names_students(self, line: int) -> bool:
        """Whether a cell says `Name` or the like, and is not just a value that repeats, such as `Student`."""
        row = self.top[line]
        below = self.top[line + 1] if line + 1 < len(self.top) else [""] * len(row)
        ends = {*range(min(len(row), 8)), *range(max(len(row) - 8, 0), len(row))}
        return any(
            row[at][:1].isalpha()
            and names_identity(row[at])
            and row[at] != below[at]
            and not (line and row[at] == self.top[line - 1][at] and has_marks(row))
            for at in ends
        )

    def _is_upper_heading(self, line: int) -> bool:
        upper, lower = self.top[line], self.top[line + 1]
        first = next(at for at, heading in enumerate(lower) if heading)
        topics = [cell for at, cell in enumerate(upper) if cell and at > first]
        return (
            self.rows[line] + 1 == self.rows[line + 1]
            and (len(topics) > 1 or (len(topics) == 1 and len(lower[upper.index(topics[0])]) < 5))
            and not any(cell.endswith(":") or parse_number(cell) or looks_like_date(cell) for cell in topics)
            and (not upper[first] or row_label(upper[first]) == "categories" or not lower[0])
        )


def swapped_table(grid: Grid, line: int) -> Table:
    """The table from this line down, with its rows as columns."""
    turned = Grid(grid.sheet.transposed(grid.rows[max(line, 0) :]))
    # The line beside the first student holds the tasks, unless a column of topics or numbers comes first.
    beside = 1 if len(turned.top) > 1 and _is_task_column(turned.top[1]) else 0
    table = turned.table(beside, own_sheet=True)
    unturned = grid.table(line, own_sheet=False)
    return replace(table, swapped=True, heading_row=unturned.heading_row, above=unturned.above + table.above)


def students_run_across(table: Table) -> bool:
    """Whether the headings are people and the rows are tasks."""
    filled = [at for at in range(len(table.headings)) if table.sample(at)]
    if len(filled) < 4 or not table.heading_row:
        return False
    side = filled[1] if _is_task_column([table.headings[filled[1]], *table.sample(filled[1])]) else filled[0]
    corner, labels = table.headings[side], table.sample(side)
    across = [h for h in table.headings[side + 1 :] if h and not (heading_meaning(h) or row_label(h))]
    people = _share([_is_name(heading) or _is_numbered_person(heading) for heading in across])
    in_any_case = max(people, _share([" " in heading and _is_name(heading.title()) for heading in across]))
    if in_any_case < (0.5 if TASK.fullmatch(fold(corner)) else 0.8):
        return False
    if _share([bool(TASK.search(fold(label))) for label in labels]) >= 0.5:
        return True
    if (
        names_identity(corner)
        or _share([_is_numbered_person(label) or label.isdigit() for label in labels]) > 0.5
    ):
        return False
    if TASK.fullmatch(fold(corner)):
        return True
    phrases = _share([" " in label and not _is_name(label) for label in labels])
    return people >= 0.8 and phrases >= 0.3 and _share([" " in heading for heading in across]) >= 0.8


def _is_task_column(cells: list[str]) -> bool:
    return bool(TASK.fullmatch(fold(cells[0]))) and not has_marks(cells[1:])


def _is_name(text: str) -> bool:
    words = text.replace(",", " ").split()
    return (
        0 < len(words) <= 5
        and len(text) > 1
        and words[0][0].isalpha()
        and not words[-1][0].islower()
        and not re.search(r"[\d:?/_]", text)
        and not TASK.search(fold(text))
    )


def _is_numbered_person(text: str) -> bool:
    return "@" in text or bool(
        PERSON.fullmatch(fold(text).rstrip("0123456789 ")) or re.fullmatch(r"S\d+", text)
    )


def _share(flags: list[bool]) -> float:
    return sum(flags) / len(flags) if flags else 0.0


def _first(row: list[str]) -> str:
    return next(filter(None, row), "")


def _has_gaps(row: list[str]) -> bool:
    return "" in row[row.index(_first(row)) :]


def has_marks(row: list[str]) -> bool:
    """Whether at least half of the filled cells could be marks."""
    words = [as_word(cell) for cell in row[:60] if cell]
    return (
        _share([w in SCALE_OF or bool(blank_reason(w)) or parse_number(w) is not None for w in words]) >= 0.5
    )


def _holds_ids(row: list[str]) -> bool:
    return _share([bool(re.fullmatch(r"\S*(@|\d{3})\S*", cell)) for cell in row if cell]) > 0.5


def _is_a_student(row: list[str]) -> bool:
    """Whether a first row holds marks. Questions may be headed 1, 2, 3 or 1.1, 1.2, but those ascend."""
    if " " in row[0] and _is_name(row[0]) and has_marks(row[1:]):
        return True
    numbers = [number for cell in row if (number := parse_number(cell)) is not None]
    if not row[0] or 2 * len(numbers) < sum(map(bool, row)):
        return False
    ascending = numbers == sorted(set(numbers))
    return not (ascending and numbers[0] < 2 and len(numbers) > 1)


def _is_note(row: list[str]) -> bool:
    """A row of maxima or dates that stands above the headings."""
    return sum(map(bool, row)) > 2 and row_label(_first(row)) in ("maxima", "dates")


def _is_lower_heading(row: list[str], upper: list[str]) -> bool:
    """Whether a row names the columns under merged topics, rather than describing a student."""
    first = upper.index(_first(upper))
    if row[first] or any(
        cell and names_identity(heading) for cell, heading in zip(row, upper, strict=True) if heading
    ):
        return False
    under_gaps = [
        cell for cell, heading in zip(row[first:], upper[first:], strict=True) if cell and not heading
    ]
    return bool(under_gaps) and row_label(_first(row)) is None


def _stacked(upper: list[str], lower: list[str]) -> tuple[list[str], list[str]]:
    """Two rows as headings and topics. A topic reaches rightwards over the lower headings beside it."""
    topics, topic = [], ""
    for above, below in zip(upper, lower, strict=True):
        topic = (above or topic) if below else ""
        topics.append(topic)
    return [below or above for above, below in zip(upper, lower, strict=True)], topics
