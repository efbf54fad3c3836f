"""What it takes to declare a method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from core.gradebook.model import Gradebook
from core.options import Options
from core.progress import Listener
from core.results import Recipe, Result


@dataclass(frozen=True, kw_only=True)
class Method(ABC):
    """A method's name, words and options. A declaration imports no kernel, so listing methods is quick.

    Raise `version` whenever the same recipe would give another result: stored results are then redone.
    """

    name: str
    title: str
    summary: str
    options: type[Options]
    result: type[Result]
    version: int

    @abstractmethod
    def run(self, book: Gradebook, options: Any, progress: Listener) -> Result:
        """Analyse a gradebook, with options of this method's own type."""

    def recipe(self, book: Gradebook, options: Options) -> Recipe:
        """The record of one run."""
        return Recipe(self.name, options.model_dump(mode="json"), list(book.choices))
