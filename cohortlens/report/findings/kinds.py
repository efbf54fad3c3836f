"""Kinds of learner, or no sign of any."""

import re
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from cohortlens.report.clusters import profile_columns, roster
from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source, is_technical
from cohortlens.report.spreadsheets import Sheets
from components.chart import Chart
from components.clustering.curves import look_alike_chart
from components.clustering.profiles import profile_chart
from components.clustering.view import View
from components.clustering.voronoi import voronoi_chart
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.clustering.exploration import Exploration
from core.clustering.result import Clustering
from core.gradebook.model import counted

_MOST_LINES = 4


def find(source: Source, result: Clustering) -> Finding:
    exploration = Exploration(source.book, result)
    names = zip(exploration.cluster_keys, exploration.default_names, strict=True)
    view = View(exploration, source.book, tuple(source.renames.get(*pair) for pair in names))
    verdict, profiles = result.verdict, exploration.profiles
    reasons = verdict.explanation if verdict else "They may be slices of one continuous spread."
    first, *more = re.split(r"(?<=\.) (?=[A-Z])", reasons)
    explanation = " ".join([first, *filterfalse(is_technical, more)])
    shown = list(range(len(view.names)))
    if source.nameless:
        shown = _large_enough(profiles.sizes)
        explanation += " Small groups are not described." * (len(shown) < len(view.names))
        thin = (profiles.counts < SMALLEST_GROUP) | ~np.isin(range(len(view.names)), shown)[:, None]
        # With the class's average, those shown would give away that of a few others, so one more goes.
        rest = (profiles.counts * thin).sum(axis=0)
        telling = np.flatnonzero((rest > 0) & (rest < SMALLEST_GROUP))
        thin[np.where(thin, np.inf, profiles.counts).argmin(axis=0)[telling], telling] = True
        exploration.profiles = replace(
            profiles,
            means=np.where(thin, np.nan, profiles.means),
            gaps=np.where(thin, np.nan, profiles.gaps),
            class_means=np.where(profiles.counts.sum(axis=0) < SMALLEST_GROUP, np.nan, profiles.class_means),
        )

    def figures() -> dict[str, Chart | None]:
        return {
            "Profiles": profile_chart(view) if shown else None,
            "Against classes without groups": look_alike_chart(result, result.k),
        }

    def tables() -> Sheets:
        columns = [column.at(np.array(shown, np.int64)) for column in profile_columns(view)[:3]]
        columns[0] = replace(columns[0], heading=exploration.noun)
        if source.nameless:
            return {f"{exploration.noun}s": columns}
        rows = exploration.rows_in_filter
        rows = rows[np.argsort(exploration.solution.labels[rows] % (result.k + 1), kind="stable")]
        identifiers = source.book.identifiers.items()
        ids = [Column(heading, ids) for heading, ids in identifiers if ids != source.book.students][:1]
        student, *rest = roster(view)[:3]
        return {
            f"{exploration.noun}s": columns,
            "Roster": [column.at(rows) for column in (student, *ids, *rest)],
            "Set aside": set_aside_columns(source.book, result.set_aside),
        }

    ks = [solution.k for solution in result.solutions]
    method = f"Students were clustered by {exploration.method.title}, with k from {ks[0]} to {ks[-1]}"
    if verdict and verdict.look_alikes:
        method += f", and the class was compared with {verdict.look_alikes} simulated ones without groups"
    return Finding(
        verdict.headline if verdict else f"{counted(result.k, 'cluster')}, not compared with chance.",
        explanation,
        f"{method}.",
        None if source.nameless else replace(voronoi_chart(view, None, None), height=390),
        [
            (f"{view.names[at]}, {counted(profiles.sizes[at], 'student')}", profiles.descriptions[at])
            for at in shown[:_MOST_LINES]
        ],
        [*result.cautions, *filter(is_technical, more)],
        figures,
        tables,
    )


def _large_enough(sizes: tuple[int, ...]) -> list[int]:
    """The class's average would give a lone small cluster away, so those left out must add up to a group."""
    order, hidden = sorted(range(len(sizes)), key=lambda at: sizes[at]), 0
    while order and (sizes[order[0]] < SMALLEST_GROUP or 0 < hidden < SMALLEST_GROUP):
        hidden += sizes[order.pop(0)]
    return sorted(order)
