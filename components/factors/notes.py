"""What stands around a factor model: its cautions above, and what it set aside below."""

from collections.abc import Sequence
from typing import Any

from components.answer import caution_notices
from components.set_aside import set_aside_card
from core.gradebook.model import Gradebook
from core.results import Result, SetAside


def with_notes(book: Gradebook, result: Result, set_aside: Sequence[SetAside], *content: Any) -> list[Any]:
    """The content of a page."""
    return [
        *caution_notices(result.cautions, set_aside),
        *content,
        set_aside_card(book, set_aside, result.recipe.options["put_back"]),
    ]
