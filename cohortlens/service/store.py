"""The database: opening it, migrating it, and the one place that scopes queries to an owner."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import ORMExecuteState, Session, sessionmaker, with_loader_criteria

from cohortlens.service.schema import Analysis, Owned
from core.errors import InputError

Row = TypeVar("Row", bound=Owned)


class NotFoundError(InputError):
    """No such row, or somebody else's: the two look the same."""

    def __init__(self) -> None:
        super().__init__(
            "This class or analysis is not here. It may have been deleted: choose one from Classes."
        )


class Store:
    """SQLite in the data folder."""

    def __init__(self, folder: Path) -> None:
        path = folder / "cohortlens.db"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        except OSError as error:
            raise InputError(
                f"The data folder {folder} cannot be used: {error.strerror}. Set COHORTLENS_DATA_DIR to "
                "another."
            ) from None
        # Parameters hold student data, which must stay out of error messages.
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)), hide_parameters=True, connect_args={"timeout": 30}
        )
        event.listen(self.engine, "connect", _configure_sqlite)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        event.listen(self._sessions, "do_orm_execute", _scope_to_owner)
        event.listen(self._sessions, "before_attach", _give_to_owner)
        self._migrate(path)

    @contextmanager
    def session(self, owner: str) -> Iterator[Session]:
        """A transaction that sees, changes and adds this owner's rows only."""
        with self._sessions(info={"owner": owner}) as session, session.begin():
            yield session

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """A transaction that other writers wait for. Outside one, schema changes commit singly."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def owner_of(self, analysis_id: str) -> str | None:
        """For a worker, which is handed an id and nothing else."""
        with Session(self.engine) as session:
            analysis = session.get(Analysis, analysis_id)
            return analysis.owner if analysis else None

    def is_ready(self) -> bool:
        """Whether the database answers."""
        try:
            self.owner_of("")
        except DatabaseError:
            return False
        return True

    def flush_journal(self) -> None:
        """Empty the write-ahead log, which would otherwise keep copies of deleted rows."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self, path: Path) -> None:
        config = Config()
        config.set_main_option("script_location", "cohortlens.service:migrations")
        try:
            with self.exclusive() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
        except CommandError:
            raise InputError(f"{path} was written by a newer Cohortlens. Upgrade to open it.") from None
        except DatabaseError as error:
            raise InputError(
                f"{path} cannot be opened: {error.orig}. Restore it from a backup, or set "
                "COHORTLENS_DATA_DIR."
            ) from None


def found(row: Row | None) -> Row:
    """The row, which must exist."""
    if row is None:
        raise NotFoundError
    return row


def _configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _scope_to_owner(execution: ORMExecuteState) -> None:
    owner = execution.session.info["owner"]
    execution.statement = execution.statement.options(
        with_loader_criteria(Owned, lambda table: table.owner == owner, include_aliases=True)
    )


def _give_to_owner(session: Session, row: Owned) -> None:
    row.owner = session.info["owner"]
