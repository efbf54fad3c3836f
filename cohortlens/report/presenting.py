"""Any result as text or as a file. A new kind of result adds a line to `_PRESENTERS`."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name

from cohortlens.report.spreadsheets import WRITERS, Sheets
from components.tables import Column
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.results import Result

# A method -> the module here with its `present`. Named, not imported, so that a command loads only its own.
_PRESENTERS = {
    "factors": "factors",
    "items": "items",
    "cfa": "confirmatory",
    "lcfa": "lcfa",
    "epca": "epca",
    "cocluster": "blocks",
    "reteach": "reteach",
    "sia": "implications",
    "guided": "guided",
    "teams": "teams",
    "conversations": "conversations",
}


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
    module = _PRESENTERS.get(result.recipe.method, "clusters")
    presentation: Presentation = resolve_name(f"cohortlens.report.{module}:present")(book, result)
    return presentation


def about(book: Gradebook, result: Result, found: Mapping[str, str]) -> list[Column]:
    """The last sheet of a workbook: what was found, from what, and how."""
    lines = {
        **found,
        "File": book.describe(),
        "Recipe": json.dumps(vars(result.recipe), ensure_ascii=False),
        "Cohortlens version": result.version,
    } | {f"Caution {number}": text for number, text in enumerate(result.cautions, 1)}
    return [Column("About", list(lines)), Column("Value", list(lines.values()))]
