"""What took no part in an analysis, as a table. It needs no Dash, for which a command would wait."""

from collections.abc import Callable, Sequence

from components.tables import Column
from core.gradebook.model import Gradebook
from core.results import SetAside


def namer(book: Gradebook) -> Callable[[str, bool], str]:
    """A function from a key, and whether it is an item's, to the name."""
    items, students = (
        {item.key: item.name for item in book.items},
        dict(zip(book.student_keys, book.students, strict=True)),
    )
    return lambda key, is_item: (items if is_item else students).get(key, key)


def set_aside_columns(book: Gradebook, set_aside: Sequence[SetAside]) -> list[Column]:
    """For a sheet or the terminal."""
    name_of = namer(book)
    return [
        Column("Name", [name_of(entry.key, entry.what == "item") for entry in set_aside]),
        Column("Reason", [entry.reason for entry in set_aside]),
    ]
