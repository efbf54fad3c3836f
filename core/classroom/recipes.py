"""A recipe's options in words, and fitted to a gradebook other than the one that they were chosen for."""

from collections.abc import Mapping
from typing import Any

from core.gradebook.model import Gradebook, counted, shortened
from core.method import Method

# The options that list items, students or attributes, and what one entry is called.
_LISTS = {
    "items": "chosen item",
    "put_back": "put-back choice",
    "apart": "keep-apart rule",
    "together": "keep-together rule",
    "within": "section column",
    "labels": "label",
}


def fitted(options: Mapping[str, Any], book: Gradebook) -> tuple[dict[str, Any], list[str]]:
    """The options without whatever the gradebook does not have, and words for what that was."""
    items, students = {item.key for item in book.items}, set(book.student_keys)
    known = {
        "items": items.__contains__,
        "put_back": (items | students).__contains__,
        "apart": students.issuperset,
        "together": students.issuperset,
        "within": book.attributes.__contains__,
        "labels": students.__contains__,
    }
    values, lacking = dict(options), []
    for name, noun in _LISTS.items():
        given = options.get(name)
        if not given or (name == "labels" and not isinstance(given, dict)):
            continue
        kept = [entry for entry in given if known[name](entry)]
        values[name] = {key: given[key] for key in kept} if name == "labels" else kept
        lacking += [counted(len(given) - len(kept), noun)] * (len(kept) < len(given))
    values["items"] = values.get("items") or None

    values["where"] = {}
    for heading, allowed in options.get("where", {}).items():
        if kept := [value for value in allowed if value in book.attributes.get(heading, ())]:
            values["where"][heading] = kept
        lacking += [f"the filter “{heading}: {value}”" for value in allowed if value not in kept]
    return values, lacking


def described(method: Method, options: Mapping[str, Any]) -> str:
    """The method, and how it differs from its defaults. No student is named."""
    usual, parts = method.options().model_dump(mode="json"), [method.title]
    for name, value in options.items():
        if name not in usual or value == usual[name] or value is None:
            continue
        field = method.options.model_fields[name]
        if name == "where":
            parts += [f"{heading}: {' or '.join(allowed)}" for heading, allowed in value.items()]
        elif name == "k":
            parts.append(f"k = {value[0]}" + f" to {value[-1]}" * (len(value) > 1))
        elif isinstance(value, list | dict):
            parts.append(
                counted(len(value), _LISTS[name]) if name in _LISTS else f"own {name.replace('_', ' ')}"
            )
        elif isinstance(value, bool):
            parts.append(f"{'with' if value else 'no'} {name.replace('_', ' ')}")
        else:
            parts.append(f"{(field.title or name).lower()} {shortened(str(value), 30)}")
    return ", ".join(parts)
