"""What is kept in memory between requests, so that a click need not read the file again."""

import threading
from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache
from sqlalchemy import bindparam, select, text
from sqlalchemy.orm import Session

from cohortlens.service.schema import Account
from cohortlens.service.store import Store

_BUDGET = 1_000_000_000  # bytes
_COUNTS = select(Account).where(Account.owner.in_(bindparam("owners")))
_COUNT = text(
    "INSERT INTO accounts (owner, erasures) VALUES (:owner, :more) "
    "ON CONFLICT (owner) DO UPDATE SET erasures = accounts.erasures + :more"
)


class Cache:
    """The values that a process used last, each under its owner and their count of erasures."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._values: LRUCache[tuple[str, int, Hashable], Any] = LRUCache(
            _BUDGET, lambda value: min(getattr(value, "nbytes", 0) + _BUDGET // 500, _BUDGET // 3)
        )
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()

    def __len__(self) -> int:
        return len(self._values)

    def get[Value](self, key: tuple[str, int, Hashable], make: Callable[[], Value]) -> Value:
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

    def erasures(self, *owners: str) -> dict[str, int]:
        """The counts as they are stored now."""
        with self._store.across_owners() as connection:
            rows = connection.execute(_COUNTS, {"owners": owners})
            return dict.fromkeys(owners, 0) | {row.owner: row.erasures for row in rows}

    def forget_erased(self) -> None:
        """Drop all that an owner had here from before their last erasure, in whichever process that was."""
        with self._lock:
            keys = list(self._values)
        # Asked even for nobody: this is also how the pool learns that the database has restarted.
        counts = self.erasures(*{owner for owner, _, _ in keys})
        with self._lock:
            for key in keys:
                if key[1] < counts[key[0]]:
                    self._values.pop(key, None)


class Memory:
    """One owner's part of the cache, for one request or job.

    A value that can be large says how large in `nbytes`.
    """

    def __init__(self, cache: Cache, owner: str) -> None:
        self._cache, self._owner = cache, owner
        self._erasures: int | None = None

    def get[Value](self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The remembered value, or else a new one."""
        if self._erasures is None:
            self._erasures = self._cache.erasures(self._owner)[self._owner]
        return self._cache.get((self._owner, self._erasures, key), make)

    def forget_erased(self) -> None:
        """For after an erasure. Other processes notice by themselves."""
        self._erasures = None
        self._cache.forget_erased()


def lock_account(session: Session, erasing: bool = False) -> None:
    """Make the owner's other uploads and erasures wait for this transaction. Lock the class first."""
    session.connection().execute(_COUNT, {"owner": session.info["owner"], "more": int(erasing)})
