"""Qualtrics surveys, with their three rows of headings."""

import re
from dataclasses import replace

from core.gradebook.declaration import DETAIL, Format, RowRule, Rule
from core.gradebook.table import Table

_METADATA = (
    r"StartDate|EndDate|Status|IPAddress|Progress|Duration \(in seconds\)|Finished|RecordedDate|Recipient\w+|"
    r"External(Data)?Reference|Location\w+|DistributionChannel|UserLanguage|Q_\w+"
)
_RESPONSE = "ResponseId"


def _under_question_texts(table: Table) -> Table:
    """Head each question by its text, from the second row, rather than by its code."""
    ids = table.find(_RESPONSE)[0]
    extra = sum(bool(re.match(r'response ?id|\{"importid', row[ids].lower())) for row in table.top[:2])
    if not extra:
        return table
    coded = set(table.find(f"{_METADATA}|{_RESPONSE}"))
    texts = table.top[0] if not table.top[0][ids].startswith("{") else table.headings
    headings = [code if at in coded else texts[at] or code for at, code in enumerate(table.headings)]
    return replace(table, headings=headings).without_first(extra, "A further row of headings")


SURVEY = Format(
    "Qualtrics survey",
    signature=(_RESPONSE, "StartDate|RecordedDate"),
    columns=(Rule(_RESPONSE, "id"), Rule(_METADATA, "ignored", DETAIL)),
    # An export of numeric values writes the status as a code.
    rows=(RowRule("Status", r"^(Survey Preview|1)$", "A preview of the survey"),),
    other_items=True,
    prepare=_under_question_texts,
)
