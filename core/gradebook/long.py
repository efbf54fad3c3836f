"""Reading a table with a row for each student and item, or for each event of a log."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from core import limits
from core.arrays import Floats, Ints, Labels, Mask
from core.errors import InputError
from core.gradebook import findings
from core.gradebook.cells import Cells, Marks
from core.gradebook.choices import ChoiceNeededError, Choices, NoMarksError, Option
from core.gradebook.codes import find_codes
from core.gradebook.damage import check_names_whole, ends_in_mid_row
from core.gradebook.declaration import Format, Plan
from core.gradebook.long_detection import is_tally, row_groups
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
from core.gradebook.numbers import without_zero_decimals
from core.gradebook.roster import by_heading, pick_entries, read_roster
from core.gradebook.rows import matching_rows
from core.gradebook.sheet import Encoded, as_mask, holds_pattern
from core.gradebook.sizes import check_class_size, check_limit
from core.gradebook.table import Table
from core.gradebook.text import fold, tidy_all
from core.gradebook.timeline import Timeline
from core.gradebook.vocabulary import ROW_LABEL_HINT, SUMMARY_WORD, heading_meaning, row_label


def _merged(labels: list[str], groups: Encoded) -> tuple[Labels, Ints]:
    """Each row's number once groups with one label are one, and the first group of each number."""
    if len(set(labels)) == len(labels):
        return groups.codes, np.arange(len(labels))
    numbers: dict[str, int] = {}
    merged = np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.int32)
    return merged[groups.codes], np.unique(merged, return_index=True)[1]


def _renumbered(codes: Labels, rows: Ints | slice, size: int) -> tuple[Labels, Ints]:
    """The codes of some rows, numbered afresh by first appearance, and the old code of each new one."""
    if isinstance(rows, slice) and len(codes[rows]) == len(codes):
        return codes, np.arange(size)
    encoded = Encoded.of(codes[rows])
    return encoded.codes, encoded.distinct.to_numpy().astype(np.int64)


def _is_summary(name: str) -> bool:
    return bool(SUMMARY_WORD.search(fold(name))) and row_label(name) == "summary"


