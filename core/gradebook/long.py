"""Reading a table with a row for each student and item, or for each event of a log."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core import limits
from core.arrays import Floats, Ints, Labels, Mask
from core.errors import InputError
from core.gradebook import findings
from core.gradebook.cells import Cells, Marks
from core.gradebook.choices import ChoiceNeededError, Choices, NoMarksError, Option
from core.gradebook.damage import check_names_whole, ends_in_mid_row
from core.gradebook.dates import parse_times
from core.gradebook.declaration import Format, Plan
from core.gradebook.long_detection import holds_numbers, row_groups
from core.gradebook.model import (
    IDENTITY_ROLES,
    Blank,
    Events,
    Gradebook,
    Item,
    LeftOut,
    Reading,
    Role,
    counted,
)
from core.gradebook.numbers import plain_numbers
from core.gradebook.roster import by_heading, pick_entries, read_roster
from core.gradebook.rows import matching_rows
from core.gradebook.sheet import Encoded
from core.gradebook.sizes import check_class_size, check_limit
from core.gradebook.table import Table
from core.gradebook.text import tidy_all
from core.gradebook.vocabulary import heading_meaning, row_label


def _merged(labels: list[str], groups: Encoded) -> tuple[Labels, Ints]:
    """Each row's number once groups with one label are one, and the first group of each number."""
    numbers: dict[str, int] = {}
    merged = np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int32)
    return merged[groups.codes], np.unique(merged, return_index=True)[1]


def _in_order_of_appearance(codes: Labels, size: int) -> Ints:
    """The codes that occur, first come first."""
    first = np.full(size, len(codes))
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return np.argsort(first, kind="stable")[: np.count_nonzero(first < len(codes))]


def _places(order: Ints, size: int) -> Ints:
    places = np.full(size, -1)
    places[order] = np.arange(len(order))
    return places


