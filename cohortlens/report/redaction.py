"""The last guard of a report without names: a file name, a topic or a filter can hold a student's too."""

import re
from dataclasses import replace

from components.tables import Column
from core.gradebook.model import Gradebook

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 7  # of a name or an e-mail address
_SHORTEST, _SHORTEST_NUMBER = 3, 4


class Redactor:
    """Blots out a gradebook's names, in any order of their words, and its ids. Without one, does nothing."""

    def __init__(self, book: Gradebook | None) -> None:
        texts = [*book.students, *(text for ids in book.identifiers.values() for text in ids)] if book else []
        self._secrets = {
            tuple(sorted(words))
            for words in (_WORD.findall(text.casefold()) for text in texts)
            if len(whole := "".join(words)) >= (_SHORTEST_NUMBER if whole.isdigit() else _SHORTEST)
        }
        self._lengths = sorted({len(secret) for secret in self._secrets if len(secret) <= _MOST_WORDS})

    def __call__(self, text: str) -> str:
        for length in reversed(self._lengths):
            words = list(_WORD.finditer(text))
            start = len(words) - length
            while start >= 0:
                run = words[start : start + length]
                if tuple(sorted(word[0].casefold() for word in run)) in self._secrets:
                    text = f"{text[: run[0].start()]}…{text[run[-1].end() :]}"
                    start -= length - 1
                start -= 1
        return text

    def column(self, column: Column) -> Column:
        """Its heading and its texts."""
        if not self._secrets:
            return column
        values = column.values if column.is_numeric else list(map(self, column.values))
        return replace(column, heading=self(column.heading), values=values)
