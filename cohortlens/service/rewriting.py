"""A class's files and revisions as they are to be without one student. Nothing here touches the store."""

import json
from collections.abc import Mapping, Sequence

from cohortlens.service.contents import Contents, Source
from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.erasing import ERASED, Person, View, find_everywhere, keys_in_files
from core.gradebook.model import Gradebook
from core.gradebook.sheet import Sheet
from core.gradebook.survivors import Survivors, settle
from core.gradebook.workbook import Workbook

type Place = tuple[str, str]  # an upload's id and the name of a sheet


class Rewriting:
    """`history` is newest first. `key` is a student's in the class, or with `upload_id` in that file.

    `gone` has every text by which a recipe or an edit may mean the student.
    """

    def __init__(
        self, history: Sequence[Contents], workbooks: Mapping[str, Workbook], key: str, upload_id: str | None
    ) -> None:
        self._before = workbooks
        self._sources: dict[str, Source] = {}
        homes = _homes(history, key, upload_id)
        self._views = self._read_sheets(history, homes)
        known = {view: {own} for source, own in homes if (view := self._views.get(_place(source)))}
        self._found = find_everywhere(self._views.values(), known)
        self.person = Person.of(self._found)
        self.workbooks = {upload: self._erased(upload) for upload in workbooks}
        self.gone: set[str] = set()
        self.history = [self._rewritten(contents) for contents in history]
        self._check(history[0], self.history[0])

    def _read_sheets(
        self, history: Sequence[Contents], homes: Sequence[tuple[Source, str]]
    ) -> dict[Place, View]:
        """Each sheet as it was last read, or as it would be if it were chosen."""
        views: dict[Place, View | None] = {}
        in_class = {_place(source): book.student_keys for source, book in _readable(history[0])}
        used = ((source, None) for contents in history for source, _ in _readable(contents))
        for source, own in (*homes, *used):
            if (place := _place(source)) not in views:
                choices = source.choices.changed(sheet=place[1])
                views[place] = View.of(
                    self._before[place[0]], choices, source.survivors, in_class.get(place), own
                )
        for upload, workbook in self._before.items():
            for sheet in workbook.sheets:
                if (upload, sheet.name) not in views:
                    views[upload, sheet.name] = View.of(workbook, Choices(sheet=sheet.name), Survivors())
        return {place: view for place, view in views.items() if view}

    def _erased(self, upload: str) -> Workbook:
        workbook = self._before[upload]
        for at, sheet in enumerate(workbook.sheets):
            view = self._views.get((upload, sheet.name))
            workbook = self.person.erase_from(
                workbook, at, view, self._found.get(view, set()) if view else set()
            )
        return Workbook(
            tuple(self._unless_their_own(upload, at, sheet) for at, sheet in enumerate(workbook.sheets))
        )

    def _unless_their_own(self, upload: str, at: int, sheet: Sheet) -> Sheet:
        """A sheet that is named after the student, and that the class is not read from, is all about them."""
        view = self._views.get((upload, sheet.name))
        if self.person.redact_text(sheet.name) == sheet.name or (view and view.in_class is not None):
            return sheet
        return Sheet(f"Sheet {at + 1} {ERASED}", ())

    def _rewritten(self, contents: Contents) -> Contents:
        readable = _readable(contents)
        gone = {source.upload_id: self._keys_blanked(source, book) for source, book in readable}
        # Keys in the class are made unique across files, and so would shift as well.
        wanted: dict[str, dict[str, str]] = {source.upload_id: {} for source in contents.sources}
        if isinstance(contents.outcome, Gradebook):
            for key, own in keys_in_files([book for _, book in readable]).items():
                upload, first = next(
                    (source.upload_id, k) for source, k in zip(contents.sources, own, strict=True) if k
                )
                if first in gone[upload]:
                    self.gone.add(key)
                elif first != key:
                    wanted[upload][first] = key
        self.gone.update(*gone.values())
        return Contents(
            tuple(
                self._reread(source, gone.get(source.upload_id), wanted[source.upload_id])
                for source in contents.sources
            )
        )

    def _keys_blanked(self, source: Source, book: Gradebook) -> set[str]:
        """An earlier reading of a sheet may have known the student by another key."""
        assert book.origins and book.reading
        view = self._views.get(_place(source))
        if view is None or view not in self._found:
            return set()
        assert view.book.origins and view.book.reading
        if view.book.reading.swapped != book.reading.swapped:
            return set()
        return book.origins.only_in(view.book.origins.rows_of(self._found[view]))

    def _reread(self, source: Source, gone: set[str] | None, wanted: dict[str, str]) -> Source:
        memo = json.dumps([source.stored, wanted])
        if memo not in self._sources:
            workbook, choices, survivors = self.workbooks[source.upload_id], source.choices, source.survivors
            if isinstance(source.outcome, Gradebook):
                choices, survivors = settle(
                    source.outcome, choices, survivors, workbook, gone or set(), wanted
                )
            else:
                theirs = {key for keys in self._found.values() for key in keys}
                choices = choices.changed(
                    students={k: v for k, v in choices.students.items() if k not in theirs}
                )
            filename = self.person.redact_text(source.filename)
            self._sources[memo] = Source(
                source.upload_id, filename, choices, survivors.read(workbook, choices), survivors
            )
        return self._sources[memo]

    def _check(self, before: Contents, after: Contents) -> None:
        if isinstance(before.outcome, Gradebook) and isinstance(after.outcome, InputError):
            raise InputError(
                "Without this student, a file of the class could no longer be read, so nothing was erased. "
                "Remove that file from the class first, or delete the class."
            )
        # Whatever now means somebody or something else must stay.
        self.gone |= self.person.names | {key for keys in self._found.values() for key in keys}
        self.gone -= after.keys
        if isinstance(book := after.outcome, Gradebook):
            self.gone -= {*book.students, *(item.name for item in book.items)}


def _readable(contents: Contents) -> list[tuple[Source, Gradebook]]:
    return [(source, source.outcome) for source in contents.sources if isinstance(source.outcome, Gradebook)]


def _place(source: Source) -> Place:
    assert isinstance(source.outcome, Gradebook) and source.outcome.reading
    return source.upload_id, source.outcome.reading.sheet


def _homes(history: Sequence[Contents], key: str, upload_id: str | None) -> list[tuple[Source, str]]:
    """The files in which the latest revision that knows the student has them, each with their key there."""
    for contents in history:
        readable = _readable(contents)
        if (
            upload_id is None
            and isinstance(contents.outcome, Gradebook)
            and key in contents.outcome.student_keys
        ):
            own = keys_in_files([book for _, book in readable])[key]
            return [(source, there) for source, there in zip(contents.sources, own, strict=True) if there]
        for source, book in readable:
            if upload_id in (None, source.upload_id) and book.origins and key in book.origins.keys:
                return [(source, key)]
    raise InputError("This student is not in the class. They may have been erased already.")
