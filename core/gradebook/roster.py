"""Who each row is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.arrays import Ints
from core.gradebook.columns import holds_dates, reason_for
from core.gradebook.declaration import Plan
from core.gradebook.model import IDENTITY_ROLES, Role, unique_keys
from core.gradebook.numbers import parse_number, without_zero_decimals
from core.gradebook.scales import SCALE_OF, blank_reason
from core.gradebook.sheet import as_run
from core.gradebook.table import Table
from core.gradebook.text import as_word
from core.gradebook.vocabulary import RUNNING_NUMBER

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_ANONYMOUS = {
    case(word)
    for word in ("anonymous", "anonyme", "anonym", "anónimo")
    for case in (str, str.title, str.upper)
}
_NO_ID = {"-", "--", "?", "N/A", "n/a", "NA", "#N/A", "null", "NULL", "nan", "none", "None"} | _ANONYMOUS
# What Excel leaves of a long id: no longer that of one person.
_ROUNDED = re.compile(r"^\d[.,]\d+E\+\d+$", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Roster:
    """An entry a row. Rows of one person share a label; name and label are "" if the row names nobody."""

    names: list[str]
    labels: list[str]
    name_parts: list[list[str]]
    identifiers: dict[Plan, list[str]]

    def has_id(self, at: int) -> bool:
        """Whether something surer than a name identifies the row."""
        return bool(self.labels[at]) and not self.labels[at].startswith("name:")

    def filled(self, at: int) -> list[str]:
        """The row's name and id cells that hold anything."""
        return [cells[at] for cells in (*self.name_parts, *self.identifiers.values()) if cells[at]]


def read_roster(table: Table, plans: list[Plan], positions: Ints | None = None) -> Roster:
    """The people at these ascending positions, or in every row."""
    size = len(table.rows if positions is None else positions)

    def having(role: Role) -> list[Plan]:
        return [plan for plan in plans if plan.role == role]

    first, last, whole = (
        [table.texts(plan.index, positions) for plan in having(role)]
        for role in ("first_name", "last_name", "name")
    )
    identifiers = {
        plan: _ids(table.texts(plan.index, positions))
        for plan in plans
        if plan.role in ("id", "email", "username")
    }
    parts = first[:1] + last[:1]
    split = (
        [[f"{given} {family}".strip() for given, family in zip(*parts, strict=True)]]
        if len(parts) == 2
        else parts
    )
    whole = [_without(_ANONYMOUS, names) for names in whole]
    spellings = split + whole if len(parts) == 2 else whole + split
    fallbacks = [identifiers[plan] for role in ("username", "email", "id") for plan in having(role)]
    names = _first_filled(spellings + fallbacks, size)

    sources = [(role, identifiers[plan]) for role in ("id", "email", "username") for plan in having(role)]
    labels = _first_filled((_labelled(*source) for source in [*sources, ("name", names)]), size)
    return Roster(names, labels, parts + whole, identifiers)


def by_heading(columns: dict[Plan, list[str]], entries: Ints) -> dict[str, tuple[str, ...]]:
    """These entries of each column that has any, under headings made unique."""
    picked = {plan: pick_entries(values, entries) for plan, values in columns.items()}
    filled = [plan for plan, values in picked.items() if any(values)]
    return dict(
        zip(unique_keys([plan.name for plan in filled]), (picked[plan] for plan in filled), strict=True)
    )


def pick_entries(values: Sequence[str], entries: Ints) -> tuple[str, ...]:
    """The values at these indexes."""
    if (entries[1:] > entries[:-1]).all() and isinstance(run := as_run(entries), slice):
        return tuple(values[run])
    return tuple([values[entry] for entry in entries.tolist()])


