"""An owner's classes: their files, how those are read, and the teacher's edits."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from cohortlens.service.memory import Memory
from cohortlens.service.schema import Class, Edit, Revision, Upload, new_id
from cohortlens.service.store import Store, found
from core.errors import InputError
from core.examples import EXAMPLES
from core.gradebook.choices import ChoiceNeededError, Choices
from core.gradebook.joining import join
from core.gradebook.model import Gradebook
from core.gradebook.reading import interpret
from core.gradebook.workbook import Workbook

LONGEST_NAME = 120


@dataclass(frozen=True)
class File:
    """What a teacher dropped in."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Source:
    """One file of a revision as it reads under its choices, or why it does not."""

    upload_id: str
    filename: str
    choices: Choices
    outcome: Gradebook | InputError


@dataclass(frozen=True)
class Contents:
    """The files of a revision and the class that they make."""

    sources: tuple[Source, ...]

    @cached_property
    def outcome(self) -> Gradebook | InputError:
        """The files joined, or the first thing that stands in the way."""
        books = []
        for source in self.sources:
            if isinstance(source.outcome, InputError):
                return source.outcome
            books.append(source.outcome)
        try:
            return join(books)
        except InputError as error:
            return error

    @property
    def book(self) -> Gradebook:
        """The class, which must be readable."""
        if isinstance(self.outcome, InputError):
            raise InputError(str(self.outcome))
        return self.outcome

    @property
    def nbytes(self) -> int:
        """Roughly what this takes in memory."""
        books = [source.outcome for source in self.sources if isinstance(source.outcome, Gradebook)]
        return sum(2 * book.scores.nbytes + 500 * len(book.students) for book in books)

    @cached_property
    def fingerprint(self) -> str:
        """Changes if a later version reads the same cells differently."""
        book = self.book
        digest = hashlib.sha256(repr((book.student_keys, book.items, book.attributes)).encode())
        digest.update(book.scores.tobytes())
        return digest.hexdigest()[:16]


