"""Finding one student on every sheet of a class's files, and taking them out of the raw cells."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints, Mask
from core.gradebook.choices import Choices
from core.gradebook.joining import join
from core.gradebook.matching import People, match
from core.gradebook.model import Gradebook
from core.gradebook.sheet import Sheet, as_mask, holds_pattern
from core.gradebook.survivors import Survivors, settle
from core.gradebook.workbook import Workbook

ERASED = "[erased]"
_GAP = r"[\s\pZ,._]+"
_EDGE = r"[^\pL\pN\pM]"
_SHORTEST_ID = 5  # a shorter one could be any number


@dataclass(frozen=True, eq=False)
class View:
    """A sheet read with everyone in, even those whom the teacher left out.

    `in_class` has the keys of the sheet's students if the class is being read from it, and is else None.
    """

    book: Gradebook
    choices: Choices
    survivors: Survivors
    in_class: frozenset[str] | None

    @classmethod
    def of(
        cls,
        workbook: Workbook,
        choices: Choices,
        survivors: Survivors,
        in_class: Iterable[str] | None = None,
        also: str | None = None,
    ) -> View | None:
        """None if it cannot be read. `also` is a key to bring in, whatever the format takes it for."""
        students = {key: True for key, kept in choices.students.items() if kept}
        for tried in (students, dict.fromkeys(choices.students, True)):  # a cut-off row needs its answer
            everyone = choices.changed(students=tried | ({also: True} if also else {}))
            if isinstance(book := survivors.read(workbook, everyone), Gradebook):
                return cls(book, everyone, survivors, None if in_class is None else frozenset(in_class))
        return None

    @cached_property
    def people(self) -> People:
        return People(self.book)


def keys_in_files(books: Sequence[Gradebook]) -> dict[str, list[str]]:
    """Each student's key in the joined class -> their key in each file, or "" where they are not in it."""
    marked = [replace(book, attributes={str(at): book.student_keys}) for at, book in enumerate(books)]
    joined = join(marked)
    return {key: own for key, *own in zip(joined.student_keys, *joined.attributes.values(), strict=True)}


def find_everywhere(views: Iterable[View], known: Mapping[View, set[str]]) -> dict[View, set[str]]:
    """The keys of one person on each sheet, given those on some.

    On a sheet that the class does not use, a namesake who cannot be told from them counts as them.
    """
    found = dict(known)
    trail, rest = list(found), [view for view in views if view not in found]
    for home in trail:
        rows = {row for row, key in enumerate(home.book.student_keys) if key in found[home]}
        names = {home.people.names[row] for row in rows}
        for view in (view for view in rest if view not in found):
            pairs, unsure = match(view.people, home.people)
            same = [row for row, other in pairs.items() if other in rows]
            namesakes = [row for row in unsure if view.people.names[row] in names and view.in_class is None]
            keys = {view.book.student_keys[row] for row in same or namesakes} - (view.in_class or set())
            if keys:
                found[view] = keys
                trail += [view] * bool(same)
    return found


