"""The campus's log: a line of JSON for each event, with no student data."""

import json
import logging
import logging.config
import re
from datetime import UTC, datetime
from typing import Any

from cohortlens.service.faults import describe_fault

_QUERY = re.compile(r"\?\S+")


class JsonLines(logging.Formatter):
    """Whichever library logs an exception, its message is left out.

    So is the query of an address, which gunicorn quotes, and which may hold a token or a sign-in code.
    """

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _QUERY.sub("", record.getMessage()),
        }
        if record.exc_info and record.exc_info[1]:
            line["fault"] = describe_fault(record.exc_info[1])
        return json.dumps(line | getattr(record, "fields", {}))


JSON_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"level": "WARNING", "handlers": ["stderr"]},
    "loggers": {
        "cohortlens": {"level": "INFO"},
        "sqlalchemy.pool": {"level": "CRITICAL"},  # it reports each connection that a restart has broken
        "celery.apps.worker": {"level": "INFO"},
        "gunicorn.error": {"level": "INFO", "handlers": [], "propagate": True},
        "gunicorn.access": {"level": "WARNING", "handlers": []},  # its lines hold tokens and sign-in codes
    },
}


def log_as_json() -> None:
    """For the whole process, warnings included."""
    logging.config.dictConfig(JSON_LOGGING)
    logging.captureWarnings(True)


def log_event(message: str, **fields: Any) -> None:
    """Only a campus logs these. Fields hold ids and figures, never anything from a file."""
    logging.getLogger("cohortlens").info(message, extra={"fields": fields})
