"""Unexpected errors: what the user is told, and what is logged."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from cohortlens.service.store import NotFoundError, UnavailableError

UNEXPECTED = (
    "Something went wrong inside Cohortlens. Your classes are safe. Try again, and if it happens again, "
    "report it: the server's log says where it went wrong."
)


def describe_fault(error: BaseException) -> str:
    """Where it happened, but not the error's message, which may quote a name or a mark."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


def log_fault(error: BaseException) -> None:
    """For an error that nobody expected."""
    logging.getLogger("cohortlens").error("Unexpected %s", describe_fault(error))


@contextmanager
def going_on() -> Iterator[None]:
    """For a step of a thread that must not end. A store that is away, or a deleted class, is no fault."""
    try:
        yield
    except UnavailableError, NotFoundError:
        pass
    except Exception as error:
        log_fault(error)
