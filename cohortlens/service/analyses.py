"""An owner's analyses: asking for one, following it, and getting its result."""

import hashlib
import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Session

from cohortlens.service import limits
from cohortlens.service.classes import LONGEST_NAME, Classes, Contents, lock_class
from cohortlens.service.cluster_names import keep_names
from cohortlens.service.following import Follower
from cohortlens.service.schema import AFRESH, BUSY, Analysis, Class, Recipe, Revision, StoredResult, now
from cohortlens.service.scope import Scope
from cohortlens.service.store import found
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.options import Options
from core.registry import find_method
from core.results import Result

_NEVER = datetime(1970, 1, 1)
# The queries of every click are built once.
_OPENING = select(Analysis, Recipe, Revision).where(
    Analysis.id == bindparam("analysis"), Recipe.id == Analysis.recipe_id, Revision.id == Analysis.revision_id
)
_STORED = select(StoredResult).where(StoredResult.analysis_id == bindparam("analysis"))
_EARLIER = (
    select(Revision.erasures, Recipe.id, Analysis.id)
    .select_from(Revision)
    .outerjoin(Recipe, (Recipe.class_id == Revision.class_id) & (Recipe.fingerprint == bindparam("recipe")))
    .outerjoin(Analysis, (Analysis.revision_id == Revision.id) & (Analysis.recipe_id == Recipe.id))
    .where(Revision.id == bindparam("revision"))
)


@dataclass(frozen=True)
class Opened:
    """An analysis with all that it takes to show it. `result` may be partial, or not there yet."""

    analysis: Analysis
    recipe: Recipe
    revision: Revision
    book: Gradebook
    result: Result | None


@dataclass(frozen=True)
class _Unpacked:
    """A result with its size, for the cache."""

    result: Result | None
    nbytes: int


