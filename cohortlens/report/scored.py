"""Loadings and students' scores over k, as tables and as text."""

from functools import partial
from typing import Any

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.factors.loadings import loading_columns
from components.factors.scored import numbered, treatment_columns
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.factors.scored import ScoredResult
from core.gradebook.model import Gradebook
from core.gradebook.preparation import filter_rows

_CURVE = {
    "k": "k",
    "log_likelihood": "Log-likelihood",
    "parameters": "Parameters",
    "bic": "BIC",
    "aic": "AIC",
    "g_squared": "G-squared",
    "df": "df",
    "deviance_explained": "Deviance explained",
    "held_out": "On hidden marks",
    "penalty": "Penalty",
}


def present_scored(
    book: Gradebook, result: ScoredResult[Any], k: int, noun: str, own: Sheets
) -> Presentation:
    """`own` are the method's further sheets."""
    solution, names = result.solution(k), numbered(noun, k)
    loadings = partial(
        loading_columns, solution.loadings, result.items, names, {"Explained": solution.explained}
    )
    points = [each.point() for each in result.solutions]
    curve = [
        Column(heading, np.array([point[name] for point in points], dtype=float))
        for name, heading in _CURVE.items()
        if name in points[0]
    ]

    def text() -> str:
        answer = f"{result.finding}\n{result.explanation}"
        return framed(book, result, result.set_aside, answer, text_table(loadings(2)), text_table(curve))

    def sheets() -> Sheets:
        rows = filter_rows(book, result.recipe.options["where"])
        scores = [
            Column("Student", book.students),
            *map(Column, book.identifiers, book.identifiers.values(), strict=True),
            *map(Column, names, solution.scores.T.round(4), strict=True),
        ]
        found = {"Finding": f"{result.finding} {result.explanation}", f"{noun}s shown": str(k)}
        return {
            "Scores": [column.at(rows) for column in scores],
            "Loadings": loadings(4),
            **own,
            "Items": treatment_columns(result),
            "Curve": curve,
            "Set aside": set_aside_columns(book, result.set_aside),
            "About": about(book, result, found),
        }

    return Presentation(text, sheets)
