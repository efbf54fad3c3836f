"""Erasing one student from a class: from its uploads, revisions, recipes, edits and results."""

from dataclasses import dataclass

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session, undefer

from cohortlens.service import audit
from cohortlens.service.analyses import fingerprint_of
from cohortlens.service.classes import Classes, lock_if_current
from cohortlens.service.cluster_names import WAITING, keep_names
from cohortlens.service.kept_teams import keep_teams
from cohortlens.service.memory import lock_account
from cohortlens.service.mentions import without
from cohortlens.service.rewriting import Rewriting
from cohortlens.service.schema import (
    AFRESH,
    Analysis,
    Class,
    Edit,
    Recipe,
    Revision,
    StoredResult,
    Upload,
    new_id,
)
from cohortlens.service.scope import Scope
from core.gradebook.matching import People, match
from core.gradebook.model import Gradebook
from core.gradebook.workbook import Workbook


@dataclass(frozen=True)
class Former:
    """A student who is not in the class, but is still in one of its stored files."""

    upload_id: str
    key: str
    name: str
    whereabouts: str


class Erasure:
    """Ids that are not this owner's raise `NotFoundError`."""

    def __init__(self, scope: Scope, classes: Classes) -> None:
        self._scope, self._classes = scope, classes

    def former_students(self, class_id: str) -> list[Former]:
        """Those whom the teacher left out, and those who are only in a file that was removed."""
        newest, *earlier = self._classes.revisions(class_id)
        current = self._classes.contents(newest)
        former, seen = [], set(current.keys)
        for source in current.sources:
            for entry in source.outcome.left_out if isinstance(source.outcome, Gradebook) else ():
                if source.choices.students.get(entry.key) is False:
                    former.append(
                        Former(source.upload_id, entry.key, entry.name, f"Left out of {source.filename}")
                    )
        uploads = {source.upload_id for source in current.sources}
        for revision in earlier:
            if removed := {stored["upload"] for stored in revision.sources} - uploads:
                uploads |= removed
                for source in self._classes.contents(revision).sources:
                    if source.upload_id in removed and isinstance(book := source.outcome, Gradebook):
                        former += [
                            Former(source.upload_id, key, name, f"In {source.filename}, which was removed")
                            for key, name in _not_in(current.outcome, book)
                            if key not in seen
                        ]
                        seen.update(book.student_keys)
        return former

    def erase(self, class_id: str, key: str, upload_id: str | None = None) -> None:
        """All or nothing. `key` is the student's in the class, or with `upload_id` in that file.

        Results are dropped, and redone when they are next opened.
        """
        while True:  # reading holds no lock, so start again if the class changed meanwhile
            revisions = self._classes.revisions(class_id)
            history = [self._classes.contents(revision) for revision in revisions]
            with self._scope.session() as session:
                uploads = session.scalars(
                    select(Upload).filter_by(class_id=class_id).options(undefer(Upload.cells))
                )
                workbooks = {upload.id: Workbook.load(upload.cells) for upload in uploads}
            rewriting = Rewriting(history, workbooks, key, upload_id)
            with self._scope.session() as session:
                if lock_if_current(session, revisions[0]):
                    lock_account(session, erasing=True)
                    keep_teams(session, class_id)
                    keep_names(session, class_id)
                    _drop_results(session, class_id)
                    _rewrite_files(session, revisions, rewriting)
                    _rewrite_recipes(session, class_id, rewriting)
                    _rewrite_edits(session, class_id, rewriting)
                    audit.record(self._scope, session, "erased-student", class_id)
                    break
        self._scope.memory.forget_erased()
        self._scope.store.wipe_deleted()


def _not_in(current: object, book: Gradebook) -> list[tuple[str, str]]:
    found = match(People(book), People(current))[0] if isinstance(current, Gradebook) else {}
    return [
        pair
        for row, pair in enumerate(zip(book.student_keys, book.students, strict=True))
        if row not in found
    ]


def _drop_results(session: Session, class_id: str) -> None:
    """Claims go first: a job that is still running can then store nothing."""
    values = AFRESH | {"basis": "", "edition": Analysis.edition + 1}
    analyses = session.scalars(
        update(Analysis).filter_by(class_id=class_id).values(values).returning(Analysis.id)
    )
    session.execute(delete(StoredResult).where(StoredResult.analysis_id.in_(analyses.all())))


def _rewrite_files(session: Session, revisions: list[Revision], rewriting: Rewriting) -> None:
    redact = rewriting.person.redact_text
    for upload_id, workbook in rewriting.workbooks.items():
        upload, cells = session.get_one(Upload, upload_id), workbook.dump()
        upload.cells, upload.size, upload.filename = cells, len(cells), redact(upload.filename)
    for earlier, contents in zip(revisions, rewriting.history, strict=True):
        revision = session.get_one(Revision, earlier.id)
        revision.sources, revision.description = contents.stored, contents.description
        revision.erasures += 1
    group = session.get_one(Class, revisions[0].class_id)
    group.name = redact(group.name)


def _rewrite_recipes(session: Session, class_id: str, rewriting: Rewriting) -> None:
    recipes = session.scalars(select(Recipe).filter_by(class_id=class_id)).all()
    taken = {recipe.fingerprint for recipe in recipes}
    for recipe in recipes:
        recipe.name = recipe.name and rewriting.person.redact_text(recipe.name)
        if (options := without(recipe.options, rewriting.gone.__contains__)) != recipe.options:
            # Two recipes may have become the same. Both stay, since each has addresses of its own.
            fingerprint = fingerprint_of(recipe.method, options)
            recipe.options, recipe.fingerprint = options, new_id() if fingerprint in taken else fingerprint
            taken.add(fingerprint)


def _rewrite_edits(session: Session, class_id: str, rewriting: Rewriting) -> None:
    edits = session.scalars(select(Edit).filter_by(class_id=class_id)).all()
    redact, gone = rewriting.person.redact_text, rewriting.gone
    hashes = {
        edit.value["key"]
        for edit in edits
        if edit.kind == WAITING and gone.intersection(edit.value["members"])
    }
    for edit in edits:
        if edit.kind == WAITING:
            waiting = edit.value | {"name": redact(edit.value["name"])}
            waiting["key"] = None if waiting["key"] in hashes else waiting["key"]
            edit.value = waiting | {"members": [key for key in waiting["members"] if key not in gone]}
        elif edit.target in hashes or not (kept := without({edit.target: edit.value}, gone.__contains__)):
            session.delete(edit)
        else:
            edit.value = redact(edit.value) if isinstance(edit.value, str) else kept[edit.target]
