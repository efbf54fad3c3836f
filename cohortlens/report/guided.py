"""A guided clustering as tables and as text."""

from dataclasses import replace

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.compare.guided import roster_columns, steps_columns, vi_sentence, weight_columns
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.classroom.guided.result import Guided
from core.gradebook.model import Gradebook
from core.gradebook.preparation import filter_rows


def present(book: Gradebook, result: Guided) -> Presentation:
    return Presentation(lambda: as_text(book, result), lambda: sheets(book, result))


def sheets(book: Gradebook, result: Guided) -> Sheets:
    """The roster of the students within the filter, and then the numbers behind it."""
    rows = filter_rows(book, result.recipe.options["where"])
    roster = [*roster_columns(book, result), *(Column(*entry) for entry in book.identifiers.items())]
    found = {"Finding": f"{result.finding()} {result.explanation()}", "Agreement": vi_sentence(result)}
    return {
        "Roster": [column.at(rows) for column in roster],
        "Items": weight_columns(book, result),
        "Steps": steps_columns(result),
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, result, found),
    }


def as_text(book: Gradebook, result: Guided) -> str:
    """For the terminal."""
    parts = [f"{result.finding()}\n{result.explanation()}\n{vi_sentence(result)}"]
    if result.verdict:
        parts.append(f"{result.verdict.headline} {result.verdict.explanation}")
    if result.stretch.any():
        parts.append(text_table(weight_columns(book, result)))
    if len(rows := result.disagreeing):
        table = text_table([column.at(rows) for column in roster_columns(book, result)])
        parts.append(f"In another cluster than their label's:\n{table}")
    return framed(book, replace(result, cautions=result.other_cautions), result.set_aside, *parts)
