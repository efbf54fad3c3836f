"""Names by which two students who are called the same can each find their own team."""

from collections import Counter

from core.gradebook.model import Gradebook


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
