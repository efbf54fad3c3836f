"""What is kept in memory between requests, so that a click need not read the file again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

Value = TypeVar("Value")

_BUDGET = 1_000_000_000  # bytes


class Memory:
    """The values used last. A key must hold an id that was looked up as its owner.

    A value that can be large says how large in `nbytes`.
    """

    def __init__(self) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(
            _BUDGET, lambda value: min(getattr(value, "nbytes", 0) + _BUDGET // 200, _BUDGET // 3)
        )
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The remembered value, or else a new one. Callbacks that ask at the same moment share one."""
        with self._lock:
            turn = self._turns.setdefault(key, threading.Lock())
        with turn:
            with self._lock:
                value: Value | None = self._values.get(key)
            if value is None:
                value = make()
                with self._lock:
                    self._values[key] = value
        return value

    def clear(self) -> None:
        """Forget everything."""
        with self._lock:
            self._values.clear()
