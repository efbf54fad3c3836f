"""What every process does by the clock: forgetting what others erased, and deleting what has expired."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete

from cohortlens.service.faults import going_on
from cohortlens.service.memory import Cache
from cohortlens.service.retention import Retention, expired
from cohortlens.service.schema import AuditEntry, Class, SignIn, now
from cohortlens.service.scope import Scope
from cohortlens.service.settings import Settings
from cohortlens.service.store import Store

_FORGET_SECONDS = 2
_EXPIRE_SECONDS = 3600


class Upkeep:
    """Several processes may do this at once."""

    def __init__(
        self, store: Store, settings: Settings, cache: Cache, scope_of: Callable[[str], Scope]
    ) -> None:
        self._store, self._settings, self._cache, self._scope_of = store, settings, cache, scope_of
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_up, name="upkeep", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def delete_expired(self) -> None:
        """Classes, sign-ins and entries of the audit log."""
        settings, owners = self._settings, set()
        ages: dict[type[SignIn | AuditEntry], timedelta] = {
            SignIn: timedelta(hours=settings.session_hours),
            AuditEntry: timedelta(days=settings.audit_days),
        }
        with self._store.across_owners() as connection:
            for table, age in ages.items():
                connection.execute(delete(table).where(table.created_at < now() - age))
            if settings.retention_days:
                owners = set(connection.scalars(expired(settings.retention_days, Class.owner)))
        for owner in owners:
            Retention(self._scope_of(owner)).delete_expired()
        if owners:
            self._store.wipe_deleted()

    def _keep_up(self) -> None:
        due = time.monotonic()
        while not self._stopping.wait(_FORGET_SECONDS):
            with going_on():
                self._cache.forget_erased()
                if self._settings.campus and time.monotonic() > due:
                    self.delete_expired()
                    due = time.monotonic() + _EXPIRE_SECONDS
