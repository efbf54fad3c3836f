"""A co-clustering as tables and as text."""

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.coclustering.exploration import Exploration
from core.coclustering.result import Coclustering
from core.coclustering.topics import from_categories
from core.gradebook.model import Gradebook, counted
from core.gradebook.preparation import filter_rows
from core.gradebook.text import quoted

_MOST_LISTED = 20


def present(book: Gradebook, result: Coclustering) -> Presentation:
    exploration = Exploration.of(book, result, from_categories(book.items))
    return Presentation(lambda: as_text(exploration), lambda: sheets(exploration))


def sheets(exploration: Exploration) -> Sheets:
    """The students within the filter, the items, and then the numbers behind them."""
    book, result, blocks = exploration.book, exploration.result, exploration.blocks
    groups = np.array([*exploration.group_names, "Not placed"], dtype=object)[blocks.row_labels]
    sets = np.array([*exploration.set_names, "Not placed"], dtype=object)[blocks.column_labels]
    texts = [Column(*entry) for table in (book.attributes, book.identifiers) for entry in table.items()]
    rows = filter_rows(book, result.recipe.options["where"])
    found = {"Finding": result.headline, "Blocks shown": f"{blocks.k} by {blocks.column_k}"}
    return {
        "Groups": [
            each.at(rows) for each in (Column("Student", book.students), Column("Group", groups), *texts)
        ],
        "Item sets": [Column("Item", [item.name for item in book.items]), Column("Set", sets)],
        "Blocks": [
            *_means(exploration),
            Column("Description", list(map(exploration.describe, range(blocks.k)))),
        ],
        "Criterion": [
            Column(heading, np.array([getattr(each, name) for each in result.solutions]).round(4))
            for name, heading in (
                ("k", "Groups of students"),
                ("column_k", "Sets of items"),
                ("information", "Bits kept"),
                ("criterion", "Criterion"),
            )
        ],
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, result, found),
    }


def as_text(exploration: Exploration) -> str:
    """For the terminal."""
    book, result, blocks = exploration.book, exploration.result, exploration.blocks
    kept = f"The blocks keep {blocks.information:.4f} of the table's {result.total_information:.4f} bits."
    parts = [f"{result.headline}\n{result.explanation} {kept}"]
    for group, name in enumerate(exploration.group_names):
        rows = exploration.students(group)
        members = "; ".join(book.students[row] for row in rows[:_MOST_LISTED]) + "; …" * (
            len(rows) > _MOST_LISTED
        )
        parts.append(f"{name}, {counted(len(rows), 'student')}. {exploration.describe(group)}\n  {members}")
    parts.append(
        "\n".join(
            f"{name}: {quoted([item.name for item in exploration.items(at)], 10)}"
            for at, name in enumerate(exploration.set_names)
        )
    )
    parts.append(text_table(_means(exploration)[: 2 + _MOST_LISTED]))
    return framed(book, result, result.set_aside, *parts)


def _means(exploration: Exploration) -> list[Column]:
    unit, factor = (" %", 100) if exploration.result.table == "scores" else ("", 1)
    return [
        Column("Group", exploration.group_names),
        Column("Students", np.bincount(exploration.groups)),
        *(
            Column(name + unit, (factor * means).round(4))
            for name, means in zip(exploration.set_names, exploration.means.T, strict=True)
        ),
    ]
