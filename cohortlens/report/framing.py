"""What stands around any result in the terminal."""

from collections.abc import Sequence

from cohortlens.report.text import text_table
from components.set_aside_table import set_aside_columns
from core.gradebook.model import Gradebook
from core.results import Result, SetAside


def framed(book: Gradebook, result: Result, set_aside: Sequence[SetAside], *parts: str) -> str:
    """The file, the parts that are not empty, what was set aside, and the cautions."""
    left_out = "Set aside:\n" + text_table(set_aside_columns(book, set_aside)) if set_aside else ""
    return "\n\n".join(filter(None, [book.describe(), *parts, left_out, *book.cautions, *result.cautions]))
