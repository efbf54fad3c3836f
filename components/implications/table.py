"""The table of rules, a page at a time: there can be half a million."""

from typing import Any

import numpy as np

from components.implications.view import View, share_text, strength_text
from components.tables import number
from core.gradebook.model import counted
from core.implication.wording import rule_sentence, standing

_NAMED = 4
_PAGE = 8


def rule_table(view: View, page: int = 0, column: int | None = None, reverse: bool = False) -> dict[str, Any]:
    """A page of all rules, or of those that name the focus. Sorting by a column puts its best first."""
    result, pairs, rules = view.result, view.result.pairs, view.rules
    own = (
        slice(None)
        if view.focus is None
        else (rules.premises == view.focus) | (rules.conclusions == view.focus)
    )
    at = rules.premises[own], rules.conclusions[own]
    order = np.arange(len(at[0]))
    if column is not None:
        excess = result.checks.excess[at] if result.checks else order * np.nan
        key = (at[0], -excess, result.log_shortfall[at], -pairs.confidence[at], pairs.counter_examples[at])[
            column
        ]
        order = np.argsort(-key if reverse else key, kind="stable")
    pages = -(-len(order) // _PAGE)
    page = max(min(page, pages - 1), 0)
    shown = order[page * _PAGE : (page + 1) * _PAGE]
    which = counted(len(order), "rule") + ("" if view.focus is None else f" with “{view.label(view.focus)}”")
    return {
        "sentence": f"{which}. {view.measure} says how surprising so few counter-examples are, and "
        "confidence how often the rule holds. Pick a rule to see who is behind it.",
        "head": ["Rule", "Beyond ability", view.measure, "Confidence", "Counter-examples", "Who they are"],
        "rows": [_row(view, int(at[0][place]), int(at[1][place])) for place in shown],
        "range": f"{page * _PAGE + 1:,} to {page * _PAGE + len(shown):,} of {len(order):,}",
        "pages": pages,
        "listing": {"page": page, "column": column, "reverse": reverse},
    }


def _row(view: View, *rule: int) -> dict[str, Any]:
    result = view.result
    cells = [
        rule_sentence(result, *rule),
        standing(result, *rule),
        strength_text(result, *rule),
        share_text(result.pairs.confidence[rule]),
        number(result.pairs.counter_examples[rule]),
        view.names(view.students().counter_examples(*rule), _NAMED),
    ]
    return {"chain": rule, "cells": cells}
