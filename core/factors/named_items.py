"""Items as options and messages name them."""

from collections.abc import Sequence

from core.gradebook.model import Gradebook, shortened
from core.gradebook.preparation import _chosen_columns

_MOST_NAMED = 8


def columns_named(book: Gradebook, names: Sequence[str]) -> list[int]:
    """The column of each name or key, in the order given."""
    return [int(_chosen_columns(book.items, [name])[0]) for name in names]


def listed(names: Sequence[str]) -> str:
    """`“A”, “B” and “C”`."""
    parts = [f"“{shortened(name, 60)}”" for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        parts.append(f"{len(names) - _MOST_NAMED:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
