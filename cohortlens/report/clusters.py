"""A clustering as tables and as text."""

from typing import Any

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.clustering.methods import method_sheets, method_text
from components.clustering.view import View
from components.set_aside_table import set_aside_columns
from components.tables import Column, book_columns, item_heading
from core.clustering.exploration import Exploration
from core.clustering.result import BORDERLINE, Clustering
from core.gradebook.model import Gradebook, counted

_CURVE = {
    "k": "k",
    "distortion": "Distortion",
    "baseline": "Random centres",
    "log_likelihood": "Log-likelihood",
    "bic": "BIC",
    "aic": "AIC",
    "silhouette": "Silhouette",
}


def present(book: Gradebook, result: Clustering) -> Presentation:
    exploration = Exploration(book, result)
    view = View(exploration, book, exploration.default_names)
    return Presentation(lambda: as_text(view), lambda: sheets(view))


def roster(view: View) -> list[Column]:
    """A row for each student of the gradebook."""
    solution = view.exploration.solution
    names = np.array([*view.names, "Not placed"], dtype=object)[solution.labels]
    firmness = np.full(len(names), np.nan) if view.firmness is None else view.firmness
    fit = np.select([firmness < BORDERLINE, firmness >= BORDERLINE], ["Borderline", "Firm"], "").astype(
        object
    )
    return roster_columns(view.book, names, fit)


def roster_columns(book: Gradebook, names: Any = (), fit: Any = ()) -> list[Column]:
    """The roster's columns, which are known before its clusters are."""
    students, *rest = book_columns(book)
    return [students, Column("Cluster", names), Column("Fit", fit), *rest]


def sheets(view: View) -> Sheets:
    """The roster of the students within the filter, and then the numbers behind it."""
    exploration, book = view.exploration, view.book
    result, rows = exploration.result, exploration.rows_in_filter
    found = {
        "Finding": result.verdict.headline if result.verdict else "Not compared with chance",
        "Clusters shown": str(exploration.solution.k),
    }
    return {
        "Roster": [column.at(rows) for column in (*roster(view), *_memberships(view))],
        "Profiles": profile_columns(view),
        "Curves": _curves(view),
        **method_sheets(view),
        "Set aside": set_aside_columns(view.book, result.set_aside),
        "About": about(book, result, found),
    }


def profile_columns(view: View) -> list[Column]:
    """A row a cluster, and one for the whole class."""
    profiles = view.exploration.profiles
    return [
        Column("Cluster", [*view.names, "Whole class"]),
        Column("Students", np.array([*profiles.sizes, sum(profiles.sizes)])),
        Column("Description", [*profiles.descriptions, ""]),
        *(
            Column(
                item_heading(item),
                np.append(profiles.means[:, column], profiles.class_means[column]).round(4),
            )
            for column, item in enumerate(profiles.items)
        ),
    ]


def as_text(view: View) -> str:
    """For the terminal."""
    exploration = view.exploration
    result, profiles = exploration.result, exploration.profiles
    parts = []
    if result.reason:
        parts.append(f"Algorithm: {exploration.method.title}. {result.reason}")
    if result.verdict:
        parts.append(f"{result.verdict.headline}\n{result.verdict.explanation}")
    for cluster, name in enumerate(view.names):
        rows = np.flatnonzero(exploration.solution.labels == cluster)
        members = "; ".join(view.book.students[row] for row in rows[:20]) + ("; …" if len(rows) > 20 else "")
        parts.append(
            f"{name}, {counted(len(rows), 'student')}. {profiles.descriptions[cluster]}\n  {members}"
        )
    return framed(view.book, result, result.set_aside, *parts, *method_text(view), text_table(_curves(view)))


def _memberships(view: View) -> list[Column]:
    shares = view.exploration.solution.memberships
    if shares is None:
        return []
    return [
        Column(f"Membership of {name}", shares[:, at].astype(float).round(4))
        for at, name in enumerate(view.names)
    ]


def _curves(view: View) -> list[Column]:
    solutions = view.exploration.result.solutions
    columns = (
        Column(heading, np.array([getattr(solution, name) for solution in solutions], dtype=float))
        for name, heading in _CURVE.items()
    )
    return [column for column in columns if not np.isnan(column.values).all()]