class Analyses:
    """Ids that are not this owner's raise `NotFoundError`."""

    def __init__(self, scope: Scope, classes: Classes, jobs: Follower) -> None:
        self._scope, self._classes, self._jobs = scope, classes, jobs

    def submit(self, revision: Revision, method: str, options: Options, remember: bool = True) -> str:
        """The id of an earlier analysis for this recipe, or else of a new, queued one.

        Without `remember`, it does not become the class's `last_recipe`.
        """
        values = self._classes.without_erased(revision, options.model_dump(mode="json"))
        fingerprint = fingerprint_of(method, values)
        basis, class_id = basis_of(method, self._classes.contents(revision)), revision.class_id

        def earlier(session: Session) -> tuple[str | None, str | None]:
            row = found(session.execute(_EARLIER, {"revision": revision.id, "recipe": fingerprint}).first())
            if row.erasures != revision.erasures:
                raise InputError("A student has just been erased from this class. Reload the page.")
            return row[1:]

        with self._scope.session() as session:
            recipe_id, analysis_id = earlier(session)
            if analysis_id is None:  # only then is there a write to wait for
                lock_class(session, class_id)
                recipe_id, analysis_id = earlier(session)
            if analysis_id:
                if remember:
                    session.execute(update(Analysis).filter_by(id=analysis_id).values(opened_at=now()))
                return analysis_id
            if recipe_id is None:
                recipe = Recipe(class_id=class_id, method=method, options=values, fingerprint=fingerprint)
                session.add(recipe)
                session.flush()
                limits.check_storage(self._scope, session)
                recipe_id = recipe.id
            analysis = Analysis(class_id=class_id, revision_id=revision.id, recipe_id=recipe_id, basis=basis)
            analysis.opened_at = now() if remember else _NEVER
            session.add(analysis)
        return analysis.id

    def last_recipe(self, class_id: str, methods: Collection[str]) -> Recipe | None:
        """The recipe that a class was last given, among these methods."""
        query = (
            select(Recipe)
            .join(Analysis, Analysis.recipe_id == Recipe.id)
            .where(Analysis.class_id == class_id, Recipe.method.in_(methods), Analysis.opened_at > _NEVER)
        )
        with self._scope.session() as session:
            return session.scalar(query.order_by(Analysis.opened_at.desc()).limit(1))

    def listed(self, class_id: str) -> list[tuple[Analysis, Recipe]]:
        """A class's analyses, of all its revisions, with their recipes: the one last asked for first."""
        query = select(Analysis, Recipe).join(Recipe, Analysis.recipe_id == Recipe.id)
        query = query.where(Analysis.class_id == class_id).order_by(Analysis.opened_at.desc())
        with self._scope.session() as session:
            found(session.get(Class, class_id))
            return [(analysis, recipe) for analysis, recipe in session.execute(query)]

    def save_recipe(self, analysis_id: str, name: str) -> None:
        """Name the recipe of an analysis. A blank takes the name back."""
        with self._scope.session() as session:
            recipe = session.get_one(Recipe, found(session.get(Analysis, analysis_id)).recipe_id)
            recipe.name = name.strip()[:LONGEST_NAME] or None

    def saved_recipes(self) -> list[Recipe]:
        """The owner's named recipes, of all classes, by name."""
        with self._scope.session() as session:
            named = select(Recipe).where(Recipe.name.is_not(None))
            return list(session.scalars(named.order_by(Recipe.name, Recipe.created_at)))

    def poll(self, analysis_id: str, seen: int | None = None) -> Analysis:
        """The state of an analysis. One that nobody is working on is started, as after a restart.

        Given the edition that was last `seen`, it waits a moment for a newer one, or for the job's end.
        """
        with self._jobs.news.about(analysis_id) as heard:
            analysis = self._jobs.attend(self._jobs.row(analysis_id))
            return analysis if seen is None else self._jobs.wait(analysis, heard, seen)

    def open(self, analysis_id: str, wait: bool = False, partial: bool = False) -> Opened:
        """An analysis and its result.

        With `wait`, a quick job is given a moment to finish, or with `partial` to have any result.
        """
        with self._jobs.news.about(analysis_id) as heard:
            with self._scope.session() as session:
                row = session.execute(_OPENING, {"analysis": analysis_id}).first()
            analysis, recipe, revision = found(row)
            contents = self._classes.contents(revision)
            if analysis.basis != (basis := basis_of(recipe.method, contents)):
                analysis = self._redo(analysis, basis)
            analysis = self._jobs.attend(analysis)
            if wait:
                seen = analysis.edition if analysis.state == "queued" else 0
                analysis = self._jobs.wait(analysis, heard, seen if partial else math.inf)
        result = None
        if analysis.edition:
            key = (analysis_id, analysis.edition)
            result = self._scope.memory.get(key, lambda: self._unpack(analysis_id, recipe)).result
        return Opened(analysis, recipe, revision, contents.book, result)

    def cancel(self, analysis_id: str) -> None:
        """Stop a job. A partial result stays."""
        self._jobs.change(analysis_id, Analysis.state.in_(BUSY), {"state": "cancelled", "asked_at": None})
        self._jobs.news.tell(analysis_id)

    def abandon(self, analysis_id: str) -> None:
        """Stop a job that another has replaced. It starts again if it is ever asked for."""
        if self._jobs.row(analysis_id).is_busy:  # mostly it has ended, and nothing need be written
            self._jobs.change(analysis_id, Analysis.state.in_(BUSY), AFRESH)

    def retry(self, analysis_id: str) -> None:
        """Queue a cancelled or failed analysis again."""
        self._jobs.change(analysis_id, Analysis.state.in_(["cancelled", "failed"]), AFRESH)

    def _redo(self, analysis: Analysis, basis: str) -> Analysis:
        """The method or the reading has changed since the result was made, or a student was erased."""
        values = AFRESH | {"basis": basis, "redone": bool(analysis.basis), "edition": analysis.edition + 1}
        with self._scope.session() as session:
            stale = update(Analysis).filter_by(id=analysis.id, basis=analysis.basis)
            if session.scalar(stale.values(values).returning(Analysis.id)):
                keep_names(session, analysis.class_id, Analysis.id == analysis.id)
                session.execute(delete(StoredResult).filter_by(analysis_id=analysis.id))
        return self._jobs.row(analysis.id)

    def _unpack(self, analysis_id: str, recipe: Recipe) -> _Unpacked:
        with self._scope.session() as session:
            stored = session.scalar(_STORED, {"analysis": analysis_id})
        if stored is None:
            return _Unpacked(None, 0)
        return _Unpacked(find_method(recipe.method).result.unpack(stored.summary, stored.arrays), stored.size)


def may_retry(analysis: Analysis) -> bool:
    """Whether another run could end otherwise. A method that refused the class will do so again."""
    return analysis.state != "failed" or analysis.progress < 1


def fingerprint_of(method: str, options: dict[str, Any]) -> str:
    """The same for the same recipe."""
    return hashlib.sha256(json.dumps([method, options], sort_keys=True).encode()).hexdigest()


def basis_of(method: str, contents: Contents) -> str:
    """What a result is for. One with another basis is redone."""
    return f"{find_method(method).version}/{contents.fingerprint}"
