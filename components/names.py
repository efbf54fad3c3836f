"""Names as they are listed for a teacher."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from components.tables import attribute_label
from core.gradebook.model import Gradebook, shortened

_WORD = re.compile(r"[^\W\d_]{3,}")


def some_of(names: Sequence[str], most: int = 8) -> str:
    """The first few, and how many more there are. Dots part them, since a name may hold a comma."""
    shown = " · ".join(shortened(name, 50) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def some_students(book: Gradebook, rows: Sequence[int], most: int) -> str:
    """The first few of these rows, by name."""
    names = [book.students[row] for row in rows]
    return some_of(
        [*sorted(names[:most], key=lambda name: (name.isdecimal() and len(name), name)), *names[most:]], most
    )


def filter_label(where: Mapping[str, Sequence[str]]) -> str:
    """The students whom a filter keeps."""
    return ", ".join(attribute_label(heading, value) for heading in where for value in where[heading])


def without_naming_attributes(book: Gradebook) -> Gradebook:
    """Less any attribute that holds students' names, such as each one's lab partner."""
    known = set(_WORD.findall(" ".join(book.students).casefold()))

    def is_name(value: str) -> bool:
        return bool(words := _WORD.findall(value.casefold())) and known.issuperset(words)

    kept = {name: values for name, values in book.attributes.items() if not any(map(is_name, set(values)))}
    return replace(book, attributes=kept)


def with_names_apart(book: Gradebook) -> Gradebook:
    """For lists in which two students who are called the same must not be mistaken for each other."""
    return book if len(set(book.students)) == len(book.students) else replace(book, students=told_apart(book))


def told_apart(book: Gradebook) -> tuple[str, ...]:
    """A shared name gets the student's login, or the end of their id, or else a number."""
    counts, names = Counter(book.students), list(book.students)
    seen: Counter[str] = Counter()
    for row, name in enumerate(book.students):
        if counts[name] > 1:
            seen[name] += 1
            ids = [values[row].split("@")[0] for values in book.identifiers.values() if values[row]]
            logins = [each for each in ids if each[:2].isalpha()]
            names[row] += f" ({logins[-1] if logins else f'…{ids[-1][-3:]}' if ids else seen[name]})"
    return tuple(names)
