"""An owner's analyses: asking for one, following it, and getting its result."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import delete, select, update

from cohortlens.service.classes import LONGEST_NAME, Classes, lock_class
from cohortlens.service.memory import Memory
from cohortlens.service.schema import Analysis, Class, Recipe, Revision, StoredResult, now
from cohortlens.service.store import Store, found
from cohortlens.service.workers import Workers
from core.gradebook.model import Gradebook
from core.options import Options
from core.registry import find_method
from core.results import Result

_MOMENT_SECONDS = 0.45
_SILENCE = timedelta(seconds=8)  # a running job that is quiet for longer has lost its process
_ATTEMPTS = 3
_NEVER = datetime(1970, 1, 1)
_AFRESH = {"state": "queued", "progress": 0.0, "message": "", "claim": None}


@dataclass(frozen=True)
class Opened:
    """An analysis with all that it takes to show it. `result` may be partial, or not there yet."""

    analysis: Analysis
    recipe: Recipe
    revision: Revision
    book: Gradebook
    result: Result | None


class Analyses:
    """Ids that are not this owner's raise `NotFoundError`."""

    def __init__(self, store: Store, owner: str, classes: Classes, workers: Workers, memory: Memory) -> None:
        self._store, self._owner, self._classes = store, owner, classes
        self._workers, self._memory = workers, memory

    def submit(self, revision: Revision, method: str, options: Options, remember: bool = True) -> str:
        """The id of an earlier analysis for this recipe, or else of a new, queued one.

        Without `remember`, it does not become the class's `last_recipe`.
        """
        values = options.model_dump(mode="json")
        fingerprint = hashlib.sha256(json.dumps([method, values], sort_keys=True).encode()).hexdigest()
        basis, class_id = self._basis(method, revision), revision.class_id
        with self._store.session(self._owner) as session:
            lock_class(session, class_id)
            recipe = session.scalar(select(Recipe).filter_by(class_id=class_id, fingerprint=fingerprint))
            if recipe is None:
                recipe = Recipe(class_id=class_id, method=method, options=values, fingerprint=fingerprint)
                session.add(recipe)
                session.flush()
            analysis = session.scalar(
                select(Analysis).filter_by(revision_id=revision.id, recipe_id=recipe.id)
            )
            if analysis is None:
                analysis = Analysis(
                    class_id=class_id, revision_id=revision.id, recipe_id=recipe.id, basis=basis
                )
                session.add(analysis)
            analysis.opened_at = now() if remember else analysis.opened_at or _NEVER
        return analysis.id

    def last_recipe(self, class_id: str, methods: Collection[str]) -> Recipe | None:
        """The recipe that a class was last given, among these methods."""
        query = (
            select(Recipe)
            .join(Analysis, Analysis.recipe_id == Recipe.id)
            .where(Analysis.class_id == class_id, Recipe.method.in_(methods), Analysis.opened_at > _NEVER)
        )
        with self._store.session(self._owner) as session:
            return session.scalar(query.order_by(Analysis.opened_at.desc()).limit(1))

    def listed(self, class_id: str) -> list[tuple[Analysis, Recipe]]:
        """A class's analyses, of all its revisions, with their recipes: the one last asked for first."""
        query = select(Analysis, Recipe).join(Recipe, Analysis.recipe_id == Recipe.id)
        query = query.where(Analysis.class_id == class_id).order_by(Analysis.opened_at.desc())
        with self._store.session(self._owner) as session:
            found(session.get(Class, class_id))
            return [(analysis, recipe) for analysis, recipe in session.execute(query)]

    def save_recipe(self, analysis_id: str, name: str) -> None:
        """Name the recipe of an analysis. A blank takes the name back."""
        with self._store.session(self._owner) as session:
            recipe = session.get_one(Recipe, found(session.get(Analysis, analysis_id)).recipe_id)
            recipe.name = name.strip()[:LONGEST_NAME] or None

    def saved_recipes(self) -> list[Recipe]:
        """The owner's named recipes, of all classes, by name."""
        with self._store.session(self._owner) as session:
            named = select(Recipe).where(Recipe.name.is_not(None))
            return list(session.scalars(named.order_by(Recipe.name, Recipe.created_at)))

    def poll(self, analysis_id: str) -> Analysis:
        """The state of an analysis. One that nobody is working on is started, as after a restart."""
        analysis = self._row(analysis_id)
        if analysis.state == "running" and now() - analysis.heartbeat_at > _SILENCE:
            message = "The analysis was cut off several times. Try fewer items or a smaller k."
            values = _AFRESH if analysis.attempts < _ATTEMPTS else {"state": "failed", "message": message}
            analysis = self._change(analysis_id, Analysis.heartbeat_at == analysis.heartbeat_at, values)
        if analysis.state == "queued":
            self._workers.start(analysis_id)
        return analysis

    def open(self, analysis_id: str, wait: bool = False) -> Opened:
        """An analysis and its result. With `wait`, a quick job is given a moment to finish."""
        with self._store.session(self._owner) as session:
            analysis = found(session.get(Analysis, analysis_id))
            recipe = session.get_one(Recipe, analysis.recipe_id)
            revision = session.get_one(Revision, analysis.revision_id)
        if analysis.basis != (basis := self._basis(recipe.method, revision)):
            analysis = self._redo(analysis, basis)
        if analysis.state in ("queued", "running"):
            analysis = self.poll(analysis_id)
            if wait:
                self._workers.wait(analysis_id, _MOMENT_SECONDS)
                analysis = self._row(analysis_id)
        result = self._memory.get((analysis_id, analysis.edition), lambda: self._result(analysis_id, recipe))
        return Opened(analysis, recipe, revision, self._classes.contents(revision).book, result)

    def cancel(self, analysis_id: str) -> None:
        """Stop a job. A partial result stays."""
        self._change(analysis_id, Analysis.state.in_(["queued", "running"]), {"state": "cancelled"})

    def abandon(self, analysis_id: str) -> None:
        """Stop a job that another has replaced. It starts again if it is ever asked for."""
        self._change(analysis_id, Analysis.state == "running", _AFRESH | {"attempts": 0})

    def retry(self, analysis_id: str) -> None:
        """Queue a cancelled or failed analysis again."""
        self._change(analysis_id, Analysis.state.in_(["cancelled", "failed"]), _AFRESH | {"attempts": 0})

    def _basis(self, method: str, revision: Revision) -> str:
        return f"{find_method(method).version}/{self._classes.contents(revision).fingerprint}"

    def _row(self, analysis_id: str) -> Analysis:
        with self._store.session(self._owner) as session:
            return found(session.get(Analysis, analysis_id))

    def _change(self, analysis_id: str, condition: Any, values: dict[str, Any]) -> Analysis:
        with self._store.session(self._owner) as session:
            session.execute(update(Analysis).where(Analysis.id == analysis_id, condition).values(values))
        return self._row(analysis_id)

    def _redo(self, analysis: Analysis, basis: str) -> Analysis:
        """The method or the reading has changed since the result was made."""
        values = _AFRESH | {"basis": basis, "attempts": 0, "redone": True, "edition": analysis.edition + 1}
        with self._store.session(self._owner) as session:
            stale = update(Analysis).filter_by(id=analysis.id, basis=analysis.basis)
            if session.scalar(stale.values(values).returning(Analysis.id)):
                session.execute(delete(StoredResult).filter_by(analysis_id=analysis.id))
        return self._row(analysis.id)

    def _result(self, analysis_id: str, recipe: Recipe) -> Result | None:
        with self._store.session(self._owner) as session:
            stored = session.scalar(select(StoredResult).filter_by(analysis_id=analysis_id))
        return find_method(recipe.method).result.unpack(stored.summary, stored.arrays) if stored else None
