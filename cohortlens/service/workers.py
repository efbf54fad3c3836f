"""The warm pool of threads that runs jobs inside the web process."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait

from cohortlens.service.faults import log_fault
from cohortlens.service.jobs import run
from cohortlens.service.memory import Memory
from cohortlens.service.store import Store
from core.registry import METHODS


class Workers:
    """`warm` is set once every method's kernels are compiled or loaded."""

    def __init__(self, store: Store, memory: Memory, count: int, warm_up: bool) -> None:
        self._store, self._memory = store, memory
        self._pool = ThreadPoolExecutor(count, thread_name_prefix="job")
        self._jobs: dict[Future[None], str] = {}
        self._stopping = threading.Event()
        self.warm = threading.Event()
        if warm_up:
            threading.Thread(target=self._warm_up, name="warm-up", daemon=True).start()
        else:
            self.warm.set()

    def start(self, analysis_id: str) -> None:
        """Have a queued analysis done, unless it is waiting here already."""
        if not any(queued == analysis_id and not job.running() for job, queued in self._jobs.copy().items()):
            job = self._pool.submit(run, analysis_id, self._store, self._memory, self._stopping)
            self._jobs[job] = analysis_id
            job.add_done_callback(self._finished)

    def wait(self, analysis_id: str, seconds: float) -> None:
        """Give a quick job the moment that it needs."""
        wait([job for job, queued in self._jobs.copy().items() if queued == analysis_id], seconds)

    def close(self) -> None:
        """Stop. Running jobs go back in the queue, and start again when their page is next opened."""
        self._stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def _finished(self, job: Future[None]) -> None:
        del self._jobs[job]
        if not job.cancelled() and (error := job.exception()):
            log_fault(error)

    def _warm_up(self) -> None:
        try:
            for method in METHODS.values():
                # Numba compiles under one lock, so let the jobs that somebody is waiting for go first.
                wait(self._jobs.copy())
                method.rehearse()
        except Exception as error:
            if not self._stopping.is_set():
                log_fault(error)
        finally:
            self.warm.set()
