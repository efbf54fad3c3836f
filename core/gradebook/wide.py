"""Reading a table with a row for each student, or for each attempt."""

from collections import Counter, defaultdict
from collections.abc import Sized
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core import limits
from core.arrays import Floats, Ints
from core.gradebook import findings
from core.gradebook.answers import ask_whether_answers, is_choice, marked_against
from core.gradebook.cells import Cells, Marks
from core.gradebook.choices import ChoiceNeededError, Choices, NoMarksError, Option
from core.gradebook.codes import Codes, find_codes
from core.gradebook.columns import owners_of_maxima
from core.gradebook.damage import check_names_whole, check_one_class, ends_in_mid_row
from core.gradebook.dates import parse_days
from core.gradebook.declaration import OWN_SHEET, TOTAL, Format, Plan
from core.gradebook.items import ItemJudge, as_categories
from core.gradebook.model import Blank, Gradebook, Item, LeftOut, Reading, counted, unique_keys
from core.gradebook.parallel import both, each
from core.gradebook.roster import by_heading, find_identity_by_content, pick_entries, read_roster
from core.gradebook.rows import RowSorter, matching_rows
from core.gradebook.sheet import as_run
from core.gradebook.sizes import check_class_size
from core.gradebook.table import Table
from core.gradebook.text import quoted

_SPARE_ROWS = 100
_BAND_BYTES = 1 << 20


