"""The main findings about a class, for the overview and for the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cohortlens.report.findings import implications, items, kinds, measures, students, topics
from cohortlens.report.findings.finding import Finding, Source
from core.gradebook.model import Gradebook, ItemKind

_WORK: tuple[ItemKind, ...] = ("marks", "binary")


@dataclass(frozen=True)
class Question:
    """Answered by `method`, in full on `page`. It applies to a file with `fewest` items of these `kinds`."""

    words: str
    method: str
    page: str
    find: Callable[[Source, Any], Finding]
    kinds: tuple[ItemKind, ...] = _WORK
    fewest: int = 1

    def applies(self, book: Gradebook) -> bool:
        return sum(item.kind in self.kinds for item in book.items) >= self.fewest


QUESTIONS = (
    Question(
        "Are there kinds of learner?",
        "auto",
        "clusters",
        kinds.find,
        (*_WORK, "ordinal", "counts", "categories"),
    ),
    Question("Who is worth a conversation?", "conversations", "data", students.find, (*_WORK, "counts"), 2),
    Question("Who needs which topic?", "reteach", "blocks", topics.find),
    Question("Which items need another look?", "items", "factors", items.find, (*_WORK, "ordinal"), 3),
    Question("What do the questions measure?", "factors", "factors", measures.find, (*_WORK, "ordinal"), 3),
    Question("What comes before what?", "sia", "implications", implications.find, fewest=3),
)
