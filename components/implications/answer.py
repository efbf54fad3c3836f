"""The answer in words, and what to bear in mind."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from components.answer import answer_text, caution_notices
from components.controls import notice
from components.implications.view import View
from components.set_aside import set_aside_summary
from core.implication.wording import explanation, headline


def answer(view: View) -> Component:
    """About all rules at the view's thresholds."""
    result, rules = view.result, view.all_rules
    return answer_text(headline(result, view.sieve, rules), explanation(result, view.sieve, rules))


def notes(view: View, data_page: str) -> list[Component]:
    """Cautions, and then in one notice whatever else shaped the rules."""
    result = view.result
    lines: list[Any] = [*set_aside_summary(result.set_aside), ". "] if result.set_aside else []
    if result.blanks:
        lines += [
            f"Blanks ({result.blanks:,}) count as not assessed: a rule uses the students with both marks. ",
            html.A("If a blank means failed, say so on Data", href=data_page),
            ". ",
        ]
    return caution_notices(result.cautions, ()) + [notice(lines)] * bool(lines)