class WideReader:
    """One reading of one table. The steps of `read` run in order, each on what the last has settled."""

    def __init__(
        self, table: Table, plans: list[Plan], declared: Format, choices: Choices, reading: Reading
    ) -> None:
        self._table, self._plans, self._declared, self._choices = table, plans, declared, choices
        self._reading = reading
        self._cautions = [declared.caution] if declared.caution else []
        self._left_out = list(table.above)

        self._maxima_columns = owners_of_maxima(plans)
        for owner in self._maxima_columns:
            if declared is not OWN_SHEET and owner.reason != TOTAL:
                owner.settle("item", "Marks")
        check_one_class(table, [plan.index for plan in plans if plan.role == "name" and not plan.chosen])
        find_identity_by_content(table, plans)
        self._candidates = [
            plan for plan in plans if plan.role == "item" or (plan.role is None and declared.other_items)
        ]
        self._check_size_early()
        columns = [plan.index for plan in (*self._candidates, *self._maxima_columns.values())]
        self._cells, self._roster = both(
            lambda: Cells(table, columns, choices),
            lambda: read_roster(table, plans),
            len(table.rows) * len(plans),
        )
        check_names_whole(table, self._roster.names)
        self._rows = RowSorter(table, plans, declared, self._roster, self._cells).sort()

    def read(self) -> Gradebook:
        keys = self._student_keys()
        names = self._names()
        positions = self._students(keys, names)
        self._read_item_details(positions)
        columns = self._read_marks(positions)
        reading = replace(
            self._reading,
            columns=findings.columns_as_read(self._plans),
            word_values=findings.words_met(columns.values()),
            decimal_mark=self._cells.decimal_mark,
        )
        self._check_not_empty(positions, columns, reading)
        ask_whether_answers(columns, self._choices, reading)
        findings.ask_what_is_open(columns, self._choices, reading)
        self._cautions += findings.cell_cautions(columns)

        items = [self._item(plan, marks) for plan, marks in columns.items()]
        codes = self._settle_codes(items, list(columns.values()))
        reading = replace(reading, word_values={**reading.word_values, **codes.words})
        scores = _side_by_side([marks.values for marks in columns.values()])
        blanks = _side_by_side([marks.blanks for marks in columns.values()])
        plans = list(columns)
        columns.clear()
        if (best := self._best_attempts(keys, names, positions, scores, reading)) is not None:
            scores, blanks, positions = scores[best], blanks[best], positions[best]
        if best is not None or self._void.any() or codes.worth:
            kept = self._still_marked(plans, blanks)
            scores, blanks, items = (
                scores.take(kept, axis=1),
                blanks.take(kept, axis=1),
                [items[at] for at in kept],
            )
            reading = replace(reading, columns=findings.columns_as_read(self._plans))
            self._check_not_empty(positions, items, reading)
        check_class_size(*scores.shape)
        attributes = {plan: self._table.texts(plan.index) for plan in self._plans if plan.role == "attribute"}
        return Gradebook(
            student_keys=pick_entries(keys, positions),
            students=pick_entries(names, positions),
            items=findings.finish_items(items, scores, blanks, self._choices),
            scores=scores,
            blanks=blanks,
            identifiers=by_heading(self._roster.identifiers, positions),
            attributes=by_heading(attributes, positions),
            source=self._declared.name,
            left_out=(*self._left_out, *findings.columns_left_out(self._plans)),
            cautions=tuple(self._cautions),
            reading=reading,
            origins=self._table.origins(keys, np.arange(len(keys), dtype=np.int32)),
        )

    def _check_size_early(self) -> None:
        """Refuse what is plainly too large before any cell is parsed; the exact count comes later."""
        rows = len(self._table.rows)
        names = {
            plan.name if plan.rank is not None else plan.key
            for plan in self._candidates
            if self._is_numeric(plan)
        }
        students = min(rows, limits.MAX_STUDENTS) if self._declared.attempts else rows
        if students > limits.MAX_STUDENTS + _SPARE_ROWS or len(names) > limits.MAX_ITEMS + _SPARE_ROWS:
            check_class_size(students, len(names))
        if (students - _SPARE_ROWS) * len(names) > limits.MAX_CELLS:
            check_class_size(min(students, limits.MAX_STUDENTS), len(names))

    def _is_numeric(self, plan: Plan) -> bool:
        return any(row[plan.index][:1].isdigit() for row in self._table.top)

    def _student_keys(self) -> list[str]:
        """A key for each position. Rows share one only if they are attempts of one student."""
        labels = self._roster.labels
        if not all(labels):
            labels = [
                label or f"row:{row + 1}"
                for label, row in zip(labels, self._table.rows.tolist(), strict=True)
            ]
        if len(set(labels)) == len(labels):
            return labels
        people: dict[tuple[str, str | int], int] = {}
        who = [
            people.setdefault((label, self._distinction(at)), len(people)) for at, label in enumerate(labels)
        ]
        keys = unique_keys([label for label, _ in people])
        twins = Counter(label for label, _ in people)
        students = [
            at for at, label in enumerate(labels) if twins[label] > 1 and at not in self._rows.reasons
        ]
        if students and self._choices.repeats is None:
            self._cautions.append(
                f"Rows that share a name or an id were kept as different students: "
                f"{quoted(list(dict.fromkeys(self._roster.names[at] for at in students)))}."
            )
        return [keys[person] for person in who]

    def _distinction(self, at: int) -> str | int:
        """What tells this row from others with its label: nothing, the name, or its very position."""
        if self._choices.repeats == "separate" or at in self._rows.reasons:
            return at
        if self._choices.repeats == "best" or self._declared.attempts:
            return ""
        return self._roster.names[at].lower() if self._roster.has_id(at) else at

    def _names(self) -> list[str]:
        """Each row's name; one without is numbered by its place among the students as detected."""
        names = self._roster.names
        if all(names):
            return names
        detected = np.ones(len(names), dtype=np.int64)
        detected[list(self._rows.reasons)] = 0
        nameless = [at for at, name in enumerate(names) if not name and detected[at]]
        if nameless and len(nameless) < detected.sum():
            self._cautions.append(
                f"{counted(len(nameless), 'row')} with marks but no name, first "
                f"{self._table.place(nameless[0])}, kept as numbered students. Leave out on the Data page "
                "any that is not one."
            )
        return [
            name or (str(number) if detected[at] else self._table.place(at).capitalize())
            for at, (name, number) in enumerate(zip(names, np.cumsum(detected).tolist(), strict=True))
        ]

    def _students(self, keys: list[str], names: list[str]) -> Ints:
        """The positions that stay, once the teacher has had the last word."""
        reasons, wanted = dict(self._rows.reasons), self._choices.students
        last = len(keys) - 1
        if last not in reasons and keys[last] not in wanted and not self._declared.short_rows:
            self._check_last_row(keys[last])
        for at in (at for at, key in enumerate(keys) if key in wanted) if wanted else ():
            if wanted[keys[at]]:
                reasons.pop(at, None)
            else:
                reasons.setdefault(at, "Your choice")
        self._cautions += [caution for at, caution in self._rows.cautions.items() if keys[at] not in wanted]
        self._rows.details = {kind: at for kind, at in self._rows.details.items() if at in reasons}
        self._left_out += [
            LeftOut("row", self._rows.labels.get(at) or names[at], reasons[at], keys[at])
            for at in sorted(reasons)
        ]
        return np.delete(np.arange(len(keys)), list(reasons))

    def _check_last_row(self, key: str) -> None:
        if ends_in_mid_row(self._table):
            raise ChoiceNeededError(
                f"The file stops in the middle of {self._table.place(-1)}, so it seems to be cut off and "
                "students may be missing. Download it again, or choose to read it as it is.",
                [
                    Option(label, self._choices.changed(students=self._choices.students | {key: kept}))
                    for label, kept in (("Leave the last row out", False), ("Keep the last row", True))
                ],
            )

    def _read_item_details(self, positions: Ints) -> None:
        """Maxima, dates and topics from their rows and columns."""
        plans, details = self._candidates, self._rows.details

        def texts(at: int) -> list[str]:
            row = self._table.row(at)
            return [row[plan.index] for plan in plans]

        for owner, column in self._maxima_columns.items():
            stated = self._cells.numbers(column.index, positions)
            owner.maximum = owner.maximum if np.isnan(stated).all() else float(np.nanmax(stated))
        if "maxima" in details:
            maxima = self._cells.row(details["maxima"], [plan.index for plan in plans])
            for plan, maximum in zip(plans, maxima.tolist(), strict=True):
                if not np.isnan(maximum):
                    # What looked like a maximum in the heading was then part of the title.
                    plan.name = plan.name if plan.maximum in (None, maximum) else plan.heading
                    plan.maximum = maximum
        if "categories" in details:
            for plan, category in zip(plans, texts(details["categories"]), strict=True):
                plan.category = category or plan.category
        if "dates" in details:
            days = parse_days(texts(details["dates"]), self._choices.day_first)
            if days is None:
                self._cautions.append(
                    f"The dates in {self._table.place(details['dates'])} could be day first or month "
                    "first, so the items have no dates. Choose the order on the Data page."
                )
            for plan, day in zip(plans, days or (), strict=False):
                plan.date = day.isoformat() if day else None

    def _read_marks(self, positions: Ints) -> dict[Plan, Marks]:
        """The items among the candidates. Every other column gets its role here too."""
        void = np.zeros(len(self._table.rows), dtype=np.bool_)
        for rule in self._declared.rows:
            if rule.effect == "no_marks":
                void |= matching_rows(self._table, rule)
        self._void = void[positions]
        rows, void_rows = as_run(positions), np.flatnonzero(self._void)
        key = self._table.row(self._rows.details["key"]) if "key" in self._rows.details else None

        def read(plan: Plan) -> Marks:
            marks = self._cells.read(plan.index, rows, plan.maximum)
            unordered = self._choices.kinds.get(plan.key) == "categories"
            if key and is_choice(key[plan.index]) and not unordered:
                marks = marked_against(key[plan.index], self._table.texts(plan.index, positions))
            elif unordered or (plan.chosen and marks.strays and not marks.count):
                marks = as_categories(self._table.texts(plan.index, positions))
            marks.values[void_rows], marks.blanks[void_rows] = np.nan, Blank.UNGRADED
            return marks

        every = each(read, self._candidates, len(positions) * len(self._candidates))
        columns = dict(zip(self._candidates, every, strict=True))
        judge = ItemJudge(self._table, self._plans, columns)
        self._cautions += judge.settle(own_sheet=self._declared.other_items)
        return {plan: marks for plan, marks in columns.items() if plan.role == "item"}

    def _settle_codes(self, items: list[Item], columns: list[Marks]) -> Codes:
        ends = np.array([marks.ends for marks in columns])
        codes = find_codes(items, [marks.values for marks in columns], ends, self._choices)
        for at in codes.worth:
            codes.apply(at, columns[at].values, columns[at].blanks)
        self._cautions += codes.cautions
        return codes

    def _check_not_empty(self, positions: Ints, columns: Sized, reading: Reading) -> None:
        if not positions.size:
            everyone = [Option("Bring every student back", self._choices.changed(students={}))]
            raise NoMarksError(
                "There are no students under the headings. Export the grades again with the class's rows.",
                everyone if self._choices.students else (),
                reading,
            )
        if not columns:
            numeric = [plan for plan in self._plans if plan.role == "total" and self._is_numeric(plan)]
            roles = self._choices.roles | {plan.key: "item" for plan in numeric}
            headings = quoted([plan.heading for plan in numeric])
            facts = quoted([p.heading for p in self._plans if p.role == "attribute" and self._is_numeric(p)])
            raise NoMarksError(
                " ".join(
                    [
                        "No column holds marks: numbers, letter grades or survey answers.",
                        *([f"Totals are not read as items: {headings}."] if numeric else []),
                        *([f"Taken for facts about the student: {facts}."] if facts else []),
                        *self._cautions,
                        "Export the grades with a column for each assignment or question, or choose the "
                        "items and say what their words are worth.",
                    ]
                ),
                [Option(f"Read {headings} as items", self._choices.changed(roles=roles))] if numeric else (),
                reading,
            )

    def _item(self, plan: Plan, marks: Marks) -> Item:
        stated = marks.maximum if marks.maximum is not None else plan.maximum
        return Item(
            plan.key,
            plan.name,
            max_points=None if marks.scale else stated,
            kind=marks.scale.kind if marks.scale else "marks",
            category=plan.category,
            date=plan.date,
            levels=findings.levels_of(marks),
            interval=plan.interval,
        )

    def _best_attempts(
        self, keys: list[str], names: list[str], positions: Ints, scores: Floats, reading: Reading
    ) -> Ints | None:
        """For each student, the index of the attempt with the highest total; None if nobody has two."""
        if keys is self._roster.labels:
            return None
        if len(set(keys)) == len(keys):
            self._check_repeats(len(set(self._roster.labels) - {""}), reading)
            return None
        attempts = defaultdict(list)
        for slot, at in enumerate(positions.tolist()):
            attempts[keys[at]].append(slot)
        self._check_repeats(len(attempts), reading)
        totals = np.where(self._void, -np.inf, np.nansum(scores, axis=1).round(9)).tolist()
        earliness = self._earliness()[positions].tolist()
        best = [max(slots, key=lambda slot: (totals[slot], earliness[slot])) for slots in attempts.values()]
        for slot in np.delete(np.arange(len(positions)), best).tolist():
            at = positions[slot]
            reason = "An unfinished attempt" if self._void[slot] else "Another attempt by this student counts"
            self._left_out.append(LeftOut("row", f"{names[at]} ({self._table.place(at)})", reason))
        return np.array(best)

    @staticmethod
    def _still_marked(plans: list[Plan], blanks: NDArray[np.uint8]) -> Ints:
        """The items that still have a mark, without codes and the attempts that do not count."""
        for plan, least in zip(plans, blanks.min(axis=0).tolist(), strict=True):
            if least != Blank.NOT_BLANK:
                plan.settle("ignored", "No marks that count")
        return np.flatnonzero([plan.role == "item" for plan in plans])

    def _earliness(self) -> Floats:
        """Higher for an earlier attempt: by its number if there is one, else by the order of the file."""
        order = np.arange(len(self._table.rows), dtype=np.float64)
        for index in self._table.find(r"attempt( ?#| number)?"):
            if all(number.isdecimal() for number in self._table.texts(index)):
                return -np.array(self._table.texts(index), dtype=np.float64)
        return order if self._declared.newest_first else -order

    def _check_repeats(self, people: int, reading: Reading) -> None:
        """Where most rows repeat a student and nothing says why, either reading could be badly wrong."""
        named = sum(map(bool, self._roster.labels)) - len(self._rows.reasons)
        explained = (
            self._declared.attempts or self._choices.repeats or self._table.find(r"attempt.*|timestamp")
        )
        if named >= 4 and 1 < people <= 0.6 * named and not explained:
            raise ChoiceNeededError(
                f"The same {people:,} students fill {named:,} rows. Choose what the rows are: attempts, "
                "different students, or a row for each student and item.",
                [
                    Option("Attempts: keep each student's best", self._choices.changed(repeats="best")),
                    Option("Take each row as its own student", self._choices.changed(repeats="separate")),
                    Option("A row for each student and item", self._choices.changed(layout="long")),
                ],
                reading,
            )


def _side_by_side(columns: list[NDArray[Any]]) -> NDArray[Any]:
    """Columns as a table in C order, filled in bands that fit the processor's cache."""
    table = np.empty((len(columns[0]), len(columns)), dtype=columns[0].dtype)
    band = max(_BAND_BYTES // table.strides[0], 256)

    def fill(start: int) -> None:
        table[start : start + band] = np.array([column[start : start + band] for column in columns]).T

    each(fill, range(0, len(table), band), table.size)
    return table
