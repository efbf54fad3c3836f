"""What the Clusters page is showing at the moment."""

from dataclasses import dataclass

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
