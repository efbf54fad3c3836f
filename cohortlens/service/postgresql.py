"""The campus store: PostgreSQL, through pg8000."""

import ssl

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine, event, make_url
from sqlalchemy.exc import DBAPIError, InterfaceError

from cohortlens.service.postgresql_connection import Connection, begin_at_first_write
from cohortlens.service.store import BUSY, FULL, Store, migrations
from core.errors import InputError

_DISK_FULL = "53100"
# Lost connections, a changed password, a dropped database, deadlocks, lack of resources, shutdowns, I/O
# errors, and a standby that is read-only.
_PASSING = ("08", "28", "3D", "40", "53", "57", "58", "25006")


class ServerStore(Store):
    """Only `cohortlens migrate` changes its tables, so that a rolling start never does so by surprise."""

    name = "The database"
    lock = "VALUES (pg_advisory_xact_lock(1668245615))"  # a SELECT would begin no transaction

    def __init__(self, address: str, migrate_to: str | None = None) -> None:
        url = make_url(address)
        connecting = url.translate_connect_args(username="user") | {
            "application_name": "cohortlens",
            "timeout": 3600 if migrate_to else 30,  # for each answer, and a migration may rewrite a table
            "startup_params": {"DateStyle": "ISO"},
        }
        if (mode := url.query.get("sslmode", "prefer")) != "prefer":
            connecting["ssl_context"] = mode == "verify-full" and ssl.create_default_context()
        super().__init__(
            create_engine(
                "postgresql+pg8000://",
                creator=lambda: Connection(**connecting),
                hide_parameters=True,
                pool_size=10,
                max_overflow=0,
                pool_timeout=10,
                pool_use_lifo=True,  # the connection that has its statements prepared
                pool_recycle=1800,  # the others may rest until a firewall drops them
            )
        )
        event.listen(self.engine, "before_cursor_execute", begin_at_first_write)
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
