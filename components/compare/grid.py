"""A grid of students with few columns."""

from typing import Any

from components.grid import student_grid
from components.tables import Column


def stretchy_grid(name: str, columns: list[Column]) -> Any:
    """The columns share its width."""
    grid: Any = student_grid(name, columns)
    for definition in grid.columnDefs:
        definition |= {"flex": 1, "minWidth": 110, "pinned": None}
    return grid
