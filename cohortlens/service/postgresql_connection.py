"""A connection of pg8000's that goes to the server once for a query, where pg8000 goes seven times."""

import socket
from datetime import datetime
from typing import Any

import pg8000
from pg8000.converters import TIMESTAMP, make_params

_MOST_PREPARED = 200


class Connection(pg8000.Connection):  # type: ignore[misc]
    """Each statement is prepared once. Every failure to connect is one of the DBAPI's errors."""

    def __init__(self, **address: Any) -> None:
        try:
            super().__init__(**address)
        except OSError as error:  # from the TLS handshake
            raise pg8000.InterfaceError(str(error)) from None
        # Or else the end of a long statement waits 40 ms for the server to acknowledge its beginning.
        self._usock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.register_in_adapter(TIMESTAMP, datetime.fromisoformat)
        self._prepared: dict[str, tuple[bytes, Any, Any]] = {}

    def execute_unnamed(self, statement: str, vals: Any = (), oids: Any = (), stream: None = None) -> Any:
        """Where pg8000 sends each statement that has parameters."""
        if statement not in self._prepared:
            if len(self._prepared) == _MOST_PREPARED:
                self.close_prepared_statement(self._prepared.pop(next(iter(self._prepared)))[0])
            self._prepared[statement] = self.prepare_statement(statement, oids)
        name, columns, readers = self._prepared[statement]
        # PostgreSQL refuses this one character in text.
        values = [value.replace("\x00", "") if isinstance(value, str) else value for value in vals]
        return self.execute_named(name, make_params(self.py_types, values), columns, readers, statement)

    def commit(self) -> None:
        if self._in_transaction:
            super().commit()


def begin_at_first_write(connection: Any, _cursor: Any, statement: str, *_: Any) -> None:
    """As SQLite's driver does. A query sees what is committed when it starts, in a transaction or not."""
    streamed = connection.get_execution_options().get("yield_per")  # which only a transaction can do
    connection.connection.dbapi_connection.autocommit = statement.startswith("SELECT") and not streamed
