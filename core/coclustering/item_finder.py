"""Finding an item by what a teacher calls it in another file."""

import re
from collections import defaultdict

from core.gradebook.model import Gradebook
from core.gradebook.text import fold

_NUMBERED = re.compile(r"(?:q|question|item|task|problem|no)?[ ._#-]*0*(\d+)(?:\.0+)?", re.IGNORECASE)
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


class ItemFinder:
    """Tries the exact name or key, then ever looser spellings. One that fits several items finds none."""

    def __init__(self, book: Gradebook) -> None:
        headings = {column.key: column.heading for column in book.reading.columns} if book.reading else {}
        found: dict[tuple[int, str], set[str]] = defaultdict(set)
        for item in book.items:
            # Under a merged topic, `Algebra Q1` is `Q1` to the teacher.
            own = item.name.removeprefix(item.category or "").lstrip(": ")
            for name in (item.name, headings.get(item.key, item.name), own):
                for spelling in _spellings(name):
                    found[spelling].add(item.key)
        self._found = found | {(-1, item.key): {item.key} for item in book.items}
        self._known: dict[str, set[str]] = {"": set()}

    def key_of(self, text: str) -> str | None:
        """Of the one item that the text names."""
        keys = self.candidates(text)
        return next(iter(keys)) if len(keys) == 1 else None

    def candidates(self, text: str) -> set[str]:
        """The keys of the items that fit the closest spelling."""
        if text not in self._known:
            exact, *looser = _spellings(text)
            tries = (self._found.get(each) for each in (exact, (-1, text), *looser))
            self._known[text] = next(filter(None, tries), set())
        return self._known[text]


def _spellings(text: str) -> list[tuple[int, str]]:
    # The gaps between numbers stay: question 1.1 is not question 11.
    words = re.sub(r"(?<!\d) | (?!\d)", "", _LEADING_ZEROS.sub("", fold(text)))
    number = _NUMBERED.fullmatch(text)
    return [(0, text), (1, text.casefold()), (2, words or text), *([(3, number[1])] if number else [])]
