"""CHIC's CSV, in which a suffix marks supplementary and interval variables."""

from core.gradebook.declaration import Format, Plan, Rule
from core.gradebook.numbers import parse_number
from core.gradebook.table import Table

# Lower case only: `Section S` and `Test P` are ordinary headings.
_SUFFIXED = r".+[ .](?-i:[sp])"


def _lies_in_unit_interval(table: Table) -> bool:
    intervals = set(table.find(r".+[ .](?-i:p)"))
    cells = [
        cell
        for index in range(table.first + 1, len(table.headings))
        if index not in intervals
        for cell in table.sample(index)
    ]
    numbers = [parse_number(cell, ",") for cell in set(cells)]
    return all(number is None or 0 <= number <= 1 for number in numbers) and (
        table.sheet.separator == ";" or not table.headings[table.first]
    )


def _read_suffixes(table: Table, plans: list[Plan]) -> None:
    plans[table.first].settle("name", "Name")
    suffixed = set(table.find(_SUFFIXED))
    for plan in plans[table.first + 1 :]:
        plan.settle("item", "Marks")
        if plan.index in suffixed:
            plan.name, plan.interval = plan.heading[:-2].strip(), plan.heading.endswith("p")
            if not plan.interval:
                plan.settle("attribute", "A supplementary variable")


TABLE = Format(
    "CHIC table",
    signature=(_SUFFIXED,),
    confirm=_lies_in_unit_interval,
    columns=(Rule(".*", None),),
    refine=_read_suffixes,
)
