"""The threads that run jobs, in the web process or in a Celery worker.

The queue is the table of analyses, so a restart of anything loses none of it. A process has two lanes of
`workers` places each. Every job starts in the short lane and moves to the long one after a few seconds, or
waits for a place there, so long jobs never take the places that short ones need.
"""

import threading
from collections import Counter
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import select, update

from cohortlens.service.faults import going_on
from cohortlens.service.jobs import Job
from cohortlens.service.schema import Analysis, now
from cohortlens.service.scope import Scope
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store

_LOOK_SECONDS = 1.0
_WAITING = (Analysis.asked_at.is_not(None), Analysis.state == "queued")
_QUEUE = (
    select(Analysis.id, Analysis.owner, Analysis.lengthy, Analysis.heartbeat_at)
    .where(*_WAITING)
    .order_by(Analysis.asked_at)
)


class Workers:
    """Looks at the queue when it is told to, when a job ends, and every second.

    `tell` is given the id of each analysis that has a new result or has ended.
    """

    def __init__(
        self, store: Store, settings: Settings, scope_of: Callable[[str], Scope], tell: Callable[[str], None]
    ) -> None:
        self._store, self._settings, self._scope_of, self._tell = store, settings, scope_of, tell
        # Where teachers share the process, none gets more than half of a lane.
        self._share = (settings.workers + 1) // 2 if settings.oidc_issuer else settings.workers
        self._running: set[Job] = set()
        self._change = threading.Condition()
        self._bell, self._stopping = threading.Event(), threading.Event()
        self._dispatcher = threading.Thread(target=self._dispatch, name="dispatcher", daemon=True)
        self._dispatcher.start()

    def start(self, _analysis_id: str) -> None:
        """Which job goes next is decided from the table."""
        self._bell.set()

    def wait_until_idle(self, seconds: float | None = None) -> None:
        with self._change:
            self._change.wait_for(lambda: not self._running, seconds)

    def close(self) -> None:
        """Running jobs go back in the queue, and start again when a page next asks for them."""
        self._stopping.set()
        self._bell.set()
        self._dispatcher.join()
        for job in self._running.copy():
            job.put_back()
        self.wait_until_idle(2)

    def _dispatch(self) -> None:
        while not self._stopping.is_set():
            with going_on():
                self._fill_places()
            self._bell.wait(min(_LOOK_SECONDS, self._settings.silence_seconds / 4))
            self._bell.clear()

    def _fill_places(self) -> None:
        """Whoever has the fewest jobs running goes first, and then whoever asked first."""
        with self._store.across_owners() as connection:
            waiting = list(connection.execute(_QUEUE))
        while fitting := [row for row in waiting if self._has_place(row.owner, row.lengthy)]:
            busy = Counter(job.owner for job in self._running.copy())
            row = min(fitting, key=lambda row: busy[row.owner])
            waiting.remove(row)
            with self._change:
                if self._has_place(row.owner, row.lengthy) and (
                    job := Job.claim(self._scope_of(row.owner), row.id, self._tell)
                ):
                    self._running.add(job)
                    threading.Thread(target=self._run, args=[job], name="job", daemon=True).start()
        # The heartbeat of a waiting job tells its page that there is a worker to wait for.
        stale = now() - timedelta(seconds=self._settings.silence_seconds / 4)
        for row in waiting:
            if row.heartbeat_at < stale:
                with self._store.across_owners() as connection:
                    waits = update(Analysis).where(Analysis.id == row.id, *_WAITING)
                    connection.execute(waits.values(heartbeat_at=now(), message=""))

    def _has_place(self, owner: str, lengthy: bool) -> bool:
        lane = [job.owner for job in self._running.copy() if job.lengthy == lengthy]
        return len(lane) < self._settings.workers and lane.count(owner) < self._share

    def _move_to_long_lane(self, job: Job) -> bool:
        with self._change:
            job.lengthy = self._has_place(job.owner, lengthy=True)
        self._bell.set()
        return job.lengthy

    def _run(self, job: Job) -> None:
        try:
            job.run(self._move_to_long_lane)
        finally:
            with self._change:
                self._running.remove(job)
                self._change.notify_all()
            self._bell.set()
