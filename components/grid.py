"""A table of students that is searched, sorted and paged on the server, so that its size does not matter."""

from collections.abc import Sequence
from typing import Any

import dash_ag_grid as dag
import numpy as np
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from components.controls import later
from components.tables import Column
from core.arrays import Ints
from core.gradebook.model import shortened

_CELLS_PER_BLOCK = 20_000
_ROW_HEIGHT, _HEAD_HEIGHT, _VISIBLE_ROWS = 36, 56, 12


def grid(name: str, rows: int, options: dict[str, Any], **properties: Any) -> Component:
    """An AG Grid in the product's style, as tall as its rows need up to a screenful."""
    common: dict[str, Any] = {"rowHeight": _ROW_HEIGHT, "headerHeight": _HEAD_HEIGHT, "animateRows": False}
    # Arrows move within a grid. Left to itself, Tab would visit every cell before it leaves.
    common |= {"tabToNextCell": {"function": "false"}, "tabToNextHeader": {"function": "false"}}
    return dag.AgGrid(
        id=name,
        getRowId="params.data.id",
        defaultColDef={"wrapHeaderText": True, "suppressMovable": True, "cellDataType": False},
        dashGridOptions=common | options,
        style={"height": _HEAD_HEIGHT + _ROW_HEIGHT * max(min(rows, _VISIBLE_ROWS), 3) + 20},
        className="grid",
        **properties,
    )


def student_grid(name: str, columns: Sequence[Column]) -> Component:
    """The first column holds the names. A callback answers `getRowsRequest` with `grid_rows`."""
    # Field names are made up, because AG Grid reads a dot in one as a path.
    definitions: list[dict[str, Any]] = [
        {"field": f"c{index}", "headerName": shortened(column.heading, 36), "headerTooltip": column.heading}
        | ({"type": "rightAligned", "minWidth": 112, "flex": 1} if column.is_numeric else {"width": 130})
        for index, column in enumerate(columns)
    ]
    # What tells namesakes apart comes last, so it would be the first to be cut off.
    width = min(max(32 + 7 * max(map(len, columns[0].values), default=0), 190), 280)
    definitions[0] |= {"pinned": "left", "width": width, "tooltipField": "c0"}
    options = {
        "cacheBlockSize": min(max(_CELLS_PER_BLOCK // len(columns), 15), 100),
        "maxConcurrentDatasourceRequests": 1,
        "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
    }
    return grid(name, len(columns[0].values), options, columnDefs=definitions, rowModelType="infinite")


def grid_later(drawn: Any) -> Component:
    """For a `student_grid` that is out of sight when its page opens."""
    return later(drawn, drawn.style["height"])


def grid_rows(
    columns: Sequence[Column], rows: Ints, search: str | None, request: dict[str, Any] | None, by_name: bool
) -> dict[str, Any]:
    """The block of `rows` that a grid asked for, in file order or `by_name`. A row's id is its index."""
    if not request:
        raise PreventUpdate
    if by_name:
        rows = _sorted(rows, columns[0], descending=False)
    if wanted := (search or "").strip().casefold():
        texts = [column.values for column in columns if not column.is_numeric]
        rows = rows[[any(wanted in values[row].casefold() for values in texts) for row in rows.tolist()]]
    for sort in reversed(request.get("sortModel") or []):
        rows = _sorted(rows, columns[int(sort["colId"][1:])], sort["sort"] == "desc")
    block = rows[request["startRow"] : request["endRow"]].tolist()
    return {
        "rowCount": len(rows),
        "rowData": [
            {"id": str(row)} | {f"c{index}": column.cell(row) for index, column in enumerate(columns)}
            for row in block
        ],
    }


def _sorted(rows: Ints, column: Column, descending: bool) -> Ints:
    if column.is_numeric:
        values = np.asarray(column.values)[rows]
        return rows[np.argsort(-values if descending else values, kind="stable")]  # blanks come last
    return np.array(sorted(rows, key=lambda row: column.values[row].casefold(), reverse=descending), np.int64)
