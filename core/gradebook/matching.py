"""Finding the students of one gradebook in another."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from core.gradebook.model import Gradebook
from core.gradebook.text import fold

_CODE = re.compile(r"name:\S*\d\S*")


class People:
    """The students of a gradebook, in spellings that can be compared; "" stands for unknown."""

    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._identifiers = dict(book.identifiers)
        # Codes such as S12 under no heading were read as names, but another file may call them ids.
        if not book.identifiers and all(_CODE.fullmatch(key) for key in book.student_keys):
            self._identifiers[""] = book.students
        # A spreadsheet drops the zeros in front of an id.
        self.ids = {
            heading: [v.lower().lstrip("0") or v for v in values]
            for heading, values in self._identifiers.items()
        }

    @cached_property
    def names(self) -> list[str]:
        """`Lee, Ann` and `Ann Lee` agree. A row number or an id that stands in for a name is none."""
        book = self._book
        return [
            "" if key.startswith("row:") or name in ids else " ".join(sorted(fold(name.lower()).split()))
            for key, name, *ids in zip(
                book.student_keys, book.students, *self._identifiers.values(), strict=True
            )
        ]


def match(new: People, known: People) -> tuple[dict[int, int], set[int]]:
    """Rows of `new` -> rows of `known`, and the rows of `new` whose name fits more than one student."""
    links = [
        (pairs, ids, other_ids)
        for heading, ids in new.ids.items()
        for other_heading, other_ids in known.ids.items()
        if (pairs := _unique_pairs(ids, other_ids))
        and _same_kind_of_id(pairs, new, known, ids, fold(heading) == fold(other_heading))
    ]
    links.sort(key=lambda link: -len(link[0]))
    # One name with two different ids of the same kind is two people.
    by_name = {
        row: other
        for row, other in _unique_pairs(new.names, known.names).items()
        if not any(ids[row] and others[other] and ids[row] != others[other] for _, ids, others in links)
    }
    found: dict[int, int] = {}
    taken: set[int] = set()
    for pairs in (*(pairs for pairs, _, _ in links), by_name):
        for row, other in pairs.items():
            if row not in found and other not in taken:
                found[row] = other
                taken.add(other)
    here, there = Counter(new.names), Counter(known.names)
    ambiguous = {row for row, name in enumerate(new.names) if name and here[name] * there[name] > 1}
    return found, ambiguous - set(found)


def _unique_pairs(values: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """The rows that share a value which occurs once on each side."""
    here, there = Counter(values), Counter(others)
    rows = {value: row for row, value in enumerate(others) if value and there[value] == 1}
    return {row: rows[value] for row, value in enumerate(values) if value in rows and here[value] == 1}


def _same_kind_of_id(
    pairs: dict[int, int], new: People, known: People, ids: list[str], same_heading: bool
) -> bool:
    """Two systems may both number people from 1, so equal ids count only if the names mostly agree."""
    if all("@" in ids[row] for row in pairs):
        return True
    named = [(new.names[row], known.names[other]) for row, other in pairs.items()]
    agree = [not set(name.split()).isdisjoint(other.split()) for name, other in named if name and other]
    if agree:
        return 2 * sum(agree) > len(agree)
    return same_heading or 2 * len(pairs) >= min(len(new.names), len(known.names))
