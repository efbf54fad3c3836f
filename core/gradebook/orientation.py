"""Tables in which the students run across the top."""

import re
from dataclasses import replace

from core.gradebook.columns import holds_dates, plan_columns
from core.gradebook.declaration import OWN_SHEET
from core.gradebook.grid import Grid, has_marks, number_questions, share
from core.gradebook.long_detection import is_long
from core.gradebook.numbers import parse_numbers
from core.gradebook.table import Table
from core.gradebook.text import fold
from core.gradebook.vocabulary import (
    PERSON,
    SCHOOLWORK,
    TASK,
    heading_meaning,
    is_name,
    is_phrase,
    names_identity,
    row_label,
)

_MANY_NAMES = 6


def swapped_table(grid: Grid, line: int) -> Table:
    """The table from this line down, with its rows as columns."""
    turned = Grid(grid.sheet.transposed(grid.rows[max(line, 0) :]))
    # The first column holds the tasks, unless one of topics or numbers stands before it.
    tasks = 1 if len(turned.top) > 1 and _is_task_column(turned.top[1]) else 0
    table = turned.table(tasks, own_sheet=True)
    unturned = grid.table(line, own_sheet=False)
    return replace(table, swapped=True, heading_row=unturned.heading_row, above=unturned.above + table.above)


def students_run_across(table: Table) -> bool:
    """Whether the headings are people and the rows are tasks."""
    filled = [at for at in range(min(len(table.headings), 10)) if table.sample(at)]
    if len(filled) < 3 or not table.heading_row:
        return False
    side = filled[1] if _is_task_column([table.headings[filled[1]], *table.sample(filled[1])]) else filled[0]
    labels, tasks_announced = table.sample(side), bool(TASK.fullmatch(fold(table.headings[side])))
    if any(map(names_identity, table.headings[side + 1 : side + 10])):
        return False
    across = [
        h for h in table.headings[side + 1 : side + 60] if h and not (heading_meaning(h) or row_label(h))
    ]
    full_names = share([" " in heading and is_name(heading.title()) for heading in across])
    # Under an empty corner the rows will tell, so names need no capitals.
    names = across if table.headings[side] else map(str.title, across)
    people = max(full_names, share([is_name(heading) or _is_numbered_person(heading) for heading in names]))
    schoolwork = share([bool(SCHOOLWORK.search(fold(label))) for label in labels]) >= 0.5
    if len(across) < 2 or people < (0.5 if tasks_announced or schoolwork else 0.8):
        return False
    # The rows of a long table are tasks too.
    if is_long(table, plan_columns(table, OWN_SHEET)):
        return False
    if schoolwork:
        return True
    if 2 * len(numbers := parse_numbers(labels)) > len(labels):
        return tasks_announced and full_names > 0.5 and number_questions(numbers)
    if share([_is_numbered_person(label) for label in labels]) > 0.5:
        return False
    if tasks_announced:
        return True
    if not table.headings[side] and holds_dates(labels):
        return True
    titles = share([is_phrase(label) or bool(SCHOOLWORK.search(fold(label))) for label in labels])
    if share([" " in heading and is_name(heading) for heading in across]) < 0.8:
        return titles > 0.5 and not table.headings[side]
    single_words = share([" " not in label for label in labels])
    return titles >= 0.3 or (single_words > 0.5 and len(across) >= max(_MANY_NAMES, len(labels)))


def _is_task_column(cells: list[str]) -> bool:
    return bool(TASK.fullmatch(fold(cells[0]))) and not has_marks(cells[1:])


def _is_numbered_person(text: str) -> bool:
    return "@" in text or bool(
        PERSON.fullmatch(fold(text).rstrip("0123456789 ")) or re.fullmatch(r"[PS]\d+", text)
    )
