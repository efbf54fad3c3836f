"""A comparison of two groupings as tables."""

import numpy as np

from cohortlens.report.spreadsheets import Sheets
from components.compare.agreement import (
    chance_sentence,
    counts_columns,
    matches_columns,
    measures_columns,
    student_columns,
)
from components.tables import Column
from core.classroom.comparison import Comparison
from core.gradebook.model import Gradebook
from core.version import __version__


def sheets(book: Gradebook, comparison: Comparison) -> Sheets:
    """The students who are in both groupings, and then the numbers."""
    students = [
        *student_columns(book, comparison),
        Column("Moved", np.where(comparison.moved, "Yes", "No").astype(object)),
        *(Column(*entry) for entry in book.identifiers.items()),
    ]
    about = {
        "Finding": f"{comparison.finding()} {comparison.explanation()}",
        "Chance": chance_sentence(comparison),
        "First grouping": comparison.first.title,
        "Second grouping": comparison.second.title,
        "File": book.describe(),
        "Cohortlens version": __version__,
    }
    return {
        "Students": [column.at(comparison.rows) for column in students],
        "Agreement": measures_columns(comparison),
        "Matches": matches_columns(comparison),
        "Counts": counts_columns(comparison),
        "About": [Column("About", list(about)), Column("Value", list(about.values()))],
    }
