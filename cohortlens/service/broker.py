"""Celery, through which the web processes wake the workers.

A message holds the id of an analysis and nothing else. Which job runs next is decided from the database,
where workers also look every second, so a lost message costs that second and no more.
"""

import logging
import threading
import time

from celery import Celery, signals
from kombu.exceptions import OperationalError

from cohortlens.service.workers import Dispatcher

_TASK = "cohortlens.start"
_REST_SECONDS = 5


class Broker:
    """The web process's side."""

    def __init__(self, url: str) -> None:
        self._app = _celery(url)
        # By default a request would hang for 20 seconds while Redis is away.
        self._app.conf.broker_transport_options = {
            "max_retries": 0,
            "socket_timeout": 1,
            "socket_connect_timeout": 1,
        }
        self._resting_until = 0.0
        self.warm = threading.Event()
        self.warm.set()

    def start(self, analysis_id: str) -> None:
        if time.monotonic() < self._resting_until:
            return
        try:
            self._app.send_task(_TASK, [analysis_id], retry_policy={"max_retries": 1, "interval_start": 0})
        except OperationalError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            logging.getLogger("cohortlens").warning(
                "The broker is not answering, so jobs start a little later"
            )

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        self._app.close()


def consume(url: str, workers: Dispatcher) -> None:
    """Be a Celery worker until told to stop. The task only hands over, so one thread takes all messages."""
    app = _celery(url)
    app.conf.broker_connection_max_retries = None

    @app.task(name=_TASK, shared=False)
    def start(analysis_id: str) -> None:
        workers.start(analysis_id)

    signals.setup_logging.connect(
        lambda **_: None, weak=False
    )  # with a receiver, Celery leaves logging alone
    app.Worker(
        pool="solo",
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _celery(url: str) -> Celery:
    app = Celery("cohortlens", broker=url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_default_queue="cohortlens",
        task_ignore_result=True,
        worker_enable_remote_control=False,
    )
    return app
