"""Unexpected errors: what the user is told, and what is logged."""

import logging
import traceback

UNEXPECTED = (
    "Something went wrong inside Cohortlens. Your classes are safe. Try again, and if it happens again, "
    "report the lines that the server printed."
)


def log_fault(error: BaseException) -> None:
    """Log where it happened, but not the error's message, which may quote a name or a mark."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("cohortlens").error("Unexpected %s\n%s", type(error).__name__, frames)
