"""Moodle's activity completion report."""

from core.gradebook.dates import looks_like_date, parse_days
from core.gradebook.declaration import Format, Plan
from core.gradebook.scales import TWO_STATES, without_aside
from core.gradebook.table import Table
from core.gradebook.text import as_word


def _state_columns(table: Table) -> list[int]:
    """The columns whose first cells are completion states, which are longer words than Yes and No."""
    return [
        index
        for index, heading in enumerate(table.headings)
        if heading
        and (sample := table.sample(index)[:3])
        and all(len(cell) > 6 and without_aside(as_word(cell)) in TWO_STATES.values for cell in sample)
    ]


def _is_completion(table: Table) -> bool:
    """The names have no heading, and neither have the dates after a state, unless it is a due date."""
    if table.headings[table.first] or not (states := _state_columns(table)):
        return False
    beside = [*table.headings[1:], ""]
    return all(index + 1 not in states for index in states) and any(
        not beside[index] or looks_like_date(beside[index]) for index in states
    )


def _pair_dates(table: Table, plans: list[Plan]) -> None:
    plans[table.first].settle("name", "Name")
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
    confirm=_is_completion,
    refine=_pair_dates,
    other_items=True,
)
