"""Tidying the text of cells, for display and for comparison."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from core.gradebook.model import shortened

_RUN = 1000
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    map(ord, "‐‑–—−"), ord("-")
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[^\w%#]+|_")
_ACCENT = re.compile("[\u0300-\u036f]")


def tidy(text: str) -> str:
    """The text as it looks: accents composed, single plain spaces, nothing invisible."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def tidy_all(texts: list[str]) -> list[str]:
    """`tidy` for a whole column, which most often needs nothing."""
    if len(texts) > _RUN:
        runs = (tidy_all(texts[start : start + _RUN]) for start in range(0, len(texts), _RUN))
        return list(chain.from_iterable(runs))
    joined = f" {' '.join(filter(None, texts))} "
    if joined.isprintable() and "  " not in joined and unicodedata.is_normalized("NFC", joined):
        return texts
    return [tidy(text) for text in texts]


def narrow(text: str) -> str:
    """Full-width characters and typographic dashes as ASCII, character for character."""
    return text if text.isascii() else text.translate(_TO_ASCII)


def as_word(text: str) -> str:
    """The spelling under which a letter or word among the marks is looked up."""
    word = narrow(tidy(text)).lower()
    return re.sub(r"^([a-g]) ([+-])$", r"\1\2", word.removesuffix(".") or word)


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: `Prénom` is `prenom`, `studentID` is `student id`."""
    plain = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD_BREAK.sub(" ", plain).casefold().split())


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """The user's words within a sentence: `“A”, “B” and “C”`, or the first few and how many more."""
    parts = [f"“{shortened(text, 50)}”" for text in texts[:most]]
    if len(texts) > most:
        parts.append(f"{len(texts) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def column_letters(index: int) -> str:
    """A column's name in a spreadsheet: 0 is A, 26 is AA."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
