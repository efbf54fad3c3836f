"""Taking a student out of the JSON of recipes and edits."""

import re
from collections.abc import Callable
from typing import Any

_STUDENT_KEY = re.compile(r"(id|email|username|name|row):\S")


def looks_like_a_student(text: str) -> bool:
    """Whether a text has the form of a student's key."""
    return bool(_STUDENT_KEY.match(text))


def without(value: Any, is_gone: Callable[[str], bool]) -> Any:
    """The value less each list element, pair and dictionary entry that is, or is keyed by, such a text."""

    def gone(part: Any) -> bool:
        return isinstance(part, str) and is_gone(part)

    def broken_pair(part: Any) -> bool:
        return isinstance(part, list) and len(part) == 2 and any(map(gone, part))

    if isinstance(value, dict):
        return {key: without(part, is_gone) for key, part in value.items() if not (gone(key) or gone(part))}
    if isinstance(value, list):
        return [without(part, is_gone) for part in value if not (gone(part) or broken_pair(part))]
    return value