class Classes:
    """Ids that are not this owner's raise `NotFoundError`."""

    def __init__(self, store: Store, owner: str, memory: Memory) -> None:
        self._store, self._owner, self._memory = store, owner, memory

    def listed(self) -> list[tuple[Class, Revision]]:
        """Each class with its current revision, the newest first."""
        latest = select(Revision.class_id, func.max(Revision.number).label("number")).group_by(
            Revision.class_id
        )
        current = latest.subquery()
        query = (
            select(Class, Revision)
            .join(Revision, Revision.class_id == Class.id)
            .join(current, (current.c.class_id == Class.id) & (current.c.number == Revision.number))
            .order_by(Class.created_at.desc())
        )
        with self._store.session(self._owner) as session:
            return [(group, revision) for group, revision in session.execute(query)]

    def get(self, class_id: str) -> tuple[Class, Revision]:
        """A class and its current revision."""
        with self._store.session(self._owner) as session:
            return found(session.get(Class, class_id)), _current(session, class_id)

    def create(self, files: Sequence[File], example: str | None = None) -> str:
        """A new class from one file or several. Nothing is stored unless they can be read or settled."""
        sources, uploads = _read_new(files)
        name = EXAMPLES[example].title if example else PurePath(files[0].name).stem[:LONGEST_NAME]
        group = Class(id=new_id(), name=name or "Class", example=example)
        contents = _joinable(sources)
        with self._store.session(self._owner) as session:
            session.add(group)
            session.flush()
            self._add_revision(session, group.id, 1, contents, uploads)
        return group.id

    def open_example(self, name: str) -> str:
        """The owner's copy of a simulated class, made on first use."""
        with self._store.session(self._owner) as session:
            existing = session.scalar(select(Class.id).where(Class.example == name))
        return existing or self.create([File(f"{name}.csv", EXAMPLES[name].make())], example=name)

    def add_files(self, class_id: str, files: Sequence[File]) -> None:
        """Join more files to a class."""
        sources, uploads = _read_new(files)
        self._revise(class_id, lambda earlier: _joinable([*earlier, *sources]), uploads)

    def remove_file(self, class_id: str, upload_id: str) -> None:
        """Go on without one of several files. Earlier results still need it, so it stays stored."""

        def without(sources: Sequence[Source]) -> Contents:
            rest = tuple(source for source in sources if source.upload_id != upload_id)
            if not rest:
                raise InputError("A class needs at least one file. Delete the class instead.")
            return Contents(rest)

        self._revise(class_id, without)

    def choose(self, class_id: str, change: Callable[[Source], Choices]) -> None:
        """Read a class's files again, under the choices that `change` gives for each."""

        def changed(source: Source) -> Source:
            choices = change(source)
            return source if choices == source.choices else self.read_stored(source.upload_id, choices)

        self._revise(class_id, lambda sources: Contents(tuple(map(changed, sources))))

    def contents(self, revision: Revision) -> Contents:
        """A revision, read."""
        return self._memory.get(
            revision.id,
            lambda: Contents(
                tuple(
                    self.read_stored(source["upload"], Choices.model_validate(source["choices"]))
                    for source in revision.sources
                )
            ),
        )

    def rename(self, class_id: str, name: str) -> None:
        """A blank name changes nothing."""
        with self._store.session(self._owner) as session:
            group = found(session.get(Class, class_id))
            group.name = name.strip()[:LONGEST_NAME] or group.name

    def delete(self, class_id: str) -> None:
        """Erase a class with its files, edits and results."""
        with self._store.session(self._owner) as session:
            session.delete(found(session.get(Class, class_id)))
        self._memory.clear()
        self._store.flush_journal()

    def edits(self, class_id: str, kind: str) -> dict[str, Any]:
        """Target -> value."""
        query = select(Edit).where(Edit.class_id == class_id, Edit.kind == kind)
        with self._store.session(self._owner) as session:
            return {edit.target: edit.value for edit in session.scalars(query)}

    def edit(self, class_id: str, kind: str, target: str, value: Any) -> None:
        """Set a value, or take it back with None."""
        with self._store.session(self._owner) as session:
            lock_class(session, class_id)
            session.execute(delete(Edit).filter_by(class_id=class_id, kind=kind, target=target))
            if value is not None:
                session.add(Edit(class_id=class_id, kind=kind, target=target, value=value))

    def read_stored(self, upload_id: str, choices: Choices) -> Source:
        """A stored file under any choices. Nothing is changed or remembered."""
        with self._store.session(self._owner) as session:
            upload = found(session.get(Upload, upload_id))
            cells = upload.cells
        try:
            outcome: Gradebook | InputError = interpret(Workbook.load(cells), choices)
        except InputError as error:
            outcome = error.with_traceback(None)
        return Source(upload_id, upload.filename, choices, outcome)

    def _revise(
        self, class_id: str, change: Callable[[Sequence[Source]], Contents], uploads: Sequence[Upload] = ()
    ) -> None:
        """Reading takes a while and holds no lock, so start again if another change came in meanwhile."""
        while True:
            _, revision = self.get(class_id)
            contents = change(self.contents(revision).sources)
            if _as_stored(contents) == revision.sources:
                return
            with self._store.session(self._owner) as session:
                lock_class(session, class_id)
                if _current(session, class_id).id == revision.id:
                    self._add_revision(session, class_id, revision.number + 1, contents, uploads)
                    return

    def _add_revision(
        self, session: Session, class_id: str, number: int, contents: Contents, uploads: Sequence[Upload]
    ) -> None:
        for upload in uploads:
            upload.class_id = class_id
        book = contents.outcome
        description = book.describe() if isinstance(book, Gradebook) else "Waiting for your answer on Data."
        revision = Revision(
            id=new_id(),
            class_id=class_id,
            number=number,
            sources=_as_stored(contents),
            description=description,
        )
        session.add_all([*uploads, revision])
        self._memory.get(revision.id, lambda: contents)


def lock_class(session: Session, class_id: str) -> None:
    """Make other writers to a class wait for this transaction. A write does so in any database."""
    touch = update(Class).where(Class.id == class_id).values(name=Class.name).returning(Class)
    found(session.scalar(touch))


def _current(session: Session, class_id: str) -> Revision:
    query = select(Revision).where(Revision.class_id == class_id).order_by(Revision.number.desc()).limit(1)
    return found(session.scalar(query))


def _as_stored(contents: Contents) -> list[dict[str, Any]]:
    return [{"upload": source.upload_id, "choices": source.choices.changes()} for source in contents.sources]


def _read_new(files: Sequence[File]) -> tuple[list[Source], list[Upload]]:
    if not files:
        raise InputError("No file arrived. Choose a file and try again.")
    sources, uploads = [], []
    for file in files:
        try:
            workbook = Workbook.open(file.data)
            outcome: Gradebook | InputError = _read_or_ask(workbook)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None
        cells = workbook.dump()
        uploads.append(Upload(id=new_id(), filename=file.name[:255], size=len(cells), cells=cells))
        sources.append(Source(uploads[-1].id, uploads[-1].filename, Choices(), outcome))
    return sources, uploads


def _read_or_ask(workbook: Workbook) -> Gradebook | ChoiceNeededError:
    try:
        return interpret(workbook)
    except ChoiceNeededError as question:
        if question.options or (question.reading and question.reading.columns):
            return question.with_traceback(None)
        raise


def _joinable(sources: Sequence[Source]) -> Contents:
    """Refuses files that each read well but cannot be joined."""
    contents = Contents(tuple(sources))
    if all(isinstance(source.outcome, Gradebook) for source in sources) and isinstance(
        contents.outcome, InputError
    ):
        raise contents.outcome
    return contents
