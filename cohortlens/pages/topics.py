"""A class's topics: what the teacher set, and otherwise what its files say."""

from collections.abc import Callable
from typing import Any

from cohortlens.pages.visit import workspace
from core.coclustering.topics import MOST_TOPICS, Topics, gathered, stated_topics
from core.errors import InputError
from core.gradebook.model import Gradebook

# The edit's value is `{"topics": [[name, [item key, ...]], ...], "items": [the item keys it was made for]}`.
_EDITS, _NOW, _BEFORE = "topics", "", "before"


def class_topics(class_id: str, book: Gradebook) -> Topics:
    """It may have none. Items that the gradebook lacks are passed over, but not forgotten."""
    present = {item.key for item in book.items}
    topics = _with_new_items(_stored(class_id).get(_NOW, {}), book)
    return gathered((name, key) for name, keys in topics.items() for key in keys if key in present)


def change_topics(class_id: str, book: Gradebook, change: Callable[[Topics], Topics]) -> None:
    """Store what `change` makes of the topics, and keep the earlier ones for `undo_topics`."""
    earlier = _stored(class_id).get(_NOW, {})
    topics = change(_with_new_items(earlier, book))
    if len(topics) > MOST_TOPICS:
        raise InputError(f"That makes {len(topics):,} topics, and the limit is {MOST_TOPICS}. Merge some.")
    items = sorted({*earlier.get("items", ()), *(item.key for item in book.items)})
    _store(class_id, {"topics": list(topics.items()), "items": items}, earlier)


def undo_topics(class_id: str) -> None:
    """Take the last change back."""
    if (before := _stored(class_id).get(_BEFORE)) is not None:
        _store(class_id, before, None)


def can_undo_topics(class_id: str) -> bool:
    """Whether there is a change to take back."""
    return _BEFORE in _stored(class_id)


def _stored(class_id: str) -> dict[str, Any]:
    return workspace().classes.edits(class_id, _EDITS)


def _store(class_id: str, now: dict[str, Any], before: dict[str, Any] | None) -> None:
    workspace().classes.edit(class_id, _EDITS, _BEFORE, before)
    workspace().classes.edit(class_id, _EDITS, _NOW, now or None)


def _with_new_items(edit: dict[str, Any], book: Gradebook) -> Topics:
    """Items that came after the edit, as with a second file, bring their own topics."""
    known = set(edit.get("items", ()))
    stated, _ = stated_topics(book.items)
    new = {name: [key for key in keys if key not in known] for name, keys in stated.items()}
    return gathered((name, key) for name, keys in (*edit.get("topics", ()), *new.items()) for key in keys)
