"""Moodle's activity completion report."""

from core.gradebook.dates import looks_like_date, parse_days
from core.gradebook.declaration import Format, Plan
from core.gradebook.scales import TWO_STATES, without_aside
from core.gradebook.table import Table
from core.gradebook.text import as_word


def _state_columns(table: Table) -> list[int]:
    """Columns of completion states, each with a column of dates beside it that has no name."""
    return [
        index
        for index, (heading, beside) in enumerate(zip(table.headings, [*table.headings[1:], ""], strict=True))
        if heading
        and (not beside or looks_like_date(beside))
        and (sample := table.sample(index)[:3])
        and all(len(cell) > 6 and without_aside(as_word(cell)) in TWO_STATES.values for cell in sample)
    ]


def _pair_dates(table: Table, plans: list[Plan]) -> None:
    plans[0].settle("name", "Name")
    for index in _state_columns(table):
        plans[index].settle("item", "Marks")
        plans[index].name, plans[index].maximum = plans[index].heading, None
        for dates in plans[index + 1 : index + 2]:
            dates.settle("ignored", "When the activity was completed")
            (due,) = parse_days([table.headings[dates.index]], day_first=True) or (None,)
            plans[index].date = due.isoformat() if due else None


COMPLETION = Format(
    "Moodle activity completion",
    signature=("",),
    confirm=lambda table: not table.headings[0] and len(_state_columns(table)) > 1,
    refine=_pair_dates,
    other_items=True,
)
