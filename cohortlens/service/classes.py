"""An owner's classes: their files, how those are read, and the teacher's edits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from sqlalchemy import bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from cohortlens.service import audit, limits
from cohortlens.service.contents import Contents, Source
from cohortlens.service.memory import lock_account
from cohortlens.service.mentions import looks_like_a_student, without
from cohortlens.service.receiving import File, joinable, read_new
from cohortlens.service.schema import Class, Edit, Revision, Upload, new_id
from cohortlens.service.scope import Scope
from cohortlens.service.store import found
from core.errors import InputError
from core.examples import EXAMPLES
from core.gradebook.choices import Choices
from core.gradebook.workbook import Workbook

__all__ = [
    "LONGEST_NAME",
    "Classes",
    "Contents",
    "File",
    "Source",
]

LONGEST_NAME = 120
# The queries of every click are built once.
_TOUCH = update(Class).where(Class.id == bindparam("class")).values(name=Class.name).returning(Class.id)
_EDITS = select(Edit.target, Edit.value).where(
    Edit.class_id == bindparam("class"), Edit.kind == bindparam("kind")
)
_NEWEST = (
    select(Class, Revision)
    .where(Class.id == bindparam("class"), Revision.class_id == Class.id)
    .order_by(Revision.number.desc())
    .limit(1)
)


class Classes:
    """Ids that are not this owner's raise `NotFoundError`."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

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
        with self._scope.session() as session:
            return [(group, revision) for group, revision in session.execute(query)]

    def get(self, class_id: str) -> tuple[Class, Revision]:
        """A class and its current revision."""
        with self._scope.session() as session:
            group, revision = found(session.execute(_NEWEST, {"class": class_id}).first())
        return group, revision

    def create(self, files: Sequence[File], example: str | None = None) -> str:
        """A new class from one file or several. Nothing is stored unless they can be read or settled."""
        sources, uploads = self._receive(files)
        name = EXAMPLES[example].title if example else PurePath(files[0].name).stem[:LONGEST_NAME]
        group = Class(id=new_id(), name=name or "Class", example=example)
        contents = joinable(sources)
        with self._scope.session() as session:
            session.add(group)
            session.flush()
            revision = Revision(id=new_id(), class_id=group.id, number=1, erasures=0)
            self._add_revision(session, revision, contents, uploads)
        self._remember(revision, lambda: contents)
        return group.id

    def open_example(self, name: str) -> str:
        """The owner's copy of a simulated class, made on first use."""
        with self._scope.session() as session:
            existing = session.scalar(select(Class.id).where(Class.example == name))
        return existing or self.create([File(f"{name}.csv", EXAMPLES[name].make())], example=name)

    def add_files(self, class_id: str, files: Sequence[File]) -> None:
        """Join more files to a class."""
        sources, uploads = self._receive(files)
        self._revise(class_id, lambda earlier: joinable([*earlier, *sources]), uploads)

    def remove_file(self, class_id: str, upload_id: str) -> None:
        """Go on without one of several files. Earlier results still need it, so it stays stored."""

        def rest_of(sources: Sequence[Source]) -> Contents:
            rest = tuple(source for source in sources if source.upload_id != upload_id)
            if not rest:
                raise InputError("A class needs at least one file. Delete the class instead.")
            return Contents(rest)

        self._revise(class_id, rest_of)

    def choose(self, class_id: str, change: Callable[[Source], Choices]) -> None:
        """Read a class's files again, under the choices that `change` gives for each."""

        def changed(source: Source) -> Source:
            choices = change(source)
            return (
                source if choices == source.choices else self._read(replace(source, choices=choices).stored)
            )

        self._revise(class_id, lambda sources: Contents(tuple(map(changed, sources))))

    def contents(self, revision: Revision) -> Contents:
        """A revision, read. All marks that a teacher sees come through here."""
        audit.record_opening(self._scope, revision.class_id)
        return self._remember(revision, lambda: Contents(tuple(map(self._read, revision.sources))))

    def read_stored(self, upload_id: str, choices: Choices) -> Source:
        """A file of a class under other choices. Nothing is changed or remembered."""
        with self._scope.session() as session:
            revision = current_revision(session, found(session.get(Upload, upload_id)).class_id)
        stored = next((source for source in revision.sources if source["upload"] == upload_id), {})
        return self._read(stored | {"upload": upload_id, "choices": choices.changes()})

    def rename(self, class_id: str, name: str) -> None:
        """A blank name changes nothing."""
        with self._scope.session() as session:
            group = found(session.get(Class, class_id))
            group.name = name.strip()[:LONGEST_NAME] or group.name

    def delete(self, class_id: str) -> None:
        """Erase a class with its files, edits and results."""
        with self._scope.session() as session:
            delete_class(self._scope, session, class_id, "deleted")
        self._scope.memory.forget_erased()
        self._scope.store.wipe_deleted()

    def record_export(self, class_id: str, address: str) -> None:
        """For the audit log."""
        with self._scope.session() as session:
            audit.record(self._scope, session, "exported", class_id, address)

    def edits(self, class_id: str, kind: str) -> dict[str, Any]:
        """Target -> value."""
        with self._scope.session() as session:
            return dict(session.execute(_EDITS, {"class": class_id, "kind": kind}).all())

    def edit(self, class_id: str, kind: str, target: str, value: Any) -> None:
        """Set a value, or take it back with None."""
        while True:
            _, revision = self.get(class_id)
            kept = self.without_erased(revision, {target: value})
            with self._scope.session() as session:
                lock_class(session, class_id)
                if current_revision(session, class_id).erasures == revision.erasures:
                    session.execute(delete(Edit).filter_by(class_id=class_id, kind=kind, target=target))
                    if kept.get(target) is not None:
                        session.add(Edit(class_id=class_id, kind=kind, target=target, value=kept[target]))
                        limits.check_storage(self._scope, session)
                    return

    def without_erased(self, revision: Revision, values: dict[str, Any]) -> dict[str, Any]:
        """A page from before an erasure still holds the student's key, and must not store it again."""
        if not revision.erasures:
            return values
        kept: dict[str, Any] = without(
            values,
            lambda text: (
                looks_like_a_student(text)
                and not any(text in contents.keys for contents in self._history(revision))
            ),
        )
        return kept

    def revisions(self, class_id: str) -> list[Revision]:
        """The newest first."""
        query = select(Revision).where(Revision.class_id == class_id).order_by(Revision.number.desc())
        with self._scope.session() as session:
            found(session.get(Class, class_id))
            return list(session.scalars(query))

    def _history(self, revision: Revision) -> Iterator[Contents]:
        yield self.contents(revision)
        yield from map(self.contents, self.revisions(revision.class_id))

    def _remember(self, revision: Revision, read: Callable[[], Contents]) -> Contents:
        return self._scope.memory.get((revision.id, revision.erasures), read)

    def _read(self, stored: dict[str, Any]) -> Source:
        with self._scope.session() as session:
            upload = found(session.get(Upload, stored["upload"]))
            cells = upload.cells
        try:
            workbook = Workbook.load(cells)
        except InputError as error:
            return Source(
                upload.id, upload.filename, Choices(**stored["choices"]), error.with_traceback(None)
            )
        return Source.read(stored, upload.filename, workbook)

    def _receive(self, files: Sequence[File]) -> tuple[list[Source], list[Upload]]:
        with self._scope.session() as session:
            limits.check_upload_rate(self._scope, session)
        return read_new(files)

    def _revise(
        self, class_id: str, change: Callable[[Sequence[Source]], Contents], uploads: Sequence[Upload] = ()
    ) -> None:
        """Reading takes a while and holds no lock, so start again if another change came in meanwhile."""
        while True:
            _, last = self.get(class_id)
            contents = change(self.contents(last).sources)
            if contents.stored == last.sources:
                return
            revision = Revision(
                id=new_id(), class_id=class_id, number=last.number + 1, erasures=last.erasures
            )
            with self._scope.session() as session:
                if lock_if_current(session, last):
                    self._add_revision(session, revision, contents, uploads)
                    break
        self._remember(revision, lambda: contents)

    def _add_revision(
        self, session: Session, revision: Revision, contents: Contents, uploads: Sequence[Upload]
    ) -> None:
        revision.sources, revision.description = contents.stored, contents.description
        for upload in uploads:
            upload.class_id = revision.class_id
        session.add_all([*uploads, revision])
        limits.check_storage(self._scope, session, uploading=bool(uploads))
        if uploads:
            audit.record(self._scope, session, "uploaded", revision.class_id)


def delete_class(scope: Scope, session: Session, class_id: str, action: audit.Action) -> None:
    """Everything below the class goes with it. Wipe the store once the transaction is over."""
    lock_class(session, class_id)
    lock_account(session, erasing=True)
    session.execute(delete(Class).filter_by(id=class_id))
    audit.record(scope, session, action, class_id)


def lock_if_current(session: Session, revision: Revision) -> bool:
    """Lock a class, and say whether it is still as this revision has it."""
    lock_class(session, revision.class_id)
    current = current_revision(session, revision.class_id)
    return (current.id, current.erasures) == (revision.id, revision.erasures)


def lock_class(session: Session, class_id: str) -> None:
    """Make other writers to a class wait for this transaction. A write does so in any database."""
    found(session.scalar(_TOUCH, {"class": class_id}))


def current_revision(session: Session, class_id: str) -> Revision:
    """The one with the highest number."""
    return found(session.execute(_NEWEST, {"class": class_id}).first())[1]