def find_identity_by_content(table: Table, plans: list[Plan]) -> None:
    """Recognise names, e-mail addresses and ids under headings that say nothing known."""
    for plan in plans:
        if plan.role is not None or plan.maximum or plan.reason or not (sample := table.sample(plan.index)):
            continue
        known = {other.role for other in plans[:50]} if plan.index < 50 else set(IDENTITY_ROLES)
        named = bool(known & {"name", "first_name", "last_name"})
        leads = not known & set(IDENTITY_ROLES) and all(
            other.role == "attribute" or other.reason == RUNNING_NUMBER or not table.sample(other.index)
            for other in plans[: plan.index]
        )
        if table.swapped and plan.index == 0:
            plan.settle("name", reason_for("name"))
        elif len(set(sample)) < 0.7 * len(sample):
            continue
        elif _mostly([bool(_EMAIL.fullmatch(cell)) for cell in sample]):
            plan.settle("attribute" if "email" in known else "email", "E-mail addresses")
        elif _are_id_numbers(sample):
            plan.settle("ignored" if "id" in known else "id", "Long numbers, all different, like ids")
        elif plan.index < table.first + 2 and _count_up(
            sample, range(2), 2 if _labels_rows(table, plan) else 6
        ):
            plan.settle("ignored", RUNNING_NUMBER)
        elif leads and _count_up(sample, range(100, 10_000), 4):
            plan.settle("id", "Numbers that count up, like ids")
        elif not named and 2 * len(sample) > len(table.top) and _are_names(sample, plan, leads):
            plan.settle("name", "Text that differs from row to row, like names")
        elif not named and _labels_rows(table, plan) and len(set(sample)) == len(sample):
            plan.settle("name", "A first column without a heading labels the rows")


def _labels_rows(table: Table, plan: Plan) -> bool:
    return bool(table.heading_row) and plan.index == table.first and not table.headings[plan.index]


def _ids(texts: list[str]) -> list[str]:
    """Ids without Brightspace's `#`, a spreadsheet's `.0`, or placeholders."""
    joined = "\n" + "\n".join(texts)
    if "\n#" in joined or "+" in joined:
        texts = _ROUNDED.sub("", joined.replace("\n#N/A", "\n").replace("\n#", "\n"))[1:].split("\n")
    return _without(_NO_ID, without_zero_decimals(texts))


def _without(placeholders: set[str], texts: list[str]) -> list[str]:
    return (
        texts if placeholders.isdisjoint(texts) else ["" if text in placeholders else text for text in texts]
    )


def _labelled(prefix: str, values: list[str]) -> list[str]:
    """Each filled value in lower case behind the prefix, made in one piece of text for speed."""
    labels = (f"{prefix}:" + f"\n{prefix}:".join(values)).lower().split("\n") if values else []
    return labels if all(values) else [value and label for value, label in zip(values, labels, strict=True)]


def _first_filled(columns: Iterable[list[str]], size: int) -> list[str]:
    merged = [""] * size
    for number, column in enumerate(columns):
        merged = [kept or other for kept, other in zip(merged, column, strict=True)] if number else column
        if all(merged):
            break
    return merged


def _mostly(flags: list[bool]) -> bool:
    return sum(flags) >= 0.7 * len(flags)


def _are_id_numbers(sample: list[str]) -> bool:
    digits = [
        cell for cell in sample if cell.isdigit() and (len(cell) >= 5 or (len(cell) > 2 and cell[0] == "0"))
    ]
    return len(digits) >= max(3, 0.8 * len(sample)) and len(set(digits)) == len(digits)


def _count_up(sample: list[str], starts: range, least: int) -> bool:
    numbers = [cell.rstrip(".") for cell in sample if cell[0].isdigit()]
    start = int(numbers[0]) if len(numbers) >= least and re.fullmatch(r"\d{1,4}", numbers[0]) else -1
    return start in starts and numbers == [str(start + n) for n in range(len(numbers))]


def _are_names(sample: list[str], plan: Plan, leads: bool) -> bool:
    if not any(cell[0].isalpha() or cell[0] in "<=" for cell in sample) and sample[0][0] in "0123456789-":
        return False
    words = [as_word(cell) for cell in sample]
    if holds_dates(sample) or not _mostly(
        [w not in SCALE_OF and not blank_reason(w) and parse_number(w.rstrip("% ")) is None for w in words]
    ):
        return False
    # Further right, or beside an id, free text is likelier than names.
    if _mostly([cell.istitle() and 1 < len(cell.split()) < 5 for cell in sample]):
        return not plan.heading.endswith("?")
    return leads and not plan.heading.endswith("?") and _mostly([len(word) < 40 for word in words])
