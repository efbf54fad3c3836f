"""A grid of students with few columns."""

from typing import Any

from components.grid import student_grid
from components.tables import Column

_TYPING = {
    "singleClickEdit": True,
    "stopEditingWhenCellsLoseFocus": True,
    "enterNavigatesVerticallyAfterEdit": True,
}


def stretchy_grid(name: str, columns: list[Column], editable: int | None = None) -> Any:
    """The columns share its width, and the one at `editable` can be typed in."""
    grid: Any = student_grid(name, columns)
    for definition in grid.columnDefs:
        definition |= {"flex": 1, "minWidth": 110, "pinned": None}
    grid.columnDefs[0]["flex"] = 1.5  # the names
    if editable is not None:
        grid.columnDefs[editable] |= {"editable": True, "cellClass": "label-cell"}
        grid.dashGridOptions |= _TYPING
    return grid
