"""Topics that can be read off the items themselves. An item may have several topics, or none."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from core.gradebook.model import Item, shortened, unique_keys
from core.gradebook.text import tidy

type Topics = dict[str, list[str]]  # a topic's name -> the keys of its items

LONGEST_TOPIC = 120
MOST_TOPICS = 200

# Not a comma, which belongs in `Ratio, proportion and rates`. DataShop joins skills with `~~`.
_BETWEEN_TOPICS = re.compile(r";|\||~~")
_FIRST_WORD = re.compile(r"[^\W\d_]{3,}")
_COUNTED = re.compile(
    r"(unit|chapter|week|module|topic|lesson|section|part|"
    r"chapitre|semaine|thème|unidad|semana|tema|kapitel|woche|thema)[ _.]?\d+",
    re.IGNORECASE,
)
# Words that open many names without saying what the items are about.
_EMPTY_WORD = re.compile(
    "item|question|problem|task|exercise|column|the|what|which|who|why|how|when|where|does|select|choose|"
    "name|find|write|give|explain|describe|calculate",
    re.IGNORECASE,
)
# Words for a kind of work, in the languages whose exports are read. They say nothing of what it is about.
_KIND_OF_WORK = re.compile(
    r"\b(?:quiz(?:zes)?|(?:home|class|course)work|hw|participation|attendance|bonus|extra credit|practice|"
    r"(?:assignment|assessment|test|exam|midterm|final|lab|project|essay|worksheet|workshop|forum|"
    r"discussion|presentation|report|problem set|exit ticket|external tool|scorm package|h5p|"
    r"devoir|contrôle|interro(?:gation)?|évaluation|exercice|projet|atelier|rapport|"
    r"tarea|cuestionario|prueba|práctica|proyecto|informe|foro)s?|"
    r"lesson(?![ _.]?\d)|taller|ex[aá]men(?:e?s)?|"
    r"(?:haus)?aufgaben?|klausur(?:en)?|klassenarbeit(?:en)?|übung(?:en)?|projekte?|protokolle?)(?![^\W\d_])",
    re.IGNORECASE,
)
_LEADING_WORK = re.compile(rf"(?:(?:{_KIND_OF_WORK.pattern})[\W\d_]*)*", re.IGNORECASE)


def topic_name(text: str) -> str:
    """As it is stored and shown."""
    return shortened(tidy(text), LONGEST_TOPIC)


def named_in(cell: str) -> list[str]:
    """The topics that one cell lists."""
    return [name for part in _BETWEEN_TOPICS.split(cell) if (name := topic_name(part))]


def gathered(pairs: Iterable[tuple[str, str]]) -> Topics:
    """From pairs of a topic and an item's key. Names that differ only in letter case are one topic."""
    spellings: dict[str, str] = {}
    members: dict[str, dict[str, None]] = {}
    for name, key in pairs:
        members.setdefault(spellings.setdefault(name.casefold(), name), {})[key] = None
    return {name: list(keys) for name, keys in members.items()}


def from_categories(items: Sequence[Item]) -> Topics:
    """What the file says: an LMS's categories, or the headings above a sheet's items."""
    return gathered((name, item.key) for item in items for name in named_in(item.category or ""))


def from_names(items: Sequence[Item]) -> Topics:
    """`Fractions 1` and `Fractions test` share a topic. Empty unless most items fall into two or more."""
    openings = ((_opening(item.name), item.key) for item in items)
    shared = {name: keys for name, keys in gathered(openings).items() if name and len(keys) > 1}
    return shared if len(shared) > 1 and 2 * sum(map(len, shared.values())) >= len(items) else {}


def stated_topics(items: Sequence[Item]) -> tuple[Topics, Literal["categories", "names"]]:
    """What the items are about, by their categories or else their names. `Homework` is no topic."""
    categories = from_categories(items)
    if subjects := {name: keys for name, keys in categories.items() if _subject(name)}:
        return subjects, "categories"
    return from_names([replace(item, name=_subject(item.name)) for item in items]), "names"


def one_for_each(items: Sequence[Item]) -> Topics:
    """Every item as a topic of its own."""
    names = unique_keys([topic_name(item.name) for item in items])
    return {name: [item.key] for name, item in zip(names, items, strict=True)}


def shared_opening(items: Sequence[Item]) -> str:
    """The word that opens every one of these items' names, if there is one."""
    openings = [_opening(item.name) for item in items]
    return openings[0] if len({opening.casefold() for opening in openings}) == 1 else ""


def _subject(name: str) -> str:
    """`Fractions` of `Quiz 2: Fractions`."""
    return _LEADING_WORK.sub("", name, count=1)


def _opening(name: str) -> str:
    found = _COUNTED.match(name) or _FIRST_WORD.match(name)
    return topic_name(found[0]) if found and not _EMPTY_WORD.fullmatch(found[0]) else ""
