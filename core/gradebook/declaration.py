"""How an export format is declared, and what its declaration says about each column."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from core.gradebook.model import Role
from core.gradebook.table import Table


@dataclass(eq=False)
class Plan:
    """What is known of a column so far. While `role` is None, its cells will decide.

    `rank` orders the twins of one item, lowest first. `chosen` marks a role that the teacher set.
    """

    index: int
    heading: str
    name: str
    key: str = ""
    role: Role | None = None
    reason: str = ""
    maximum: float | None = None
    category: str | None = None
    date: str | None = None
    rank: int | None = None
    interval: bool = False
    chosen: bool = False

    def settle(self, role: Role, reason: str) -> None:
        """Give the column this role, unless the teacher has given it one."""
        if not self.chosen:
            self.role, self.reason = role, reason


@dataclass(frozen=True)
class Rule:
    """Headings that match `pattern` whole, in any letter case, have this role; None leaves it to the cells.

    The pattern may capture the item's `name`, `max`, `category` and `id`. A `maximum` column belongs to the
    item whose `name` it captures, or else to the column on its left.
    """

    pattern: str
    role: Role | None
    reason: str = ""
    maximum: float | None = None
    rank: int | None = None


@dataclass(frozen=True)
class RowRule:
    """Rows whose cell under the heading `column` holds the RE2 pattern `cell`.

    `leave_out` takes out the person, with all their rows. `no_marks` keeps them, and voids only this row.
    A row with anything under the heading `unless_filled` is exempt.
    """

    column: str
    cell: str
    reason: str
    effect: Literal["leave_out", "no_marks"] = "leave_out"
    negated: bool = False
    unless_filled: str | None = None


@dataclass(frozen=True)
class Format:
    """An exporter's layout, as far as it departs from the general rules.

    - `signature`: heading patterns that must all occur. `confirm` then has the last word.
    - `columns`: the first matching rule applies. Other columns follow the general rules, and can be items
      only if `other_items` is set.
    - `attempts`: a row is an attempt, so rows with the same name and no id are one student.
    - `labels_lack_ids`: a row with at most one name cell and no id or e-mail is never a student.
    - `prepare` reshapes the table before anything else; `refine` adjusts columns by their neighbours.
    - `refusal`: the export has no marks for each question, and this says which one to download.
    """

    name: str
    signature: tuple[str, ...] = ()
    confirm: Callable[[Table], bool] | None = None
    columns: tuple[Rule, ...] = ()
    rows: tuple[RowRule, ...] = ()
    other_items: bool = False
    layout: Literal["wide", "long"] = "wide"
    attempts: bool = False
    newest_first: bool = False
    day_first: bool | None = None
    labels_lack_ids: bool = False
    short_rows: bool = False
    prepare: Callable[[Table], Table] | None = None
    refine: Callable[[Table, list[Plan]], None] | None = None
    caution: str = ""
    refusal: str = ""

    def signed_by(self, headings: str) -> bool:
        """Whether these headings, one to a line, bear the signature."""
        return all(re.search(f"^(?:{pattern})$", headings, re.I | re.M) for pattern in self.signature)


OWN_SHEET = Format("Table", other_items=True)

TOTAL = "A total worked out by the LMS"
DETAIL = "A detail of the export, not a mark"
FEEDBACK = "Feedback"
ANSWERS = "The answers given, not marks"
