"""A tested model as tables and as text."""

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.factors.model_tables import change_columns, fit_rows, parameter_columns
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.factors.confirmatory.result import Confirmation
from core.gradebook.model import Gradebook

_CHANGES_PRINTED = 10


def present(book: Gradebook, result: Confirmation) -> Presentation:
    return Presentation(lambda: as_text(book, result), lambda: sheets(book, result))


def sheets(book: Gradebook, result: Confirmation) -> Sheets:
    """The estimates first."""
    fit, verdict = vars(result.fit), result.verdict
    residuals = map(Column, result.items, result.residuals.round(4), strict=True)
    return {
        "Estimates": parameter_columns(result),
        "Fit": [Column("Measure", list(fit)), Column("Value", np.array(list(fit.values()), dtype=float))],
        "Residuals": [Column("Item", result.items), *residuals],
        "Modification indices": change_columns(result),
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, result, {"Finding": f"{verdict.headline} {verdict.explanation}"}),
    }


def as_text(book: Gradebook, result: Confirmation) -> str:
    """For the terminal."""
    fit = map(
        Column, ("Measure", "Value", "How to read it"), zip(*fit_rows(result), strict=True), strict=True
    )
    return framed(
        book,
        result,
        result.set_aside,
        f"{result.verdict.headline}\n{result.verdict.explanation}",
        text_table(list(fit)),
        text_table(parameter_columns(result)),
        text_table(change_columns(result, _CHANGES_PRINTED)) if result.changes else "",
    )
