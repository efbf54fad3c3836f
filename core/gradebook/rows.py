"""Telling the students of a wide table from its rows of maxima, dates, averages and notes."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Floats, Mask
from core.gradebook.answers import is_choice
from core.gradebook.cells import Cells
from core.gradebook.columns import holds_dates
from core.gradebook.damage import check_one_table
from core.gradebook.declaration import Format, Plan, RowRule
from core.gradebook.model import IDENTITY_ROLES
from core.gradebook.parallel import each
from core.gradebook.roster import Roster
from core.gradebook.table import Table
from core.gradebook.text import fold
from core.gradebook.vocabulary import ROW_LABEL_HINT, SUMMARY_WORD, RowLabel, is_name, is_phrase, row_label

_REASONS: dict[RowLabel, str] = {
    "maxima": "The maximum of each item",
    "summary": "A summary of the class",
    "dates": "The date of each item",
    "categories": "The topic of each item",
    "weights": "The weight of each item",
    "key": "The right answer to each question",
    "targets": "A mark to reach on each item",
}
_EDGE_ROWS, _SPARE_ROWS = 12, 200
_TOTALS = slice(2, None)
_KEY = re.compile(
    r"key|legend|notes?|(grade|mark) boundaries|grad(e|ing) scale|legende|leyenda|notenschlussel"
)
_FULL_MARKS = re.compile(r"possible|available|points|pts|marks|punkt")
_LIKE_A_NAME = re.compile(r"(Max|Min) [A-Z][a-z]+")
_NOTE = re.compile(
    r".*[:=`].*|(\S+ ){6,}.*|(?i:(group|section|class|set|period|table|team|year) \w{1,3}|"
    r"boys|girls|(fe)?males?|withdrawn|dropped|transferred|leavers|(new|former) students)"
)
_FEWEST_NAMES = 8


@dataclass
class SortedRows:
    """By position: why rows are not students, what they are called, and where the item details are."""

    reasons: dict[int, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)
    details: dict[RowLabel, int] = field(default_factory=dict)
    cautions: dict[int, str] = field(default_factory=dict)


def matching_rows(table: Table, rule: RowRule) -> Mask:
    """The positions to which a format's rule applies."""
    found = np.zeros(len(table.rows), dtype=np.bool_)
    columns = table.find(rule.column)
    for index in columns:
        found |= table.matches(index, rule.cell)
    for index in table.find(rule.unless_filled) if rule.unless_filled and found.any() else ():
        found &= ~table.matches(index, "^.")
    return ~found if rule.negated and columns else found


def _is_full_name(text: str) -> bool:
    name = text.partition(" (")[0]
    return (" " in name or "," in name) and is_name(name) and not is_phrase(name)


