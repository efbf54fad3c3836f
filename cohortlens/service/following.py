"""A request's side of a job: getting it started, noticing that it has died, and waiting for it."""

import threading
import time
from collections.abc import Callable
from typing import Any

from sqlalchemy import bindparam, select, update

from cohortlens.service import limits
from cohortlens.service.news import News
from cohortlens.service.schema import AFRESH, Analysis, now
from cohortlens.service.scope import Scope
from cohortlens.service.store import found

_MOMENT_SECONDS = 0.45
_ATTEMPTS = 3
_PATIENCE = 8  # how many silences a job waits for a worker to come back
_CUT_OFF = "The analysis was cut off several times. Try fewer items or a smaller k."
_NO_ROOM = "Waiting for your other analyses to finish"
_NO_WORKER_YET = "Waiting for a worker: none is answering"
_NO_WORKER = "The analysis could not start, because no worker is running. Tell whoever runs Cohortlens."
_ROW = select(Analysis).where(Analysis.id == bindparam("analysis"))
_ASK = (
    update(Analysis)
    .where(Analysis.id == bindparam("analysis"), Analysis.state == "queued", Analysis.asked_at.is_(None))
    .values(asked_at=bindparam("now"), heartbeat_at=bindparam("now"))
    .returning(Analysis)
)


class Follower:
    """`start` tells the workers that an analysis has been asked for."""

    def __init__(self, scope: Scope, start: Callable[[str], None], news: News) -> None:
        self._scope, self._start, self.news = scope, start, news

    def wait(self, analysis: Analysis, heard: threading.Event, seen: float) -> Analysis:
        """For a moment at most, until the job has ended or has an edition beyond the one `seen`."""
        deadline = time.monotonic() + _MOMENT_SECONDS
        while analysis.is_busy and analysis.edition <= seen and time.monotonic() < deadline:
            if not heard.wait(deadline - time.monotonic()) and analysis.message == _NO_ROOM:
                break  # which its row does not say
            heard.clear()
            analysis = self.row(analysis.id)
        return analysis

    def attend(self, analysis: Analysis) -> Analysis:
        """See to it that an unfinished analysis is being worked on, or says why not."""
        silences = (now() - analysis.heartbeat_at).total_seconds() / self._scope.settings.silence_seconds
        failed = {"state": "failed", "progress": 0.0, "asked_at": None}
        values: dict[str, Any] = {}
        if analysis.state == "running" and silences > 1:
            again = AFRESH | {"attempts": analysis.attempts}
            values = again if analysis.attempts < _ATTEMPTS else failed | {"message": _CUT_OFF}
        elif analysis.state == "queued" and analysis.asked_at:
            if analysis.message != _NO_WORKER_YET and silences > 1:
                values = {"message": _NO_WORKER_YET, "heartbeat_at": now()}
            elif silences > _PATIENCE:
                values = failed | {"message": _NO_WORKER}
        if values:
            unchanged = (Analysis.heartbeat_at == analysis.heartbeat_at) & (Analysis.state == analysis.state)
            analysis = self.change(analysis.id, unchanged, values)
        return self._ask(analysis) if analysis.state == "queued" and not analysis.asked_at else analysis

    def row(self, analysis_id: str) -> Analysis:
        with self._scope.session() as session:
            return found(session.scalar(_ROW, {"analysis": analysis_id}))

    def change(self, analysis_id: str, condition: Any, values: dict[str, Any]) -> Analysis:
        """The row, changed if it meets the condition."""
        with self._scope.session() as session:
            change = update(Analysis).where(Analysis.id == analysis_id, condition).values(values)
            return session.scalar(change.returning(Analysis)) or found(session.get(Analysis, analysis_id))

    def _ask(self, analysis: Analysis) -> Analysis:
        """Past the teacher's limit it stays out of the queue, until a later poll finds room."""
        with self._scope.session() as session:
            if not limits.has_room_in_queue(self._scope, session):
                analysis.message = _NO_ROOM
                return analysis
            asked = session.scalar(_ASK, {"analysis": analysis.id, "now": now()})
        if asked:
            self._start(analysis.id)
        return asked or analysis
