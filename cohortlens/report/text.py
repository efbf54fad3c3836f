"""Plain text for the terminal."""

from collections.abc import Sequence

import numpy as np

from components.tables import Column
from core.gradebook.model import Gradebook

_MOST_ROWS = 200


def text_table(columns: Sequence[Column]) -> str:
    """Aligned columns under their headings."""
    count = len(columns[0].values)
    padded = []
    for column in columns:
        cells = [
            " ".join(text.split())
            for text in (column.heading, *map(column.cell, range(min(count, _MOST_ROWS))))
        ]
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if column.is_numeric else cell.ljust(width) for cell in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    return "\n".join(lines + [f"… and {count - _MOST_ROWS:,} more"] * (count > _MOST_ROWS))


def reading_as_text(book: Gradebook) -> str:
    """How a file was read."""
    items = [
        Column("Item", [item.name for item in book.items]),
        Column("Kind", [item.kind for item in book.items]),
        Column("Out of", np.array([item.max_points for item in book.items], dtype=float)),
        Column("Blanks", np.isnan(book.scores).sum(axis=0)),
    ]
    parts = [book.describe(), text_table(items)]
    for title, headings in (("Identifiers", book.identifiers), ("Attributes", book.attributes)):
        if headings:
            parts.append(f"{title}: {', '.join(headings)}")
    if book.left_out:
        left_out = [
            Column("Left out", [f"{entry.what} “{entry.name}”" for entry in book.left_out]),
            Column("Why", [entry.reason for entry in book.left_out]),
        ]
        parts.append(text_table(left_out))
    return "\n\n".join([*parts, *book.cautions])
