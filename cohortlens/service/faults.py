"""Unexpected errors: what the user is told, and what is logged."""

import logging
import traceback

UNEXPECTED = (
    "Something went wrong inside Cohortlens. Your classes are safe. Try again, and if it happens again, "
    "report the lines that the server printed."
)


def describe_fault(error: BaseException) -> str:
    """Where it happened, but not the error's message, which may quote a name or a mark."""
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


def log_fault(error: BaseException) -> None:
    """For an error that nobody expected."""
    logging.getLogger("cohortlens").error("Unexpected %s", describe_fault(error))
