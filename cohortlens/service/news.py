"""Waking the requests that wait for an analysis, so that none has to keep asking the store."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class News:
    """One for each process. News may be lost, so whoever waits for it also sets a time."""

    def __init__(self) -> None:
        self._listeners: dict[threading.Event, str] = {}

    @contextmanager
    def about(self, analysis_id: str) -> Iterator[threading.Event]:
        """Set when the analysis has a new result or has ended. Begin to listen before reading its row."""
        heard = threading.Event()
        self._listeners[heard] = analysis_id
        try:
            yield heard
        finally:
            del self._listeners[heard]

    def tell(self, analysis_id: str) -> None:
        for heard, wanted in self._listeners.copy().items():
            if wanted == analysis_id:
                heard.set()
