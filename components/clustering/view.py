"""What the Clusters page is showing at the moment."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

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

    @property
    def firmness(self) -> NDArray[Any] | None:
        """Resamples of a handful of students are nearly the same class, so any split would pass for firm."""
        solution, verdict = self.exploration.solution, self.exploration.result.verdict
        return solution.firmness if verdict and verdict.comparison and solution.k > 1 else None

    def name_of(self, student: int) -> str:
        """The name of a student's cluster."""
        label = self.exploration.solution.labels[student]
        return self.names[label] if label >= 0 else "Not placed"
