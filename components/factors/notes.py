"""What stands around a factor model: its cautions above, and what it set aside below."""

from collections.abc import Sequence
from typing import Any

from dash import html

from components.controls import notice
from components.set_aside import set_aside_card, set_aside_summary
from core.gradebook.model import Gradebook
from core.results import Result, SetAside


def with_notes(book: Gradebook, result: Result, set_aside: Sequence[SetAside], *content: Any) -> list[Any]:
    """The content of a page."""
    cautions = [html.Span(text, className="caution-line") for text in result.cautions]
    return [
        notice(cautions, tone="caution") if cautions else None,
        notice(set_aside_summary(set_aside)) if set_aside else None,
        *content,
        set_aside_card(book, set_aside, result.recipe.options["put_back"]),
    ]
