"""What it takes to declare a method."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from core.gradebook.frames import from_frame
from core.gradebook.model import Gradebook
from core.options import Options
from core.progress import Listener, ignore
from core.results import Recipe, Result

SHARED_OPTIONS = {*Options.model_fields, "k", "factors"}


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

    def parse_known(self, values: Mapping[str, Any]) -> Options:
        """Options from those of the values that this method takes."""
        return self.options.parse({name: values[name] for name in values.keys() & self.options.model_fields})

    def carried_over(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """What another method may inherit: the shared options and k, where they were set on purpose."""
        given, usual = (
            options.model_dump(mode="json") for options in (self.parse_known(values), self.options())
        )
        shared = given.keys() & SHARED_OPTIONS
        return {name: given[name] for name in shared if given[name] != usual[name]}

    def rehearse(self) -> None:
        """Run on a small made-up class, so that the kernels are ready when a real one comes."""
        marks = np.random.default_rng(0).integers(0, 11, (24, 6)).astype(float)
        self.run(from_frame(marks), self.options(), ignore)


@dataclass(frozen=True, kw_only=True)
class PipelineMethod(Method):
    """`pipeline` names, as "module:function", a function of (book, options, recipe, progress)."""

    pipeline: str

    def run(self, book: Gradebook, options: Any, progress: Listener) -> Result:
        result: Result = resolve_name(self.pipeline)(book, options, self.recipe(book, options), progress)
        return result
