"""What took no part in an analysis, why, and the way back."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.controls import action, button, card, line
from components.names import some_of
from components.set_aside_table import namer
from core.gradebook.model import Gradebook, counted
from core.results import SetAside

_ORDER = ("item", "student", "marks")
_MOST_LINES = 40
_MOST_NAMED = 5
_MOST_PUT_BACK = 1_000  # keys that one button carries


def set_aside_summary(set_aside: Sequence[SetAside]) -> list[Any]:
    """One sentence, with a link to the list."""
    items, students, marked = (
        len({entry.key for entry in set_aside if entry.what == what}) for what in _ORDER
    )
    parts = {
        counted(items, "item"): items,
        counted(students, "student"): students,
        f"single marks of {counted(marked, 'student')}": marked,
    }
    listed = ", ".join(text for text, count in parts.items() if count)
    return [f"Set aside: {listed}. ", html.A("See why", href="#set-aside-card")]


def set_aside_card(
    book: Gradebook, set_aside: Sequence[SetAside], returned: Iterable[str]
) -> Component | None:
    """A line for each item or student. Many with the same reason share one.

    `returned` is the option `put_back`.
    """
    put_back = set(returned)
    if not set_aside and not put_back:
        return None

    name_of = namer(book)

    def entry_line(entries: list[SetAside]) -> Component:
        first, keys = entries[0], [entry.key for entry in entries]
        can_return = first.reversible and len(keys) <= _MOST_PUT_BACK
        back = put_back_button("Put back", put_back.union(keys)) if can_return else None
        return line(_names(name_of, keys, first.what == "item"), first.reason, back)

    groups = _grouped(set_aside)
    lines = [entry_line(entries) for entries in groups[:_MOST_LINES]]
    if rest := sum(map(len, groups[_MOST_LINES:])):
        lines.append(
            line(
                f"{rest:,} more",
                "The XLSX download lists them all. To keep everything, turn the guards off under More "
                "settings.",
            )
        )
    items = put_back & {item.key for item in book.items}
    for keys, are_items in ((items, True), (put_back - items, False)):
        for group in [sorted(keys)] if len(keys) > _MOST_NAMED else [[key] for key in sorted(keys)]:
            undo = put_back_button("Set aside", put_back.difference(group))
            lines.append(line(_names(name_of, group, are_items), "You put this back.", undo))
    return card("Set aside", html.Ul(lines, className="lines"), id="set-aside-card")


def _grouped(entries: Iterable[SetAside]) -> list[list[SetAside]]:
    alike: dict[tuple[str, str], list[SetAside]] = {}
    for entry in sorted(entries, key=lambda entry: _ORDER.index(entry.what)):
        alike.setdefault((entry.what, entry.reason), []).append(entry)
    groups = []
    for group in alike.values():
        groups += [group] if len(group) > _MOST_NAMED else [[entry] for entry in group]
    return groups


def _names(name_of: Callable[[str, bool], str], keys: list[str], are_items: bool) -> str:
    return some_of([name_of(key, are_items) for key in keys], _MOST_NAMED)


def put_back_button(label: str, keys: Iterable[str]) -> Component:
    """Makes these keys the option `put_back`. A key may be a name or an email, so the page holds aliases."""
    return button(label, **action("other-options", aliases=sorted(map(_alias, keys))))


def keys_behind(book: Gradebook, aliases: Iterable[str]) -> list[str]:
    """The keys of a `put_back_button`."""
    wanted, keys = set(aliases), {*book.student_keys, *(item.key for item in book.items)}
    return sorted(key for key in keys if _alias(key) in wanted)


def _alias(key: str) -> str:
    return hashlib.blake2s(key.encode(), digest_size=8).hexdigest()
