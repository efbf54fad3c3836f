"""Finding the table in a sheet, under any titles and with one or two rows of headings."""

import re
from itertools import pairwise

import numpy as np

from core.gradebook.choices import NoMarksError
from core.gradebook.dates import looks_like_date
from core.gradebook.model import LeftOut
from core.gradebook.numbers import looks_like_mark, parse_number, parse_numbers
from core.gradebook.scales import SCALE_OF, blank_reason
from core.gradebook.sheet import Sheet
from core.gradebook.table import Table
from core.gradebook.text import as_word, tidy_all
from core.gradebook.vocabulary import is_name, names_identity, row_label

_TOP_ROWS = 40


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
            or (filled[line] > 0.6 * widest and (filled[line] > 2 or not self.top[line][self._margin(line)]))
        )
        first = self._past_details(first, filled)
        named = [line for line in lines if line <= first + 4 and self._names_students(line)]
        # Where students run across, their ids and addresses make a row too.
        named = [line for line in named if line <= first or not _holds_ids(self.top[line])]
        named = [line for line in named if filled[line] > 2 or line >= first - 1]
        if named:
            return max(named, key=lambda line: filled[line])
        if first and _heads_only_the_marks(self.top[first - 1], self.top[first]):
            return first - 1
        if (
            first + 1 < len(self.top)
            and filled[first] < filled[first + 1]
            and not has_marks(self.top[first + 1])
        ):
            first += _has_gaps(self.top[first])
        if not _is_a_student([row[self._margin(first) :] for row in self.top[first:]]):
            return first
        # Each of two rows of headings may be much sparser than a student's row.
        above = first - 1
        headed = above in lines and 2 * filled[above] > filled[first] and not parse_numbers(self.top[above])
        return above if headed else -1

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

    def _margin(self, line: int) -> int:
        """How many columns are empty from this line down."""
        return min((row.index(_first(row)) for row in self.top[line:] if any(row)), default=0)

    def _past_details(self, first: int, filled: list[int]) -> int:
        """Skip a block without marks if a gap parts it from what looks like headings over marks."""
        for line in range(first + 1, len(self.top) - 1):
            if has_marks(self.top[line]):
                break
            gap = self.rows[line] - self.rows[line - 1] > 1
            if gap and filled[line] >= filled[first] and has_marks(self.top[line + 1]):
                return first if self._names_students(first) else line
        return first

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
        first = lower.index(_first(lower))
        topics = [cell for at, cell in enumerate(upper) if cell and at > first]
        # Beside a title, only headings that repeat show that the words above them are topics.
        under = [lower[at] for at, cell in enumerate(upper) if cell and at > first]
        repeats = len(set(under)) < len(under)
        return (
            self.rows[line] + 1 == self.rows[line + 1]
            and (len(topics) > 1 or (len(topics) == 1 and len(lower[upper.index(topics[0])]) < 5))
            and not any(cell.endswith(":") or parse_number(cell) or looks_like_date(cell) for cell in topics)
            and (not upper[first] or row_label(upper[first]) == "categories" or not lower[0] or repeats)
        )


def share(flags: list[bool]) -> float:
    """The part of these that is true; 0 of none."""
    return sum(flags) / len(flags) if flags else 0.0


def _first(row: list[str]) -> str:
    return next(filter(None, row), "")


def _has_gaps(row: list[str]) -> bool:
    return "" in row[row.index(_first(row)) :]


def has_marks(row: list[str]) -> bool:
    """Whether at least half of the filled cells could be marks."""
    words = [as_word(cell) for cell in row[:60] if cell]
    return share([w in SCALE_OF or bool(blank_reason(w)) or looks_like_mark(w) for w in words]) >= 0.5


def _holds_ids(row: list[str]) -> bool:
    return share([bool(re.fullmatch(r"\S*(@|\d{3})\S*", cell)) for cell in row if cell]) > 0.5


def _heads_only_the_marks(upper: list[str], row: list[str]) -> bool:
    """Whether `upper` has a heading over each mark of `row`, though none over its labels."""
    start = upper.index(_first(upper))
    covered = all(heading for heading, cell in zip(upper[start:], row[start:], strict=True) if cell)
    return covered and any(row[:start]) and has_marks(row[start:]) and len(parse_numbers(row[:start])) < 2


def _is_a_student(rows: list[list[str]]) -> bool:
    """Whether the first of these rows holds marks, and not the numbers of questions."""
    row, side = rows[0], [later[0] for later in rows[1:] if later[0]]
    if " " in row[0] and is_name(row[0]) and has_marks(row[1:]):
        return True
    numbers = parse_numbers(row)
    if not numbers or 2 * len(numbers) < sum(bool(cell) and not blank_reason(as_word(cell)) for cell in row):
        return False
    if row[0] and not has_marks(row[:1]):
        return not (len(numbers) > 1 and numbers[0] < 2 and numbers == sorted(set(numbers)))
    # An empty corner stands over labels, unless the first column is one of marks with a blank.
    if not row[0] and (len(set(side)) == len(side) or not has_marks(side)):
        return False
    return not number_questions(numbers)


def number_questions(numbers: list[float]) -> bool:
    """Whether these run 0, 1, 2 or 1, 2.1, 2.2, 3."""
    return (
        len(numbers) > 1
        and numbers[0] in (0, 1, 1.1)
        and all(round(b - a, 6) == 0.1 or round(b - a // 1, 6) in (1, 1.1) for a, b in pairwise(numbers))
    )


def _is_note(row: list[str]) -> bool:
    """A row of maxima or dates that stands above the headings."""
    return sum(map(bool, row)) > 2 and row_label(_first(row)) in ("maxima", "dates")


def _is_lower_heading(row: list[str], upper: list[str]) -> bool:
    """Whether a row names the columns under merged topics, rather than describing a student."""
    first = upper.index(_first(upper))
    if any(row[: first + 1]) or any(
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
