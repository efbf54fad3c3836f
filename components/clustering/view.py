"""What the Clusters page is showing at the moment."""

from dataclasses import dataclass
from functools import cached_property

from core.clustering.exploration import Exploration
from core.gradebook.model import Gradebook


@dataclass(frozen=True)
class View:
    """`book` may have its names hidden. `cluster` and `student` (a row of the book) are what is selected."""

    exploration: Exploration
    book: Gradebook
    names: tuple[str, ...]
    cluster: int | None = None
    student: int | None = None

    def name_of(self, student: int) -> str:
        """The name of a student's cluster."""
        label = self.exploration.solution.labels[student]
        return self.names[label] if label >= 0 else "Not placed"

    def name_of_key(self, key: str, is_item: bool) -> str:
        """The name of an item or a student."""
        return self._names_by_key.get((is_item, key), key)

    @cached_property
    def _names_by_key(self) -> dict[tuple[bool, str], str]:
        students = zip(self.book.student_keys, self.book.students, strict=True)
        return {(False, key): name for key, name in students} | {
            (True, item.key): item.name for item in self.book.items
        }
