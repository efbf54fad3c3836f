"""Students worth a conversation: much missing work, marks that slip, or marks unlike anyone else's."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from core.gradebook.model import Gradebook, counted
from core.method import Method
from core.options import Options, option
from core.progress import Listener
from core.results import Result

Kind = Literal["missing", "slipping", "outlier"]
KINDS: dict[Kind, str] = {
    "missing": "Much missing work",
    "slipping": "Marks slipping",
    "outlier": "Unlike the rest",
}


class ConversationsOptions(Options):
    """Marks are always compared as z-scores."""

    scale: Literal["zscore"] = option("zscore", "Weighting", "Always z-scores here.", control="hidden")


@dataclass(frozen=True)
class Note:
    """One reason to talk to the student in this row of the gradebook."""

    row: int
    key: str
    kind: Kind
    reason: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Conversations(Result):
    """`notes` run from the most pressing down. `looked_for` has the kinds that the file allows."""

    students: int
    notes: tuple[Note, ...]
    looked_for: tuple[Kind, ...]

    @property
    def headline(self) -> str:
        if count := len({note.row for note in self.notes}):
            return f"{counted(count, 'student')} may be worth a conversation."
        words = {"missing": "missing work", "slipping": "slipping marks", "outlier": "unusual marks"}
        return f"Nobody stands out for {' or '.join(words[kind] for kind in self.looked_for)}."

    def findings(self) -> dict[str, Any]:
        return {"headline": self.headline, "notes": list(map(asdict, self.notes))}


class _ConversationsMethod(Method):
    def run(self, book: Gradebook, options: Options, progress: Listener) -> Conversations:
        from core.classroom.conversations.signs import look

        students, found = look(book, options, progress)
        notes = tuple(
            Note(row, book.student_keys[row], kind, reason)
            for kind, reasons in found.items()
            for row, reason in reasons.items()
        )
        recipe = self.recipe(book, options)
        return Conversations(recipe=recipe, students=students, notes=notes, looked_for=tuple(found))


CONVERSATIONS = _ConversationsMethod(
    name="conversations",
    title="Students worth a conversation",
    summary="Lists students with much missing work, marks that slip over time, or marks unlike the rest.",
    options=ConversationsOptions,
    result=Conversations,
    version=3,
)
