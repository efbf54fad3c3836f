"""Any result as text or as a file. A new kind of result adds a case to `present`."""

from collections.abc import Callable
from dataclasses import dataclass

from cohortlens.report import clusters
from cohortlens.report.spreadsheets import WRITERS, Sheets
from components.clustering.view import View
from core.clustering.exploration import Exploration
from core.clustering.result import Clustering
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.results import Result


@dataclass(frozen=True)
class Presentation:
    """Each part is made only when it is asked for."""

    text: Callable[[], str]
    sheets: Callable[[], Sheets]

    def file(self, kind: str) -> bytes:
        """A CSV or XLSX file."""
        if kind not in WRITERS:
            raise InputError(f"Tables cannot be written as “{kind}”. End the name in .csv or .xlsx.")
        return WRITERS[kind](self.sheets())


def present(book: Gradebook, result: Result) -> Presentation:
    """A result with its suggested settings."""
    assert isinstance(result, Clustering)
    exploration = Exploration(book, result)
    view = View(exploration, book, exploration.default_names)
    return Presentation(lambda: clusters.as_text(view), lambda: clusters.sheets(view))
