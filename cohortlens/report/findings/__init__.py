"""The main findings about a class, for the overview and for the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cohortlens.report.findings import implications, items, kinds, measures, students, topics
from cohortlens.report.findings.finding import Finding, Source
from core.analysis import analyse
from core.gradebook.model import Gradebook, ItemKind
from core.registry import METHODS
from core.results import Result

_WORK: tuple[ItemKind, ...] = ("marks", "binary")
_SCALED: tuple[ItemKind, ...] = (*_WORK, "ordinal")


@dataclass(frozen=True)
class Question:
    """Answered by `method` with these `options`, and in full on `page`, to which `onward` words the link.

    It applies to a file with `fewest` items of these `kinds`.
    """

    words: str
    method: str
    page: str
    find: Callable[[Source, Any], Finding]
    onward: str = ""
    kinds: tuple[ItemKind, ...] = _WORK
    fewest: int = 1
    options: Mapping[str, Any] = field(default_factory=dict)

    def applies(self, book: Gradebook) -> bool:
        return sum(item.kind in self.kinds for item in book.items) >= self.fewest

    def answer(self, book: Gradebook, values: Mapping[str, Any]) -> Result:
        """Run the method with those of the values that it takes."""
        taken = values.keys() & METHODS[self.method].options.model_fields
        return analyse(book, self.method, **{name: values[name] for name in taken}, **self.options)


QUESTIONS = (
    Question(
        "Are there kinds of learner?",
        "auto",
        "clusters",
        kinds.find,
        "See the clusters",
        (*_SCALED, "counts", "categories"),
    ),
    Question(
        "Who is worth a conversation?", "conversations", "data", students.find, "", (*_WORK, "counts"), 2
    ),
    # Without checks, topics are not guessed from the marks.
    Question(
        "Who needs which topic?",
        "reteach",
        "blocks",
        topics.find,
        "See the reteach lists",
        options={"checks": False},
    ),
    Question("Which items need another look?", "items", "factors", items.find, "See every item", _SCALED, 3),
    Question(
        "What do the questions measure?", "factors", "factors", measures.find, "See the factors", _SCALED, 3
    ),
    Question("What comes before what?", "sia", "implications", implications.find, "See the graph", fewest=3),
)