class LongReader:
    """A repeated student and item keeps its highest mark. Without a column of marks, rows are counted.

    A column of counts is added up.
    """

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
                "A table with a row for each student and item needs a column that names the student and "
                "one that names the item. Choose those columns, and the one with the marks.",
                [Option("A row for each student", choices.changed(layout="wide"))],
                self._reading,
            )
        if ends_in_mid_row(table):
            raise InputError(
                f"The file stops in the middle of {table.place(-1)}, so it seems to be cut off. Download "
                "it again."
            )

    def read(self) -> Gradebook:
        table = self._table
        ruled = {index for rule in self._declared.rows for index in table.find(rule.column)}
        named = [plan.index for plan in self._having(*IDENTITY_ROLES, "item_name", "item_id")]
        table.encode_together([*filter(table.repeats_often, ruled.difference(named)), *named])
        groups = row_groups(table, self._having(*IDENTITY_ROLES))
        first_rows = groups.first_rows()
        roster = read_roster(table, self._plans, first_rows)
        check_names_whole(table, roster.names, first_rows)
        who, entries = _merged(roster.labels, groups)
        keys, names = pick_entries(roster.labels, entries), pick_entries(roster.names, entries)
        what, items = self._items()
        in_class = self._in_class(who, keys, names)
        rows = self._rows_used(who, keys, in_class, what, items)

        row_students, students = _renumbered(who, rows, len(keys))
        # Those who appear only in rows that do not count are still in the class.
        in_class[students] = False
        students = np.concatenate([students, np.flatnonzero(in_class)])
        row_items, columns = _renumbered(what, rows, len(items))
        check_class_size(len(students), len(columns))
        marks = self._marks(rows)
        events = Events(row_students, row_items, marks.values if marks else None)
        counting = marks is None or (is_tally(self._having("mark")[0]) and not self._having("maximum"))
        reasons = marks.blanks if marks and not counting else None
        scores, blanks = _pivot(events, reasons, (len(students), len(columns)))

        if marks and not counting and (repeats := marks.count - (blanks.size - np.count_nonzero(blanks))) > 0:
            reason = "Repeats a student and item, whose highest mark counts"
            self._left_out.append(LeftOut("row", counted(int(repeats), "row"), reason))
        items = self._described(
            [items[column] for column in columns], row_items, rows, None if counting else marks
        )
        if marks and not counting and self._settle_codes(items, scores, row_items, marks):
            # A code may have hidden the mark of another attempt.
            scores, blanks = _pivot(events, reasons, (len(students), len(columns)))
        kept = self._kept_items(items, blanks)
        if len(kept) < len(items):
            scores, blanks = scores.take(kept, axis=1), blanks.take(kept, axis=1)
            items = [items[slot] for slot in kept]
        timeline = Timeline(table, self._having("time"), rows, self._declared, self._choices)
        self._cautions += timeline.cautions
        places = np.full(len(columns), -1)
        places[kept] = np.arange(len(kept))
        if not scores.size:
            raise NoMarksError(
                "No row has a student, an item and a mark or a visit. Export a longer period, or choose "
                "the columns.",
                reading=self._reading,
            )
        attributes = self._attributes(who, first_rows[entries])
        return Gradebook(
            student_keys=pick_entries(keys, students),
            students=pick_entries(names, students),
            items=findings.finish_items(items, scores, blanks, self._choices),
            scores=scores,
            blanks=blanks,
            identifiers=by_heading(roster.identifiers, entries[students]),
            attributes=by_heading(attributes, students),
            source=self._declared.name if self._declared.signature else "Long table",
            left_out=(*self._left_out, *findings.columns_left_out(self._plans)),
            cautions=tuple(self._cautions),
            reading=replace(self._reading, columns=findings.columns_as_read(self._plans)),
            make_events=lambda: timeline.in_order(events).renumbered(np.arange(len(students)), places),
            origins=table.origins(keys, who),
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
            parts = [without_zero_decimals(self._table.texts(plan.index, first_rows)) for plan in plans]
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
        reasons: dict[int, str] = {}
        for rule in self._declared.rows:
            if rule.effect == "leave_out":
                reasons |= dict.fromkeys(
                    np.unique(who[matching_rows(self._table, rule)]).tolist(), rule.reason
                )
        texts, headings = pa.array(names, pa.string()), pa.array(self._table.headings)
        suspects = holds_pattern(texts, ROW_LABEL_HINT) | as_mask(pc.is_in(texts, headings))
        for student in np.flatnonzero(suspects).tolist():
            name = names[student]
            if name[:1].isalpha() and (name in self._table.headings or _is_summary(name)):
                reasons[student] = "A summary or a heading, not a student"
        wanted = self._choices.students
        for student in (at for at, key in enumerate(keys) if key in wanted) if wanted else ():
            if wanted[keys[student]]:
                reasons.pop(student, None)
            else:
                reasons[student] = "Your choice"
        self._left_out += [
            LeftOut("row", names[at], reasons[at], keys[at]) for at in sorted(reasons) if keys[at]
        ]
        in_class = np.fromiter(map(bool, keys), np.bool_, len(keys))
        in_class[list(reasons)] = False
        return in_class

    def _rows_used(
        self, who: Labels, keys: tuple[str, ...], in_class: Mask, what: Labels, items: list[Item]
    ) -> Ints | slice:
        unused = [
            (matching_rows(self._table, rule), rule.reason)
            for rule in self._declared.rows
            if rule.effect == "no_marks"
        ]
        if "" in keys:
            unused.append((who == keys.index(""), "No student is named"))
        unused += [(what == at, "No item is named") for at, item in enumerate(items) if not item.name]
        used = np.ones(len(who), dtype=np.bool_) if in_class.all() else in_class[who]
        for rows, reason in unused:
            if count := int(np.count_nonzero(rows)):
                self._left_out.append(LeftOut("row", counted(count, "row"), reason))
                used &= ~rows
        return slice(None) if used.all() else np.flatnonzero(used)

    def _marks(self, rows: Ints | slice) -> Marks | None:
        """The marks of the rows in use, in the file's order."""
        plans = self._having("mark")[:1]
        if not plans:
            return None
        self._cells = Cells(
            self._table, [plan.index for plan in plans + self._having("maximum")], self._choices
        )
        marks = self._cells.read(plans[0].index, rows, per_cell_maxima=True)
        words, mark = findings.words_met([marks]), self._cells.decimal_mark
        self._reading = replace(self._reading, word_values=words, decimal_mark=mark)
        findings.ask_what_is_open({plans[0]: marks}, self._choices, self._reading)
        self._cautions += findings.cell_cautions({plans[0]: marks})
        return marks

    def _described(
        self, items: list[Item], row_items: Labels, rows: Ints | slice, marks: Marks | None
    ) -> list[Item]:
        """The items with their kind and the highest maximum stated for each."""
        if marks is None:
            return [replace(item, kind="counts") for item in items]
        if marks.scale:
            return [replace(item, kind=marks.scale.kind, levels=findings.levels_of(marks)) for item in items]
        mark = self._having("mark")[0]
        maxima = np.full(len(items), np.nan)
        stated = [self._cells.numbers(plan.index, rows) for plan in self._having("maximum")[:1]]
        for values in stated or self._cells.stated_maxima(mark.index, rows):
            np.fmax.at(maxima, row_items, values)
        return [
            replace(item, max_points=mark.maximum if np.isnan(maximum) else maximum)
            for item, maximum in zip(items, maxima.tolist(), strict=True)
        ]

    def _settle_codes(self, items: list[Item], scores: Floats, row_items: Labels, marks: Marks) -> bool:
        """Value the codes among the rows' marks, and say whether there are any."""
        if not scores.size:
            return False
        ends = np.stack([np.fmin.reduce(scores), np.fmax.reduce(scores)], axis=1)
        codes = find_codes(items, scores.T, ends, self._choices)
        for at in codes.worth:
            rows = np.flatnonzero(row_items == at)
            values, blanks = marks.values[rows], marks.blanks[rows]
            codes.apply(at, values, blanks)
            marks.values[rows], marks.blanks[rows] = values, blanks
        self._cautions += codes.cautions
        self._reading = replace(self._reading, word_values={**self._reading.word_values, **codes.words})
        return bool(codes.worth)

    def _kept_items(self, items: list[Item], blanks: NDArray[np.uint8]) -> Ints:
        kept = []
        for slot, (item, empty) in enumerate(
            zip(items, (blanks.min(axis=0, initial=1) > 0).tolist(), strict=True)
        ):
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
    cells = np.multiply(events.students, shape[1], dtype=np.int64)
    cells += events.items
    if events.marks is None or reasons is None:
        weights = None if events.marks is None else np.nan_to_num(events.marks)
        counts = np.bincount(cells, weights, size).astype(np.float64, copy=False)
        return counts.reshape(shape), np.zeros(shape, dtype=np.uint8)
    scores = np.full(size, np.nan)
    np.fmax.at(scores, cells, events.marks)
    blanks = np.isnan(scores).view(np.uint8)
    explained = np.flatnonzero(reasons > Blank.EMPTY)
    explained = explained[blanks[cells[explained]] > 0]
    blanks[cells[explained]] = reasons[explained]
    return scores.reshape(shape), blanks.reshape(shape)
