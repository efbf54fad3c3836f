"""The table of rules."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from components.grid import grid, grid_rows
from components.implications.view import View, share_text, strength_text
from components.tables import Column, number
from core.arrays import Ints
from core.implication.wording import rule_sentence, standing

_NAMED = 4
_RULE_WIDTH, _LETTER = 180, 7  # pixels
_ROW_HEIGHT, _FRAME_HEIGHT, _VISIBLE = 44, 60, 9


def rule_grid(name: str) -> Component:
    """A callback answers its `getRowsRequest` with `rule_rows`."""
    options = {
        "rowHeight": _ROW_HEIGHT,
        "cacheBlockSize": 40,
        "maxConcurrentDatasourceRequests": 1,
        "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
    }
    return grid(name, _VISIBLE, options, columnDefs=rule_headings("Intensity"), rowModelType="infinite")


def rule_headings(measure: str, longest_name: int = 0) -> list[dict[str, Any]]:
    """The grid's `columnDefs`. A rule gets room for both of its items' names."""
    text = {"cellClass": "two-lines", "minWidth": 170}
    columns: list[dict[str, Any]] = [
        text
        | {
            "headerName": "Rule",
            "flex": 3,
            "minWidth": _RULE_WIDTH + _LETTER * longest_name,
            "tooltipField": "c0",
        },
        {"headerName": "Beyond ability", "width": 112, "cellClass": "two-lines"},
        {"headerName": measure, "width": 104, "type": "rightAligned"},
        {"headerName": "Confidence", "width": 108, "type": "rightAligned"},
        {"headerName": "Counter-examples", "width": 96, "type": "rightAligned"},
        text | {"headerName": "Who they are", "flex": 2, "sortable": False},
    ]
    return [column | {"field": f"c{index}"} for index, column in enumerate(columns)]


def listed_rules(view: View) -> tuple[Ints, Ints]:
    """The premises and conclusions of all rules, or of those that name the focus."""
    premises, conclusions = view.rules.premises, view.rules.conclusions
    own = slice(None) if view.focus is None else (premises == view.focus) | (conclusions == view.focus)
    return premises[own], conclusions[own]


def grid_style(view: View) -> dict[str, int]:
    """As tall as the rules need, up to a screenful."""
    return {"height": _FRAME_HEIGHT + _ROW_HEIGHT * min(len(listed_rules(view)[0]), _VISIBLE)}


def rule_rows(view: View, request: dict[str, Any] | None) -> dict[str, Any]:
    """Words and names are made for the rows in sight alone, as there can be half a million rules."""
    result, at = view.result, listed_rules(view)
    excess = result.checks.excess[at] if result.checks else at[0] * np.nan
    shortfall, pairs = result.pairs.log_shortfall(result.measure)[at], result.pairs
    keys = at[0], excess, -shortfall, pairs.confidence[at], pairs.counter_examples[at]
    block = grid_rows([Column("", key) for key in keys], np.arange(len(excess)), None, request, by_name=False)
    for row in block["rowData"]:
        rule = int(at[0][int(row["id"])]), int(at[1][int(row["id"])])
        cells = (
            rule_sentence(result, *rule),
            standing(result, *rule),
            strength_text(result.strength[rule]),
            share_text(pairs.confidence[rule]),
            number(pairs.counter_examples[rule]),
            view.names(view.students().counter_examples(*rule), _NAMED),
        )
        row |= {f"c{index}": cell for index, cell in enumerate(cells)} | {
            "id": "{}-{}".format(*rule),
            "chain": rule,
        }
    return block


def table_sentence(view: View) -> str:
    """Which rules are listed."""
    count = len(listed_rules(view)[0])
    which = f"{count:,} {'rule' if count == 1 else 'rules'}" + (
        "" if view.focus is None else f" with “{view.label(view.focus)}”"
    )
    return (
        f"{which}. Intensity says how surprising so few counter-examples are, and confidence how often the "
        "rule holds. Click a rule, or press Space on it, to see who is behind it."
    )
