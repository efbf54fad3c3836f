"""The campus store: PostgreSQL, through pg8000."""

import ssl
from typing import Any

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine, event, make_url
from sqlalchemy.exc import DBAPIError, InterfaceError

from cohortlens.service.store import BUSY, FULL, Store, migrations
from core.errors import InputError

_DISK_FULL = "53100"
# Lost connections, deadlocks, lack of resources, shutdowns, I/O errors, and a standby that is read-only.
_PASSING = ("08", "40", "53", "57", "58", "25006")


class ServerStore(Store):
    """Only `cohortlens migrate` changes its tables, so that a rolling start never does so by surprise."""

    name = "The database"
    lock = "SELECT pg_advisory_xact_lock(1668245615)"

    def __init__(self, address: str, migrate_to: str | None = None) -> None:
        url = make_url(address)
        connecting: dict[str, Any] = {"timeout": 30, "application_name": "cohortlens"}
        if (mode := url.query.get("sslmode", "prefer")) != "prefer":
            connecting["ssl_context"] = mode == "verify-full" and ssl.create_default_context()
        super().__init__(
            create_engine(
                url.set(drivername="postgresql+pg8000", query={}),
                hide_parameters=True,
                pool_size=10,
                max_overflow=0,
                pool_timeout=10,
                connect_args=connecting,
            )
        )
        event.listen(self.engine, "before_cursor_execute", _without_nul, retval=True)
        try:
            if migrate_to:
                self.migrate(migrate_to)
            else:
                self._check_tables()
        except DBAPIError as error:
            reason = _fields(error).get("M") or error.orig
            raise InputError(
                f"The database cannot be opened: {reason}. Check COHORTLENS_DATABASE_URL."
            ) from None

    def trouble(self, error: DBAPIError) -> str | None:
        code = _fields(error).get("C", "")
        if code == _DISK_FULL:
            return FULL
        return BUSY if isinstance(error, InterfaceError) or code.startswith(_PASSING) else None

    def wipe_deleted(self) -> None:
        """Left to autovacuum: see docs/privacy.md."""

    def _check_tables(self) -> None:
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current != ScriptDirectory.from_config(migrations()).get_current_head():
            raise InputError("The database's tables are not this version's. Run `cohortlens migrate` first.")


def _fields(error: DBAPIError) -> dict[str, str]:
    """The server's own report: `C` is its code, and `M` its message."""
    return next((part for part in getattr(error.orig, "args", ()) if isinstance(part, dict)), {})


def _without_nul(_connection: Any, _cursor: Any, statement: str, values: Any, *_: Any) -> tuple[str, Any]:
    """PostgreSQL refuses this one character in text."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, tuple | list):
            return type(value)(map(cleaned, value))
        return value.replace("\x00", "") if isinstance(value, str) else value

    return statement, cleaned(values)