@dataclass(frozen=True)
class Person:
    """What someone is called in a class's files."""

    names: frozenset[str]
    ids: frozenset[str]

    @classmethod
    def of(cls, found: Mapping[View, set[str]]) -> Person:
        names, ids = set(), set()
        for view, keys in found.items():
            for row, key in enumerate(view.book.student_keys):
                if key in keys and not key.startswith("row:"):
                    names.add(view.book.students[row])
                    ids |= {column[row] for column in view.book.identifiers.values()}
        return cls(frozenset(names - ids), frozenset(ids - {""}))

    def redact_text(self, text: str) -> str:
        """The text with `ERASED` for each mention."""
        return str(self._redact(pa.array([text]))[0].as_py())

    def erase_from(self, workbook: Workbook, at: int, view: View | None, keys: set[str]) -> Workbook:
        """The workbook with this person's rows on one sheet blanked, and mentions of them there replaced.

        Rows are blanked rather than removed, so that the others keep their places.
        """
        sheet = workbook.sheets[at]
        if view and keys:
            assert view.book.origins and view.book.reading
            sheet = _blanked(sheet, view.book.origins.rows_of(keys), view.book.reading.swapped)
        elif not view or (view.in_class is None and not view.people.ids and not any(view.people.names)):
            sheet, view = self._blanked_by_content(sheet), None
        return _with_sheet(workbook, at, self._redacted(_with_sheet(workbook, at, sheet), at, view, keys))

    @cached_property
    def _spellings(self) -> list[str]:
        """RE2 patterns. A name of one word keeps its capital, as Mark and Will are words too."""
        spellings = [_literal(value) for value in self.ids if len(value) >= _SHORTEST_ID]
        spellings += [f"'{_literal(value)}'" for value in self.ids]  # as Moodle's log quotes an id
        for name in self.names:
            words = _words(name)
            turns = [words[start:] + words[:start] for start in range(len(words))]
            if len(words) > 1:
                spellings += [_GAP.join(map(_literal, turn)) for turn in turns]
            elif not name.isdecimal() or len(name) >= _SHORTEST_ID:
                spellings.append(f"(?-i:{_literal(name)})")
        return sorted(spellings, key=len, reverse=True)

    def _redact(self, cells: Any) -> Any:
        pattern = f"(?i)(^|{_EDGE})(?:{'|'.join(self._spellings)})($|{_EDGE})"
        # Two mentions in a row share the character between them, and so take two passes.
        for _ in range(2):
            if self._spellings and as_mask(pc.match_substring_regex(cells, pattern)).any():
                cells = pc.replace_substring_regex(cells, pattern, rf"\1{ERASED}\2")
        return cells

    def _redacted(self, workbook: Workbook, at: int, view: View | None, gone: set[str]) -> Sheet:
        """Mentions stay in a column where they are part of another student's name or mark, or of an item."""
        sheet = workbook.sheets[at]
        changes = {
            index: redacted
            for index, column in enumerate(sheet.columns)
            if (redacted := self._redact(column)) is not column
        }
        if not changes or view is None:
            return _with_columns(sheet, changes)
        choices, survivors = settle(view.book, view.choices, view.survivors, workbook, gone, {})

        def substance(columns: dict[int, Any]) -> object:
            book = survivors.read(_with_sheet(workbook, at, _with_columns(sheet, columns)), choices)
            return isinstance(book, Gradebook) and (
                (book.student_keys, book.students, book.identifiers),
                ([item.key for item in book.items], book.scores.tobytes()),
            )

        expected = substance({})
        if substance(changes) != expected:
            changes = {
                index: cells for index, cells in changes.items() if substance({index: cells}) == expected
            }
        return _with_columns(sheet, changes)

    def _blanked_by_content(self, sheet: Sheet) -> Sheet:
        """Of a sheet that is no table of students: rows with a cell for the person, or columns under one."""
        if not (self._spellings and len(filled := sheet.filled_rows())):
            return sheet

        def cells_of(pattern: str) -> Mask:
            return np.stack([holds_pattern(column, f"^(?:{pattern})$") for column in sheet.columns], axis=1)

        own = cells_of("|".join(self._spellings))
        across = np.flatnonzero(own[filled[0], 1:]) + 1
        own[:, across] = False
        rows = own.any(axis=1)
        for words in map(_words, self.names):
            for cut in range(1, len(words)):  # a column for each part of the name
                parts = (_GAP.join(map(_literal, part)) for part in (words[:cut], words[cut:]))
                rows |= np.all([cells_of(part).any(axis=1) for part in parts], axis=0)
        return _blanked(_blanked(sheet, np.flatnonzero(rows), swapped=False), across, swapped=True)


def _words(name: str) -> list[str]:
    return name.replace(",", " ").split()


def _literal(text: str) -> str:
    """A pattern for the text, with its accents composed or not."""
    forms = dict.fromkeys(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    return "(?:" + "|".join(re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", form) for form in forms) + ")"


def _blanked(sheet: Sheet, places: Ints, swapped: bool) -> Sheet:
    if swapped:
        return _with_columns(
            sheet, dict.fromkeys(places.tolist(), pa.chunked_array([pa.repeat("", sheet.height)]))
        )
    rows = pa.array(np.isin(np.arange(sheet.height), places))
    return replace(sheet, columns=tuple(pc.if_else(rows, "", column) for column in sheet.columns))


def _with_columns(sheet: Sheet, changes: Mapping[int, Any]) -> Sheet:
    return replace(sheet, columns=tuple(changes.get(at, column) for at, column in enumerate(sheet.columns)))


def _with_sheet(workbook: Workbook, at: int, sheet: Sheet) -> Workbook:
    return Workbook((*workbook.sheets[:at], sheet, *workbook.sheets[at + 1 :]))