class RowSorter:
    """Judges only rows at an edge, without marks or a name, or with a telling label, to stay cheap."""

    def __init__(
        self, table: Table, plans: list[Plan], declared: Format, roster: Roster, cells: Cells
    ) -> None:
        self._table, self._declared, self._roster, self._cells = table, declared, roster, cells
        self._columns = [plan.index for plan in plans if plan.role in (None, "item") and plan.index in cells]
        # An anonymous form has columns for names and addresses too, but nothing in them.
        self._identity = [plan.index for plan in plans if plan.role in IDENTITY_ROLES and any(roster.labels)]
        # A label may stand in a column of running numbers or groups rather than under the names.
        first = next((plan.index for plan in plans if table.sample(plan.index)), 0)
        self._margin = [] if first in self._identity else [first]
        self._size = len(table.rows)
        middle = range(self._size // 4, self._size, max(self._size // 20, 1))
        self._usual_cells = int(np.median([len(roster.filled(at)) for at in middle]))
        self._labels = self._suspects()

    def sort(self) -> SortedRows:
        found = SortedRows()
        heading, in_key = True, False
        for at, label in self._labels.items():
            heading = heading and at == len(found.reasons)
            in_key = in_key or self._starts_a_key(at, label)
            if in_key:
                found.reasons[at] = "A key below the table"
            elif kind := self._kind(at, label, heading, found):
                found.reasons[at] = _REASONS[kind]
                found.details.setdefault(kind, at)
            elif reason := self._other_reason(at, label, heading):
                found.reasons[at] = reason
            else:
                continue
            found.labels[at] = label
        for rule in self._declared.rows:
            if rule.effect == "leave_out":
                for at in np.flatnonzero(matching_rows(self._table, rule)).tolist():
                    found.reasons.setdefault(at, rule.reason)
        return found

    def _suspects(self) -> dict[int, str]:
        suspect = np.zeros(self._size, dtype=np.bool_)
        suspect[:_EDGE_ROWS] = suspect[-_EDGE_ROWS:] = True
        if self._size > 2 * _EDGE_ROWS:
            for hinted in each(self._hints, self._identity + self._margin, self._size * len(self._columns)):
                suspect |= hinted
            if self._identity:
                suspect |= ~self._has_marks
                if not all(self._roster.labels):
                    suspect |= np.array([not label for label in self._roster.labels])
        positions = np.flatnonzero(suspect)
        margins = [self._table.texts(index, positions) for index in self._margin]
        labels = {}
        for slot, at in enumerate(positions.tolist()):
            margin = [cells[slot] for cells in margins if not cells[slot][:1].isdigit()]
            labels[at] = " ".join(dict.fromkeys(self._roster.filled(at) or margin))
        return labels

    def _hints(self, index: int) -> Mask:
        """The cells of a column that may be a row's label, or its heading again."""
        heading = re.sub(r"[^\w ]", ".", self._table.headings[index])
        return self._table.matches(index, f"{ROW_LABEL_HINT}|^{heading or '%'}$")

    @cached_property
    def _has_marks(self) -> Mask:
        lacking = np.arange(self._size)
        for column in self._columns:
            if lacking.size:
                lacking = lacking[self._cells.are_empty(column, lacking)]
        marked = np.ones(self._size, dtype=np.bool_)
        marked[lacking] = False
        return marked

    def _starts_a_key(self, at: int, label: str) -> bool:
        near_the_end = 0 < at >= self._size - _EDGE_ROWS
        return bool(
            near_the_end
            and self._follows_a_gap(at)
            and _KEY.fullmatch(fold(label))
            and not self._has_marks[at]
        )

    def _is_sparse(self, at: int) -> bool:
        """Whether the row says less about who it is than a student's row does."""
        filled = len(self._roster.filled(at))
        return filled < min(self._usual_cells, 2) and not (filled and self._has_real_id(at))

    def _has_real_id(self, at: int) -> bool:
        return any(
            re.search(r"[\d@]", ids[at]) and " " not in ids[at] for ids in self._roster.identifiers.values()
        )

    def _kind(self, at: int, label: str, heading: bool, found: SortedRows) -> RowLabel | None:
        if self._has_real_id(at):
            # A row of totals may add up the ids as well.
            name = self._roster.names[at]
            return "summary" if SUMMARY_WORD.fullmatch(fold(name)) and self._is_statistic(at) else None
        kind = row_label(label)
        sparse = self._is_sparse(at)
        if kind == "key" or fold(label) == "key":
            row = self._table.row(at)
            if any(is_choice(row[column]) for column in self._columns) and (heading or self._is_closing(at)):
                if not (kind or self._has_full_names):  # a surname too
                    self._caution(at, label, "key", found)
                return "key"
            kind = kind and ("maxima" if heading and self._tops_the_class(at) else "summary")
        if kind is None and (by_place := self._kind_by_place(at, label, heading, found)):
            self._caution(at, label, by_place, found)
            return by_place
        if kind is None and not sparse:
            # Mean is a surname too, and somebody has the highest marks: only an average or a sum counts.
            return "summary" if SUMMARY_WORD.search(fold(label)) and self._is_statistic(at, _TOTALS) else None
        if fold(label) in ("max", "min") and not sparse:
            return self._name_or_label(at, label, heading, found)
        if kind and _LIKE_A_NAME.fullmatch(label) and not (sparse or heading or self._is_closing(at)):
            # Amid the class, `Max Marks` is a student unless the numbers say otherwise.
            return kind if self._is_statistic(at) or self._tops_the_class(at) else None
        if kind == "maxima" and not heading and re.match(r"max|total", fold(label)) and self._sums_up(at):
            return "summary"
        if kind == "summary" and heading and fold(label) == "total" and not self._is_statistic(at):
            return "maxima" if self._tops_the_class(at) else kind
        if kind:
            return kind
        if heading and holds_dates(self._cells.words_in_row(at, self._columns)):
            return "dates"
        if self._is_statistic(at) and not (heading and self._tops_the_class(at)):
            return "summary"
        if heading and "maxima" not in found.details:
            if self._declared.labels_lack_ids and not np.isnan(self._cells.row(at, self._columns)).all():
                return "maxima"
            if not self._roster.filled(at) and self._are_shares(at):
                return "weights"
            if not self._roster.filled(at) and self._tops_the_class(at):
                return "maxima"
        return None

    def _are_shares(self, at: int) -> bool:
        """Whether the row holds percentages that add up to 100."""
        row, values = self._table.row(at), self._cells.row(at, self._columns)
        shown = [row[column].endswith("%") for column in self._columns if row[column]]
        return len(shown) > 1 and all(shown) and bool(abs(np.nansum(values) - 100) < 1)

    def _is_closing(self, at: int) -> bool:
        """Whether no student follows."""
        later = range(at + 1, self._last_marked + 1)
        return all(row_label(self._labels.get(position, "?")) for position in later)

    def _name_or_label(self, at: int, label: str, heading: bool, found: SortedRows) -> RowLabel | None:
        """Max and Min are people's names too: the place and the numbers decide."""
        closing = self._is_closing(at)
        kind: RowLabel | None = None
        if closing and self._sums_up(at):
            kind = "summary"
        elif (
            "maxima" not in found.details
            and (heading or closing)
            and fold(label) == "max"
            and self._tops_the_class(at)
        ):
            kind = "maxima"
        if kind and not any(" " in name for name in self._roster.names[:50]):
            self._caution(at, label, kind, found)
        return kind

    def _caution(self, at: int, label: str, kind: RowLabel, found: SortedRows) -> None:
        found.cautions[at] = (
            f"“{label}” in {self._table.place(at)} was read as {_REASONS[kind].lower()}. "
            "If this is a student, bring them back on the Data page."
        )

    def _kind_by_place(self, at: int, label: str, heading: bool, found: SortedRows) -> RowLabel | None:
        """In a class with full names, what a row at an edge holds if its label is none."""
        if not (label and self._has_full_names) or self._may_be_a_student(at):
            return None
        values = self._cells.row(at, self._columns)
        if not (values := values[~np.isnan(values)]).size:
            return None
        # A student with a single name may well have full marks, or zero, on everything.
        uniform = values.min() == values.max()
        if heading:
            is_round = "maxima" not in found.details and (values % 5 == 0).all()
            if uniform and self._is_a_ceiling(at):
                return None
            return "maxima" if is_round and self._tops_the_class(at) else None
        if at < self._size - _EDGE_ROWS or any(map(self._may_be_a_student, range(at, self._size))):
            return None
        apart = found.reasons.get(at - 1) == _REASONS["summary"] or self._follows_a_gap(at)
        return "summary" if apart or self._is_statistic(at, _TOTALS if uniform else slice(None)) else None

    @cached_property
    def _has_full_names(self) -> bool:
        full = [_is_full_name(name) for name in self._roster.names[:50] if name]
        return sum(full) >= max(_FEWEST_NAMES, 0.7 * len(full))

    def _may_be_a_student(self, at: int) -> bool:
        name = self._roster.names[at]
        return self._has_real_id(at) or (_is_full_name(name) and not row_label(name))

    def _follows_a_gap(self, at: int) -> bool:
        return bool(self._table.rows[at] - self._table.rows[at - 1] > 1)

    def _other_reason(self, at: int, label: str, heading: bool) -> str | None:
        if not self._identity:
            note = (
                _NOTE.fullmatch(label)
                and not holds_dates([label])
                and sum(map(bool, self._table.row(at))) == 1
            )
            return "A note, not a student" if note else None
        if label and sorted(self._roster.filled(at)) == sorted(
            self._table.headings[i] for i in self._identity
        ):
            check_one_table(self._table, at, self._columns)
            return "The headings again"
        sparse = self._is_sparse(at)
        if sparse and self._declared.labels_lack_ids and self._roster.identifiers:
            return "Has no e-mail address or id, so not a student"
        # Formulas that were filled down past the class show errors.
        if at >= self._size - _SPARE_ROWS and not self._roster.filled(at) and self._shows_only_errors(at):
            return "No name and no marks"
        if not self._has_marks[at]:
            if not self._roster.filled(at):
                return "No name and no marks"
            alone = len(self._roster.filled(at)) == 1 and not self._has_real_id(at)
            wordy = (is_phrase(label) and label.count(" ") > 1) or holds_dates([label])
            if alone and (_NOTE.fullmatch(label) or ((sparse or wordy) and self._is_footnote(at))):
                return "A note, not a student"
        elif heading and sparse and self._is_all_words(at):
            return "Describes the columns, not a student"
        return None

    def _shows_only_errors(self, at: int) -> bool:
        words = self._cells.words_in_row(at, self._columns)
        return self._is_all_words(at) and all(word.startswith("#") for word in words)

    def _is_all_words(self, at: int) -> bool:
        no_numbers = np.isnan(self._cells.row(at, self._columns)).all()
        return bool(no_numbers and self._cells.words_in_row(at, self._columns))

    def _is_footnote(self, at: int) -> bool:
        """Whether the row lies below a gap under the last marks."""
        last, rows = self._last_marked, self._table.rows
        return bool(at > last and rows[at] - rows[last] > at - last)

    @cached_property
    def _last_marked(self) -> int:
        return self._size - 1 - int(self._has_marks[::-1].argmax())

    @cached_property
    def _statistics(self) -> Floats:
        """Rows of the highest, lowest, mean and sum of each column, over those who are plainly students."""
        students = np.ones(self._size, dtype=np.bool_)
        students[[at for at, label in self._labels.items() if self._is_doubtful(at, label)]] = False
        statistics = np.full((4, len(self._columns)), np.nan)
        for slot, column in enumerate(self._columns):
            values = self._cells.numbers(column, students)
            if (values := values[~np.isnan(values)]).size:
                statistics[:, slot] = values.max(), values.min(), values.mean(), values.sum()
        return statistics

    def _is_doubtful(self, at: int, label: str) -> bool:
        return self._is_sparse(at) or bool(row_label(label) or SUMMARY_WORD.search(fold(label)))

    def _beside_statistics(self, at: int) -> tuple[Floats, Floats]:
        values = self._cells.row(at, self._columns)
        if np.isnan(values).all():
            return np.empty(0), np.empty((4, 0))
        shared = ~np.isnan(values + self._statistics[0])
        return values[shared], self._statistics[:, shared]

    def _is_statistic(self, at: int, which: slice = slice(None)) -> bool:
        values, statistics = self._beside_statistics(at)
        return values.size > 1 and bool((np.abs(statistics[which] - values) <= 0.051).all(axis=1).any())

    def _sums_up(self, at: int) -> bool:
        """Whether a `Max` row gives the best marks, rather than maxima that someone reached on each item."""
        values, statistics = self._beside_statistics(at)
        if not self._is_statistic(at) or ((values % 5 == 0) & (values >= np.fmax(statistics[0], 5))).all():
            return False
        others = (label for position, label in self._labels.items() if position != at)
        if (values != statistics[0]).any() or "summary" in map(row_label, others):
            return True
        return not (_FULL_MARKS.search(fold(self._labels[at])) or self._is_a_ceiling(at))

    def _is_a_ceiling(self, at: int) -> bool:
        """Whether, on most items, several students have this row's mark."""
        row = zip(self._columns, self._cells.row(at, self._columns), strict=True)
        sharing = [
            np.sum(self._cells.numbers(column, slice(None)) == top) - 1 for column, top in row if top > 0
        ]
        return bool(sharing) and bool(np.median(sharing) >= 2)

    def _tops_the_class(self, at: int) -> bool:
        """Whether the row could be the maxima, allowing for a little extra credit."""
        values, statistics = self._beside_statistics(at)
        return (
            values.size > 0
            and (values >= statistics[0]).mean() >= 0.75
            and bool((values >= statistics[2]).all())
        )
