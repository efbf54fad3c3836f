"""The last guard of a report without names: a file name, an item, a topic or a filter can hold a name too."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from cohortlens.report.findings.finding import SMALLEST_GROUP
from components.tables import Column
from core.gradebook.model import Gradebook

_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+")
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(\.[\w-]+)+")
_MOST_WORDS = 7  # of a name or an e-mail address
_SHORTEST, _SHORTEST_NUMBER = 3, 4


class Redactor:
    """Blots out e-mail addresses, and a gradebook's ids and names, in any order of their words.

    A first name or a surname alone goes too, as it is spelt in `typed`, the texts that the teacher wrote. So
    a student called Mark does not cost the report its own word "mark".
    """

    def __init__(self, book: Gradebook, typed: Iterable[str]) -> None:
        texts = [*book.students, *(text for ids in book.identifiers.values() for text in ids)]
        self._secrets = {tuple(sorted(words)) for words in map(_words, texts) if _is_telling("".join(words))}
        self._lengths = sorted({len(secret) for secret in self._secrets if len(secret) <= _MOST_WORDS})
        bearers = Counter(word for name in book.students for word in set(_words(name)))
        self._private = {word for word, count in bearers.items() if count < SMALLEST_GROUP and word.isalpha()}
        self._private |= {secret[0] for secret in self._secrets if len(secret) == 1}
        pieces = _PIECE.findall(unicodedata.normalize("NFC", " ".join(typed)))
        self._spellings = {piece for piece in pieces if self._is_private(piece)}

    def __call__(self, text: str) -> str:
        text = _ADDRESS.sub("…", unicodedata.normalize("NFC", text))
        for length in reversed(self._lengths):
            words = list(_WORD.finditer(text))
            start = len(words) - length
            while start >= 0:
                run = words[start : start + length]
                if tuple(sorted(_folded(word[0]) for word in run)) in self._secrets:
                    text = f"{text[: run[0].start()]}…{text[run[-1].end() :]}"
                    start -= length - 1
                start -= 1
        return _PIECE.sub(self._without_spellings, text)

    def in_any_spelling(self, text: str) -> str:
        """For a text that is not the report's own, such as a recipe."""
        return _PIECE.sub(lambda found: "…" if self._is_private(found[0]) else found[0], self(text))

    def column(self, column: Column) -> Column:
        """Its heading and its texts."""
        values = column.values if column.is_numeric else list(map(self, column.values))
        return replace(column, heading=self(column.heading), values=values)

    def _is_private(self, piece: str) -> bool:
        parts = piece, *_CAPITALISED.findall(piece)  # as in InesAshquist.csv
        return any(_is_telling(part) and _folded(part) in self._private for part in parts)

    def _without_spellings(self, found: re.Match[str]) -> str:
        """Also what is left of one where a long text was cut."""
        piece, text = found[0], found.string
        before, after = text.endswith("…", 0, found.start()), text.startswith("…", found.end())
        is_cut = (before or after) and any(
            (after and word.startswith(piece)) or (before and word.endswith(piece))
            for word in self._spellings
        )
        return "…" if is_cut or piece in self._spellings else piece


def _folded(text: str) -> str:
    """Without case and accents, which a file's name often drops."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def _words(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


def _is_telling(word: str) -> bool:
    return len(word) >= (_SHORTEST_NUMBER if word.isdigit() else _SHORTEST)
