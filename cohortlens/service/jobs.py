"""Doing one analysis. Progress, cancelling and the heartbeat all go through its row."""

import threading
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.exc import SQLAlchemyError

from cohortlens.service.classes import Classes
from cohortlens.service.faults import UNEXPECTED, log_fault
from cohortlens.service.memory import Memory
from cohortlens.service.schema import Analysis, Recipe, Revision, StoredResult, new_id, now
from cohortlens.service.store import Store
from core.analysis import analyse
from core.errors import InputError
from core.progress import Progress
from core.results import Result

_BEAT_SECONDS = 0.2


class _UnwantedError(Exception):
    """The job was cancelled or deleted, or its process is stopping."""


def run(analysis_id: str, store: Store, memory: Memory, stopping: threading.Event) -> None:
    """Do a queued analysis. Only one of several calls for the same id gets to."""
    owner = store.owner_of(analysis_id)
    if owner is None:
        return
    job = _Job(store, owner, analysis_id, stopping)
    with store.session(owner) as session:
        claim = update(Analysis).where(Analysis.id == analysis_id, Analysis.state == "queued")
        values = {
            "state": "running",
            "claim": job.claim,
            "attempts": Analysis.attempts + 1,
            "heartbeat_at": now(),
        }
        analysis = session.scalar(claim.values(values).returning(Analysis))
        if analysis is None:
            return
        revision = session.get_one(Revision, analysis.revision_id)
        recipe = session.get_one(Recipe, analysis.recipe_id)

    try:
        with job:
            book = Classes(store, owner, memory).contents(revision).book
            result = analyse(book, recipe.method, progress=job.listen, **recipe.options)
        job.write(result, state="done", progress=1.0, message="")
    except _UnwantedError:
        job.write(state="queued", attempts=0)  # has effect only on shutdown: otherwise the claim is gone
    except InputError as error:
        job.write(state="failed", message=str(error))
    except MemoryError:
        job.write(state="failed", message="The computer ran out of memory. Try fewer items or a smaller k.")
    except Exception as error:
        log_fault(error)
        job.write(state="failed", message=UNEXPECTED)


class _Job:
    """While it is entered, a thread of its own reports: compiling a kernel can take many seconds."""

    def __init__(self, store: Store, owner: str, analysis_id: str, stopping: threading.Event) -> None:
        self.claim = new_id()
        self._store, self._owner, self._id, self._stopping = store, owner, analysis_id, stopping
        self._latest = Progress(0.0, "Starting")
        self._partial: Result | None = None
        self._wanted = True
        self._over = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> None:
        self._heart.start()

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._heart.join()

    def listen(self, progress: Progress) -> None:
        if not self._wanted or self._stopping.is_set():
            raise _UnwantedError
        self._latest, self._partial = progress, progress.partial or self._partial

    def write(self, result: Result | None = None, **values: Any) -> bool:
        """Update the row and store the result, if the job is still this one's."""
        packed = result.pack() if result else None
        mine = update(Analysis).filter_by(id=self._id, claim=self.claim, state="running")
        values |= {"heartbeat_at": now(), "edition": Analysis.edition + bool(packed)}
        with self._store.session(self._owner) as session:
            if session.scalar(mine.values(values).returning(Analysis.id)) is None:
                return False
            if packed:
                session.execute(delete(StoredResult).filter_by(analysis_id=self._id))
                session.add(StoredResult(analysis_id=self._id, summary=packed[0], arrays=packed[1]))
        return True

    def _beat(self) -> None:
        written = None
        while self._wanted and not self._over.wait(_BEAT_SECONDS):
            partial, latest = self._partial, self._latest
            try:
                fresh = None if partial is written else partial
                self._wanted = self.write(fresh, progress=latest.fraction, message=latest.stage)
                written = partial
            except SQLAlchemyError as error:
                log_fault(error)
