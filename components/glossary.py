"""A sentence for each statistical term that a page or a report may use."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class Term:
    """`pattern` finds the term in running text, in Python and in JavaScript alike."""

    name: str
    meaning: str
    pattern: str


def _term(name: str, meaning: str, spellings: Sequence[str] = ()) -> Term:
    """An acronym must keep its capitals. Any other spelling may start a sentence, or be a plural."""
    patterns = (
        word if word[:2].isupper() else f"[{word[0].upper()}{word[0].lower()}]{word[1:]}s?"
        for word in spellings or (name,)
    )
    return Term(name, meaning, rf"\b(?:{'|'.join(patterns)})\b")


_ENTRIES = tomllib.loads(files("components").joinpath("glossary.toml").read_text("utf-8"))
TERMS = tuple(_term(name, **entry) for name, entry in _ENTRIES.items())


def terms_in(text: str) -> list[Term]:
    """Those that a text uses."""
    return [term for term in TERMS if re.search(term.pattern, text)]