class LongReader:
    """One reading of one long table. A repeated pair keeps its highest mark; without marks, rows are counted."""

    def __init__(
        self, table: Table, plans: list[Plan], declared: Format, choices: Choices, reading: Reading
    ) -> None:
        self._table, self._plans, self._declared, self._choices = table, plans, declared, choices
        self._left_out = list(table.above)
        self._cautions: list[str] = []
        for plan in plans:
            if plan.role in (None, "item", "total"):
                plan.chosen = False
                plan.settle("ignored", "Not needed in a table with a row for each student and item")
        self._reading = replace(reading, layout="long", columns=findings.columns_as_read(plans))
        check_limit(len(table.rows), limits.MAX_LONG_ROWS, "rows", "Export a shorter period.")
        if not (self._having(*IDENTITY_ROLES) and self._having("item_name", "item_id")):
            raise ChoiceNeededError(
                "A table with a row for each student and item needs a column that names the student and one that "
                "names the item. Choose those columns, and the one with the marks.",
                [Option("A row for each student", choices.changed(layout="wide"))],
                self._reading,
            )
        if ends_in_mid_row(table):
            raise InputError(
                f"The file stops in the middle of {table.place(-1)}, so it seems to be cut off. Download it again."
            )

    def read(self) -> Gradebook:
        table = self._table
        groups = row_groups(table, self._having(*IDENTITY_ROLES))
        first_rows = groups.first_rows()
        roster = read_roster(table, self._plans, first_rows)
        check_names_whole(table, roster.names, first_rows)
        who, entries = _merged(roster.labels, groups)
        keys, names = pick_entries(roster.labels, entries), pick_entries(roster.names, entries)
        what, items = self._items()
        in_class = self._in_class(who, keys, names)
        used = self._rows_used(who, keys, what, items) & in_class[who]

        # Those who appear only in rows that do not count are still in the class.
        students = _in_order_of_appearance(who[used], len(keys))
        students = np.concatenate([students, np.setdiff1d(np.flatnonzero(in_class), students)])
        columns = _in_order_of_appearance(what[used], len(items))
        check_class_size(len(students), len(columns))
        marks = self._marks(used)
        events, order = self._events(who, what, marks, used)
        events = events.renumbered(_places(students, len(keys)), _places(columns, len(items)))
        shape = len(students), len(columns)
        scores, blanks = _pivot(events, None if marks is None else marks.blanks[order], shape)

        items = self._described(
            [items[column] for column in columns], _places(columns, len(items))[what], used, marks
        )
        kept = self._kept_items(items, blanks)
        if len(kept) < len(items):
            scores, blanks, items = (
                scores[:, kept].copy(),
                blanks[:, kept].copy(),
                [items[slot] for slot in kept],
            )
            events = events.renumbered(np.arange(len(students)), _places(kept, len(columns)))
        if not scores.size:
            raise NoMarksError(
                "No row has a student, an item and a mark or a visit. Export a longer period, or choose the columns.",
                reading=self._reading,
            )
        attributes = self._attributes(who, first_rows[entries])
        return Gradebook(
            student_keys=tuple(keys[student] for student in students.tolist()),
            students=tuple(names[student] for student in students.tolist()),
            items=findings.finish_items(items, scores, blanks, self._choices),
            scores=scores,
            blanks=blanks,
            identifiers=by_heading(roster.identifiers, entries[students]),
            attributes=by_heading(attributes, students),
            source=self._declared.name if self._declared.signature else "Long table",
            left_out=(*self._left_out, *findings.columns_left_out(self._plans)),
            cautions=tuple(self._cautions),
            reading=replace(self._reading, columns=findings.columns_as_read(self._plans)),
            events=events,
        )

    def _having(self, *roles: Role) -> list[Plan]:
        return [plan for plan in self._plans if plan.role in roles]

    def _items(self) -> tuple[Labels, list[Item]]:
        """Each row's item, and the items; one with an empty name stands for rows that name none."""
        naming, telling = self._having("item_name"), self._having("item_id")
        groups = row_groups(self._table, naming + telling)
        if len(groups.distinct) > 20 * limits.MAX_ITEMS:
            check_class_size(0, len(groups.distinct))
        first_rows = groups.first_rows()

        def joined(plans: list[Plan]) -> list[str]:
            parts = [self._table.texts(plan.index, first_rows) for plan in plans]
            return [" ".join(filter(None, texts)) for texts in zip(*parts, strict=True)] or [""] * len(
                first_rows
            )

        ids = joined(telling)
        names = [name or fallback for name, fallback in zip(joined(naming), ids, strict=True)]
        keys = [f"item:{label.lower()}" for label in joined(naming + telling)]
        categories = joined(self._having("category")[:1])
        what, entries = _merged(keys, groups)
        return what, [Item(keys[at], names[at], category=categories[at] or None) for at in entries.tolist()]

    def _in_class(self, who: Labels, keys: tuple[str, ...], names: tuple[str, ...]) -> Mask:
        reasons = {}
        for rule in self._declared.rows:
            if rule.effect == "leave_out":
                reasons |= dict.fromkeys(
                    np.unique(who[matching_rows(self._table, rule)]).tolist(), rule.reason
                )
        rows = np.bincount(who, minlength=len(keys))
        for student, (key, name) in enumerate(zip(keys, names, strict=True)):
            if self._choices.students.get(key):
                reasons.pop(student, None)
            elif key in self._choices.students:
                reasons[student] = "Your choice"
            elif not name[:1].isdigit() and " ".join(name.lower().split()) not in ("max", "min"):
                if row_label(name) == "summary" or (
                    rows[student] < 50 and name in self._table.headings and name
                ):
                    reasons[student] = "A summary or a heading, not a student"
        self._left_out += [
            LeftOut("row", names[at], reasons[at], keys[at]) for at in sorted(reasons) if keys[at]
        ]
        in_class = np.array([bool(key) for key in keys])
        in_class[list(reasons)] = False
        return in_class

    def _rows_used(self, who: Labels, keys: tuple[str, ...], what: Labels, items: list[Item]) -> Mask:
        unused = [(np.array([not key for key in keys])[who], "No student is named")]
        unused += [
            (matching_rows(self._table, r), r.reason) for r in self._declared.rows if r.effect == "no_marks"
        ]
        unused += [(np.array([not item.name for item in items])[what], "No item is named")]
        used = np.ones(len(who), dtype=np.bool_)
        for rows, reason in unused:
            if count := int(np.count_nonzero(rows & used)):
                self._left_out.append(LeftOut("row", counted(count, "row"), reason))
                used &= ~rows
        return used

    def _marks(self, used: Mask) -> Marks | None:
        """The marks of the rows in use, in the file's order."""
        plans = self._having("mark")[:1]
        if not plans:
            return None
        self._cells = Cells(
            self._table, [plan.index for plan in plans + self._having("maximum")], self._choices
        )
        marks = self._cells.read(plans[0].index, np.flatnonzero(used), per_cell_maxima=True)
        words, mark = findings.words_met([marks]), self._cells.decimal_mark
        self._reading = replace(self._reading, word_values=words, decimal_mark=mark)
        findings.ask_what_is_open({plans[0]: marks}, self._choices, self._reading)
        self._cautions += findings.cell_cautions({plans[0]: marks})
        return marks

    def _events(self, who: Labels, what: Labels, marks: Marks | None, used: Mask) -> tuple[Events, Ints]:
        """The rows in use, oldest first, and the order that puts them so."""
        order = np.arange(np.count_nonzero(used))[:: -1 if self._declared.newest_first else 1]
        times, on_the_clock = self._times()
        if times is not None:
            times = times[used][order]
            if (times[1:] < times[:-1]).any():
                by_time = np.argsort(times, kind="stable")
                order, times = order[by_time], times[by_time]
        values = None if marks is None else marks.values[order]
        return Events(who[used][order], what[used][order], values, times if on_the_clock else None), order

    def _times(self) -> tuple[Floats | None, bool]:
        for plan in self._having("time")[:1]:
            column = self._table.column(plan.index)
            if holds_numbers(self._table, plan):
                return plain_numbers(column), False
            day_first = (
                self._declared.day_first if self._choices.day_first is None else self._choices.day_first
            )
            seconds = parse_times(column, day_first)
            if seconds is not None and not np.isnan(seconds).all():
                return seconds, True
            self._cautions.append(
                f"The dates under “{plan.heading}” "
                + ("could be day first or month first" if seconds is None else "could not be read")
                + ", so events keep the order of the file."
            )
        return None, False

    def _described(
        self, items: list[Item], column_of_row: Ints, used: Mask, marks: Marks | None
    ) -> list[Item]:
        """The items with their kind and the highest maximum stated for each."""
        if marks is None:
            return [replace(item, kind="counts") for item in items]
        if marks.scale:
            return [replace(item, kind=marks.scale.kind, levels=findings.levels_of(marks)) for item in items]
        mark = self._having("mark")[0]
        maxima = np.full(len(items), np.nan)
        stated = [self._cells.numbers(plan.index, used) for plan in self._having("maximum")[:1]]
        for values in stated or self._cells.stated_maxima(mark.index, used):
            np.fmax.at(maxima, column_of_row[used], values)
        return [
            replace(item, max_points=mark.maximum if np.isnan(maximum) else maximum)
            for item, maximum in zip(items, maxima.tolist(), strict=True)
        ]

    def _kept_items(self, items: list[Item], blanks: NDArray[np.uint8]) -> Ints:
        kept = []
        for slot, (item, empty) in enumerate(zip(items, blanks.all(axis=0).tolist(), strict=True)):
            meaning = heading_meaning(item.name)
            if item.key in self._choices.roles:
                reason = "" if self._choices.roles[item.key] == "item" else "Your choice"
            else:
                reason = (
                    "No marks for anyone"
                    if empty
                    else meaning[1]
                    if meaning and meaning[0] == "total"
                    else ""
                )
            if reason:
                self._left_out.append(LeftOut("column", item.name, reason, item.key))
            else:
                kept.append(slot)
        return np.array(kept, dtype=np.int64)

    def _attributes(self, who: Labels, first_rows: Ints) -> dict[Plan, list[str]]:
        """The attribute columns that stay the same for each student."""
        attributes = {}
        for plan in self._having("attribute"):
            encoded = self._table.encoded(plan.index)
            own = encoded.codes[first_rows]
            if plan.chosen or (encoded.codes == own[who]).all():
                attributes[plan] = tidy_all(encoded.distinct.take(own).to_pylist())
            else:
                plan.settle("ignored", "Changes between the rows of one student")
        return attributes


def _pivot(
    events: Events, reasons: NDArray[np.uint8] | None, shape: tuple[int, int]
) -> tuple[Floats, NDArray[np.uint8]]:
    size = shape[0] * shape[1]
    cells = events.students * np.int32(shape[1]) + events.items
    if events.marks is None or reasons is None:
        return np.bincount(cells, minlength=size).astype(np.float64).reshape(shape), np.zeros(
            shape, dtype=np.uint8
        )
    scores, blanks = np.full(size, np.nan), np.full(size, Blank.EMPTY, dtype=np.uint8)
    np.fmax.at(scores, cells, events.marks)
    blanks[cells] = reasons
    blanks[~np.isnan(scores)] = Blank.NOT_BLANK
    return scores.reshape(shape), blanks.reshape(shape)
