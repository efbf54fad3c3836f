"""Redis, through which the web processes wake the Celery workers, and the workers the waiting requests.

A message holds the id of an analysis and nothing else. Which job runs next is decided from the database,
where workers also look every second, so a lost message costs that second and no more.
"""

import logging
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any

from celery import Celery, signals
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

_TASK = "cohortlens.start"
_NEWS = "cohortlens.news"
_REST_SECONDS = 5
# By default a request would hang for 20 seconds while Redis is away.
_IMPATIENT: dict[str, Any] = {"socket_timeout": 1, "socket_connect_timeout": 1}


class Broker:
    """Sending never raises, and is given a rest while Redis is away."""

    def __init__(self, url: str) -> None:
        self._app = _celery(url)
        self._app.conf.broker_transport_options = {"max_retries": 0, **_IMPATIENT}
        self._redis = Redis.from_url(url, decode_responses=True, health_check_interval=25, **_IMPATIENT)
        self._resting_until = 0.0
        self._closed = threading.Event()

    def start(self, analysis_id: str) -> None:
        """Wake a worker."""
        once_more = {"max_retries": 1, "interval_start": 0}
        self._send(lambda: self._app.send_task(_TASK, [analysis_id], retry_policy=once_more))

    def tell(self, analysis_id: str) -> None:
        """Give news to every process that listens."""
        self._send(lambda: self._redis.publish(_NEWS, analysis_id))

    def listen(self, hear: Callable[[str], None]) -> None:
        """Pass on the workers' news, from a thread of its own."""
        threading.Thread(target=self._listen, args=[hear], name="news", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._app.close()

    def _send(self, send: Callable[[], object]) -> None:
        if time.monotonic() < self._resting_until:
            return
        try:
            send()
        except OperationalError, RedisError:
            self._resting_until = time.monotonic() + _REST_SECONDS
            logging.getLogger("cohortlens").warning(
                "The broker is not answering, so analyses are a little late"
            )

    def _listen(self, hear: Callable[[str], None]) -> None:
        while not self._closed.is_set():
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as channel:
                    channel.subscribe(_NEWS)
                    while not self._closed.is_set():
                        if message := channel.get_message(timeout=1):
                            hear(message["data"])
            except RedisError:
                self._closed.wait(1)


def consume(url: str, start: Callable[[str], None]) -> None:
    """Be a Celery worker until told to stop. The task only hands over, so one thread takes all messages."""
    app = _celery(url)
    app.conf.broker_connection_max_retries = None
    app.conf.broker_transport_options = {"ack_emulation": False}  # no message is worth sending again

    @app.task(name=_TASK, shared=False)
    def hand_over(analysis_id: str) -> None:
        start(analysis_id)

    # With a receiver, Celery leaves logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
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
        # Left alone, Kombu accepts any certificate.
        broker_use_ssl=url.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
        task_default_queue="cohortlens",
        task_ignore_result=True,
        worker_enable_remote_control=False,
    )
    return app
