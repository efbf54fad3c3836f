"""What a finding is made from, and what it holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from cohortlens.report.spreadsheets import Sheets
from components.chart import Chart
from components.glossary import terms_in
from core.gradebook.model import Gradebook

SMALLEST_GROUP = 5  # students, for whom a report without names may give a figure
SMALL_CLASS = 100  # students, below which patterns among items are rough
_EVERYDAY_TERMS = {"Band", "Cluster", "Difficulty", "Factor", "Look-alike", "Mastery mark"}


def is_technical(text: str) -> bool:
    """Whether it takes statistics to read. What stands in quotation marks is the teacher's own."""
    own = re.sub("“.*?”", "", text)
    return bool(re.search(r"\bk\b", own)) or any(term.name not in _EVERYDAY_TERMS for term in terms_in(own))


@dataclass(frozen=True)
class Source:
    """`book` has the names that may be shown. `renames` holds the teacher's names for clusters and factors.

    A finding that is `nameless` says nothing about single students, and has no figure for a small group.
    """

    book: Gradebook
    renames: Mapping[str, str] = field(default_factory=dict)
    nameless: bool = False

    def student(self, row: int) -> str:
        """A bare number would not read as a name."""
        name = self.book.students[row]
        return f"Student {name}" if name.isdecimal() else name

    def count(self, students: int, among: int = 0) -> str:
        """A number of students. With `among`, it must not give away the size of the rest either."""
        if self.nameless and 0 < students < SMALLEST_GROUP:
            return f"fewer than {SMALLEST_GROUP}"
        if self.nameless and 0 < among - students < SMALLEST_GROUP:
            return f"all but fewer than {SMALLEST_GROUP}"
        return f"{students:,}"


@dataclass(frozen=True)
class Finding:
    """`lines` are a few entries, each a name and a detail. `method` says how it was found.

    `details` are tables that the overview folds away. `figures` and `tables` are for the report alone,
    and are made only when it asks.
    """

    headline: str
    explanation: str
    method: str
    chart: Chart | None = None
    lines: Sequence[tuple[str, str]] = ()
    cautions: Sequence[str] = ()
    figures: Callable[[], Mapping[str, Chart | None]] = dict
    tables: Callable[[], Sheets] = dict
    details: Sheets = field(default_factory=dict)

    @property
    def plain_cautions(self) -> list[str]:
        return [text for text in self.cautions if not is_technical(text)]

    @property
    def small_print(self) -> list[str]:
        """The cautions that are for those who know statistics."""
        return [text for text in self.cautions if is_technical(text)]

    @property
    def title(self) -> str:
        return self.headline.rstrip(".")
