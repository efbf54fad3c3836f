"""The database: migrating it, saying when it is away, and the one place that scopes queries to an owner."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, Executable, bindparam, event, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import ORMExecuteState, Session, sessionmaker, with_loader_criteria

from cohortlens.service.schema import Account, Owned
from core.errors import InputError

BUSY = "Cohortlens cannot reach its database just now. Your classes are safe. Try again in a minute."
FULL = (
    "Cohortlens cannot write to its disk, which seems to be full. What was stored before is safe. "
    "Make room on the disk, and try again."
)
_OWN_ROWS = with_loader_criteria(
    Owned, lambda table: table.owner == bindparam("viewer"), include_aliases=True
)
# A statement that is built once is also scoped once, and SQLAlchemy then finds its SQL without reading it.
_scoped: WeakKeyDictionary[Executable, Executable] = WeakKeyDictionary()


class NotFoundError(InputError):
    """No such row, or somebody else's: the two look the same."""

    def __init__(self) -> None:
        super().__init__(
            "This class or analysis is not here. It may have been deleted: choose one from Classes."
        )


class UnavailableError(InputError):
    """The database is away or its disk is full. The same request may work later."""


class Store(ABC):
    """`name` is what messages call it. `lock` is the statement that makes other migrations wait."""

    name: str
    lock: str

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        # A session is one short transaction, which does not read again what it has changed.
        self._sessions = sessionmaker(
            engine, expire_on_commit=False, execution_options={"synchronize_session": False}
        )
        event.listen(self._sessions, "do_orm_execute", _scope_to_owner)
        event.listen(self._sessions, "before_attach", _give_to_owner)

    @abstractmethod
    def trouble(self, error: DBAPIError) -> str | None:
        """`BUSY` or `FULL`, or None for an error that is a fault of Cohortlens."""

    @abstractmethod
    def wipe_deleted(self) -> None:
        """Get rid of the copies of deleted rows that the database keeps, where that is ours to do."""

    @contextmanager
    def session(self, owner: str) -> Iterator[Session]:
        """A transaction that sees, changes and adds this owner's rows only."""
        with self._explaining(), self._sessions(info={"owner": owner}) as session, session.begin():
            yield session

    @contextmanager
    def across_owners(self) -> Iterator[Connection]:
        """A transaction for what has no owner to go by: the queue, sign-in and upkeep. Never for a page."""
        with self._explaining(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def exclusive(self) -> Iterator[Connection]:
        """Others of its kind wait for this transaction. Outside one, SQLite commits each schema change."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql(self.lock)
            yield connection

    def is_ready(self) -> bool:
        """Whether the database answers."""
        try:
            with self.across_owners() as connection:
                connection.execute(select(Account.owner).limit(1))
        except UnavailableError as error:
            cause = getattr(error.__context__, "orig", "all its connections are in use")
            logging.getLogger("cohortlens").warning("The database is not ready: %s", cause)
            return False
        return True

    def migrate(self, to: str = "head") -> None:
        """Bring the tables up to date, all or nothing."""
        config = migrations()
        try:
            with self.exclusive() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, to)
        except CommandError:
            raise InputError(f"{self.name} was written by a newer Cohortlens. Upgrade to open it.") from None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PoolTimeoutError:
            raise UnavailableError(BUSY) from None
        except DBAPIError as error:
            if message := self.trouble(error):
                raise UnavailableError(message) from None
            raise


def migrations() -> Config:
    """Where Alembic finds them."""
    config = Config()
    config.set_main_option("script_location", "cohortlens.service:migrations")
    return config


def found[Row](row: Row | None) -> Row:
    """The row, which must exist."""
    if row is None:
        raise NotFoundError
    return row


def _scope_to_owner(execution: ORMExecuteState) -> None:
    statement = execution.statement
    if (scoped := _scoped.get(statement)) is None:
        scoped = _scoped[statement] = statement.options(_OWN_ROWS)
    execution.statement = scoped
    given: Any = execution.parameters or {}
    execution.parameters = {**given, "viewer": execution.session.info["owner"]}


def _give_to_owner(session: Session, row: Owned) -> None:
    row.owner = session.info["owner"]
