"""A revision as it reads: its files, and the class that they make."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.joining import join
from core.gradebook.model import Gradebook
from core.gradebook.survivors import Survivors
from core.gradebook.workbook import Workbook


@dataclass(frozen=True)
class Source:
    """One file of a revision as it reads under its choices, or why it does not."""

    upload_id: str
    filename: str
    choices: Choices
    outcome: Gradebook | InputError
    survivors: Survivors = field(default_factory=Survivors)

    @property
    def stored(self) -> dict[str, Any]:
        """What a revision keeps of it."""
        survivors = self.survivors.model_dump(mode="json", exclude_defaults=True)
        stored = {"upload": self.upload_id, "choices": self.choices.changes()}
        return stored | ({"survivors": survivors} if survivors else {})

    @classmethod
    def read(cls, stored: Mapping[str, Any], filename: str, workbook: Workbook) -> Source:
        """The source of which a revision kept this."""
        choices = Choices.model_validate(stored["choices"])
        survivors = Survivors.model_validate(stored.get("survivors", {}))
        return cls(stored["upload"], filename, choices, survivors.read(workbook, choices), survivors)


@dataclass(frozen=True)
class Contents:
    """The files of a revision and the class that they make."""

    sources: tuple[Source, ...]

    @cached_property
    def outcome(self) -> Gradebook | InputError:
        """The files joined, or the first thing that stands in the way."""
        books = []
        for source in self.sources:
            if isinstance(source.outcome, InputError):
                return source.outcome
            books.append(source.outcome)
        try:
            return join(books)
        except InputError as error:
            return error

    @property
    def book(self) -> Gradebook:
        """The class, which must be readable."""
        if isinstance(self.outcome, InputError):
            raise InputError(str(self.outcome))
        return self.outcome

    @property
    def nbytes(self) -> int:
        """Roughly what this takes in memory."""
        books = [source.outcome for source in self.sources if isinstance(source.outcome, Gradebook)]
        return sum(2 * book.scores.nbytes + 500 * len(book.students) for book in books)

    @cached_property
    def fingerprint(self) -> str:
        """Changes if a later version reads the same cells differently."""
        book = self.book
        digest = hashlib.sha256(repr((book.student_keys, book.items, book.attributes)).encode())
        digest.update(book.scores.tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def keys(self) -> frozenset[str]:
        """Those of every student, row and item, whether in the class or left out."""
        books = (self.outcome, *(source.outcome for source in self.sources))
        return frozenset(
            key
            for book in books
            if isinstance(book, Gradebook)
            for key in (
                *book.student_keys,
                *(item.key for item in book.items),
                *(e.key for e in book.left_out),
            )
        )

    @property
    def stored(self) -> list[dict[str, Any]]:
        """What a revision keeps of it."""
        return [source.stored for source in self.sources]

    @property
    def description(self) -> str:
        """One line for the list of classes."""
        book = self.outcome
        return book.describe() if isinstance(book, Gradebook) else "Waiting for your answer on Data."
