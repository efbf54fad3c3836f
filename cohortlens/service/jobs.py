"""Doing one analysis. Progress, cancelling and the heartbeat all go through its row."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from sqlalchemy import bindparam, delete, select, update

from cohortlens.service.classes import Classes, lock_class
from cohortlens.service.cluster_names import restore_names
from cohortlens.service.faults import UNEXPECTED, going_on, log_fault
from cohortlens.service.limits import trim_results
from cohortlens.service.logs import log_event
from cohortlens.service.schema import AFRESH, Analysis, Recipe, Revision, StoredResult, new_id, now
from cohortlens.service.scope import Scope
from cohortlens.service.store import FULL, NotFoundError, UnavailableError
from core.analysis import analyse
from core.errors import InputError
from core.progress import Progress
from core.results import Result

_BEAT_SECONDS = 0.4
_QUICK_SECONDS = 0.1  # a job that ends within this stores no partial result, and so is drawn only once
_PATIENCE_SECONDS = 3600  # for a database that is away
_CLAIM = (
    update(Analysis)
    .where(Analysis.id == bindparam("analysis"), Analysis.state == "queued", Analysis.asked_at.is_not(None))
    .values(state="running", claim=bindparam("mark"), attempts=Analysis.attempts + 1)
    .values(message="", asked_at=None, heartbeat_at=bindparam("now"))
    .returning(Analysis)
)
_TASK = select(Revision, Recipe).where(
    Revision.id == bindparam("revision"),
    Recipe.id == bindparam("recipe"),
    Recipe.class_id == Revision.class_id,
)


class _UnwantedError(Exception):
    """The job was cancelled, deleted, or put back in the queue."""


class _OverdueError(Exception):
    """The job has run into the campus's limit."""


class Job:
    """A claimed analysis. It writes only while its claim stands."""

    def __init__(
        self,
        scope: Scope,
        analysis: Analysis,
        revision: Revision,
        recipe: Recipe,
        tell: Callable[[str], None],
    ) -> None:
        self.id, self.owner, self.lengthy = analysis.id, scope.owner, analysis.lengthy
        self._scope, self._claim, self._revision, self._recipe = scope, analysis.claim, revision, recipe
        self._tell = tell
        self._names_may_wait = analysis.redone or revision.erasures > 0
        self._latest = Progress(0.0, "Starting")
        self._partial: Result | None = None
        self._wanted = True
        self._over, self._beat_now = threading.Event(), threading.Event()
        self._began = time.monotonic()

    @classmethod
    def claim(cls, scope: Scope, analysis_id: str, tell: Callable[[str], None]) -> Self | None:
        """Only one of several calls for the same id, in any process, gets the job."""
        with scope.session() as session:
            analysis = session.scalar(_CLAIM, {"analysis": analysis_id, "mark": new_id(), "now": now()})
            if analysis is None:
                return None
            ids = {"revision": analysis.revision_id, "recipe": analysis.recipe_id}
            return cls(scope, analysis, *session.execute(_TASK, ids).one(), tell)

    def run(self, may_run_long: Callable[[Self], bool]) -> None:
        """Do the analysis. One that turns out long goes back in the queue unless it `may_run_long`."""
        # A thread of its own reports, since compiling a kernel can take many seconds.
        heart = threading.Thread(target=self._beat, args=[may_run_long], name="heartbeat", daemon=True)
        heart.start()
        try:
            try:
                book = self._insist(lambda: Classes(self._scope).contents(self._revision).book)
                result = analyse(book, self._recipe.method, progress=self._listen, **self._recipe.options)
                self._partial = None
                self._insist(lambda: self._finish(result))
            finally:
                self._over.set()
                self._beat_now.set()
                heart.join()
        except _UnwantedError, NotFoundError:
            pass
        except (UnavailableError, _OverdueError) as error:
            self._fail(str(error))
        except InputError as error:
            self._fail(str(error), for_good=True)
        except MemoryError:
            self._fail("The computer ran out of memory. Try fewer items or a smaller k.")
        except Exception as error:
            log_fault(error)
            self._fail(UNEXPECTED)

    def put_back(self, **values: Any) -> None:
        """Give the job up at once, though its thread stops only at its next report."""
        self._wanted = False
        with going_on():  # then its silence says the same
            self._write(**AFRESH | values)

    def _listen(self, progress: Progress) -> None:
        if not self._wanted:
            raise _UnwantedError
        settings = self._scope.settings
        if settings.campus and time.monotonic() - self._began > 60 * settings.job_minutes:
            raise _OverdueError(
                f"The analysis was stopped at the limit of {settings.job_minutes:g} minutes. "
                "Try fewer items or a smaller k."
            )
        self._latest = progress
        if progress.partial:
            self._partial = progress.partial
            self._beat_now.set()

    def _beat(self, may_run_long: Callable[[Self], bool]) -> None:
        settings, written = self._scope.settings, None
        while True:
            self._beat_now.wait(min(_BEAT_SECONDS, settings.silence_seconds / 4))
            self._beat_now.clear()
            if self._over.wait(self._began + _QUICK_SECONDS - time.monotonic()) or not self._wanted:
                return
            overdue = time.monotonic() - self._began > settings.long_job_seconds
            if overdue and not (self.lengthy or may_run_long(self)):
                self.put_back(lengthy=True, asked_at=now())
                return
            partial, latest = self._partial, self._latest
            fresh, written = (None if partial is written else partial), partial
            with going_on():
                if not self._write(fresh, progress=latest.fraction, message=latest.stage):
                    self._wanted = False

    def _finish(self, result: Result) -> None:
        if self._write(result, state="done", progress=1.0, message=""):
            self._log("done")
            with going_on():
                trim_results(self._scope)

    def _fail(self, message: str, for_good: bool = False) -> None:
        with going_on(), suppress(_UnwantedError):
            self._insist(lambda: self._write(state="failed", progress=float(for_good), message=message))
            self._tell(self.id)
        self._log("failed")

    def _insist[Outcome](self, attempt: Callable[[], Outcome]) -> Outcome:
        """Wait for a database that is away. A full disk seldom clears by itself, so that is reported."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self._wanted:
            try:
                return attempt()
            except UnavailableError as error:
                if str(error) == FULL or time.monotonic() > deadline:
                    raise
                log_event("Waiting for the database", analysis=self.id)
                time.sleep(1)
        raise _UnwantedError

    def _write(self, result: Result | None = None, **values: Any) -> bool:
        """Update the row and store the result, if the job is still this one's."""
        packed = result.pack() if result else None
        mine = update(Analysis).filter_by(id=self.id, claim=self._claim, state="running")
        values |= {"heartbeat_at": now(), "edition": Analysis.edition + (1 if packed else 0)}
        naming = self._names_may_wait and values.get("state") == "done"
        with self._scope.session() as session:
            if naming:
                lock_class(session, self._revision.class_id)
            if (edition := session.scalar(mine.values(values).returning(Analysis.edition))) is None:
                return False
            if packed:
                summary, arrays = packed
                size = len(json.dumps(summary)) + len(arrays)
                if edition > 1:
                    session.execute(delete(StoredResult).filter_by(analysis_id=self.id))
                session.add(StoredResult(analysis_id=self.id, summary=summary, arrays=arrays, size=size))
            if naming and result:
                restore_names(session, self._recipe, result)
        if packed:
            self._tell(self.id)
        return True

    def _log(self, outcome: str) -> None:
        seconds = round(time.monotonic() - self._began, 3)
        log_event("job", analysis=self.id, method=self._recipe.method, outcome=outcome, seconds=seconds)
