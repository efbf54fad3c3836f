"""The last guard of a report without names: an item, a topic or a filter can hold a name too."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, compress

from cohortlens.report.findings.finding import SMALLEST_GROUP
from components.tables import Column
from core.gradebook.model import Gradebook, shortened

_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_CAPITALISED = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+")
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]+(\.[\w-]+)+")
_INITIALS = re.compile(r"(?<!\w)(?:[A-ZÀ-Þ]{2,3}|(?:[A-ZÀ-Þ]\. ?){1,2}[A-ZÀ-Þ])(?![^\W\d])")
_PET_ENDING = re.compile(r"(.)\1?(?:y|ie)$")  # Benny, Maddie
_RECURRING = 3  # items, in whose names a word is the course's own, as HW is
_MOST_WORDS = 7  # of a name or an e-mail address
_SHORTEST, _SHORTEST_NUMBER, _SHORTEST_CUT = 3, 4, 12


class Redactor:
    """Blots out e-mail addresses, and a gradebook's ids and names, in any order of their words.

    A first name or a surname alone goes too, and so do its short forms and a student's initials, as they are
    spelt in the items' names or in `typed`, the other texts that the teacher wrote. So a student called Mark
    does not cost the report its own word "mark". No rule knows every nickname, so an item that only a few
    students did, such as "Bob's resit", loses its name altogether.
    """

    def __init__(self, book: Gradebook, typed: Iterable[str]) -> None:
        texts = [*book.students, *(text for ids in book.identifiers.values() for text in ids)]
        self._secrets = {tuple(sorted(words)) for words in map(_words, texts) if _is_telling("".join(words))}
        self._lengths = sorted({len(secret) for secret in self._secrets if len(secret) <= _MOST_WORDS})
        bearers = Counter(word for name in book.students for word in set(_words(name)))
        self._private = {word for word, count in bearers.items() if count < SMALLEST_GROUP and word.isalpha()}
        self._private |= {secret[0] for secret in self._secrets if len(secret) == 1}
        names = [unicodedata.normalize("NFC", item.name) for item in book.items]
        written = " | ".join([*names, *{item.category or "" for item in book.items}, *typed])
        written = unicodedata.normalize("NFC", written)
        uses = Counter(piece for name in names for piece in {*_PIECE.findall(name), *_INITIALS.findall(name)})
        pieces = set(_PIECE.findall(written))
        self._spellings = {piece for piece in pieces if self._is_private(piece)}
        self._spellings |= _short_forms(bearers, (piece for piece in pieces if uses[piece] < _RECURRING))
        self._initials = _initials(
            book, (each for each in _INITIALS.findall(written) if uses[each] < _RECURRING)
        )
        self._personal = [(name[:2], _whole_or_cut(name)) for name in _personal_items(book, names)]

    def __call__(self, text: str) -> str:
        text = _ADDRESS.sub("…", unicodedata.normalize("NFC", text))
        for opening, pattern in self._personal:
            text = pattern.sub("…", text) if opening in text else text
        text = _INITIALS.sub(lambda found: "…" if found[0] in self._initials else found[0], text)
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


def _short_forms(bearers: Counter[str], pieces: Iterable[str]) -> set[str]:
    """The capitalised words that begin or end the names of only a few students: Alex, Benny, Beth."""
    parts: Counter[str] = Counter()
    for word, count in bearers.items():
        starts = (word[:length] for length in range(_SHORTEST, len(word) + 1))
        ends = (word[-length:] for length in range(_SHORTEST + 1, len(word)))
        parts.update(dict.fromkeys((*starts, *ends), count) if word.isalpha() else {})
    return {
        piece
        for piece in pieces
        for form in (_folded(piece), _PET_ENDING.sub(r"\1", _folded(piece)))
        if piece.istitle() and 0 < parts[form] < SMALLEST_GROUP
    }


def _initials(book: Gradebook, found: Iterable[str]) -> set[str]:
    """Those that fit only a few students, in any order, with or without a middle name."""
    bearers: Counter[str] = Counter()
    for name in book.students:
        letters = sorted(word[0] for word in _words(name)[:_MOST_WORDS])
        bearers.update({"".join(some) for count in (2, 3) for some in combinations(letters, count)})
    return {each for each in found if 0 < bearers["".join(sorted("".join(_words(each))))] < SMALLEST_GROUP}


def _personal_items(book: Gradebook, names: list[str]) -> list[str]:
    """The names of items that only a few students did, unless the other items use all of their words."""
    done = (book.scores == book.scores).sum(axis=0)
    counted = [column for column, item in enumerate(book.items) if item.kind == "counts"]
    done[counted] = (book.scores[:, counted] > 0).sum(axis=0)
    shared = {word for name in compress(names, done >= SMALLEST_GROUP) for word in _words(name)}
    few = compress(names, done < SMALLEST_GROUP)
    personal = {name for name in few if any(word.isalpha() for word in set(_words(name)) - shared)}
    return sorted((name for name in personal if _is_telling(name)), key=len, reverse=True)


def _whole_or_cut(name: str) -> re.Pattern[str]:
    forms = {shortened(name, longest) for longest in range(min(len(name), _SHORTEST_CUT), len(name) + 1)}
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})(?!\w)")


def _folded(text: str) -> str:
    """Without case and accents, which a file's name often drops."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return letters if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c))


def _words(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


def _is_telling(word: str) -> bool:
    return len(word) >= (_SHORTEST_NUMBER if word.isdigit() else _SHORTEST)
