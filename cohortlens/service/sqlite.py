"""The default store: one SQLite file in the data folder."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, create_engine, event
from sqlalchemy.exc import DatabaseError, DBAPIError

from cohortlens.service.store import BUSY, FULL, Store, UnavailableError
from core.errors import InputError

_PATIENCE_SECONDS = 30
_HELD = (
    "It is deleted, but another program has the database open, so its journal still holds a copy. "
    "Close that program, and start Cohortlens again."
)
_TROUBLES = {sqlite3.SQLITE_FULL: FULL, sqlite3.SQLITE_IOERR: FULL, sqlite3.SQLITE_BUSY: BUSY}


class FileStore(Store):
    """Made or upgraded on opening."""

    lock = "BEGIN IMMEDIATE"

    def __init__(self, folder: Path) -> None:
        path = folder / "cohortlens.db"
        self.name = str(path)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            make_private(path)
        except OSError as error:
            raise InputError(
                f"The data folder {folder} cannot be used: {error.strerror}. Set COHORTLENS_DATA_DIR to "
                "another."
            ) from None
        # Parameters hold student data, which must stay out of error messages.
        super().__init__(
            create_engine(
                URL.create("sqlite", database=str(path)),
                hide_parameters=True,
                pool_size=16,  # a connection beyond these is opened and closed for each use
                max_overflow=-1,
                connect_args={"timeout": _PATIENCE_SECONDS},
            )
        )
        event.listen(self.engine, "connect", _configure)
        try:
            self.migrate()
        except DatabaseError as error:
            raise InputError(
                self.trouble(error)
                or f"{path} cannot be opened: {error.orig}. Restore it from a backup, or set "
                "COHORTLENS_DATA_DIR."
            ) from None
        with suppress(UnavailableError):
            self._empty_journal()  # the last process may have died while wiping

    def trouble(self, error: DBAPIError) -> str | None:
        return _TROUBLES.get(getattr(error.orig, "sqlite_errorcode", 0) & 0xFF)

    def wipe_deleted(self) -> None:
        """`secure_delete` misses the copies left when rows move between pages, so the file is rebuilt."""
        # A full disk must not stand in the way of deleting.
        with suppress(UnavailableError), self.across_owners() as connection:
            connection.exec_driver_sql("VACUUM")
        self._empty_journal()

    def _empty_journal(self) -> None:
        """A checkpoint waits for readers and writers, but gives up at once if another is under way."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with self.across_owners() as connection:
            while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                if time.monotonic() > deadline:
                    raise UnavailableError(_HELD)
                time.sleep(0.05)


def make_private(path: Path) -> None:
    """Make a file, or close one to other users again: a copy from a backup is often open to them."""
    path.touch(mode=0o600)
    with suppress(PermissionError):  # some disks have no modes
        path.chmod(0o600)


def _configure(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
