"""Students worth a conversation, as a table and as text."""

from cohortlens.report.presenting import Presentation, about
from cohortlens.report.text import text_table
from components.tables import Column
from core.classroom.conversations import KINDS, Conversations
from core.gradebook.model import Gradebook


def present(book: Gradebook, result: Conversations) -> Presentation:
    columns = note_columns(book, result)
    return Presentation(
        lambda: "\n\n".join([book.describe(), result.headline, *[text_table(columns)] * bool(result.notes)]),
        lambda: {"Conversations": columns, "About": about(book, result, {"Finding": result.headline})},
    )


def note_columns(book: Gradebook, result: Conversations) -> list[Column]:
    """A row for each reason."""
    return [
        Column("Student", [book.students[note.row] for note in result.notes]),
        Column("Sign", [KINDS[note.kind] for note in result.notes]),
        Column("Reason", [note.reason for note in result.notes]),
    ]
