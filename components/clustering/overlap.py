"""The students whom a mixture cannot place in one cluster for certain."""

import numpy as np
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.view import View
from components.tables import percent
from components.theme import axis, colour, figure, glyph, literal
from core.arrays import Floats, Ints
from core.gradebook.model import counted

_SECOND_CHANCE = 0.2
_MOST_BARS = 15
_MOST_LISTED = 200


def overlap_cards(view: View) -> list[Component]:
    """No card if everyone's cluster is clear."""
    chart = overlap_chart(view)
    title = f"Students between two {view.exploration.noun.lower()}s"
    return [chart_card("overlap", title, chart=chart)] if chart else []


def overlap_chart(view: View) -> Chart | None:
    """The chances of those who may well belong to a second cluster, the most divided first."""
    solution = view.exploration.solution
    if solution.k == 1 or solution.memberships is None:
        return None
    placed = np.flatnonzero(solution.labels >= 0)
    second = np.sort(solution.memberships[placed], axis=1)[:, -2]
    rows = placed[np.argsort(-second, kind="stable")[: np.count_nonzero(second >= _SECOND_CHANCE)]]
    if not len(rows):
        return None
    sentence = (
        f"{counted(len(rows), 'student')} of {len(placed):,} {'has' if len(rows) == 1 else 'have'} at least "
        f"a one in five chance of belonging to a second {view.exploration.noun.lower()}."
    )
    series = {cluster: solution.memberships[:, cluster] for cluster in range(solution.k)}
    return chance_bars(view, rows, series, sentence)


def chance_bars(view: View, rows: Ints, series: dict[int, Floats], sentence: str) -> Chart:
    """A bar for each of the first `rows`. `series` has everyone's chances by cluster, or -1 for none."""
    drawn, names = rows[:_MOST_BARS].tolist(), [*view.names, "Outlier"]
    signs = [*map(glyph, range(len(view.names))), ""]
    students = [literal(view.book.students[row], 30) for row in drawn]
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": f"{signs[cluster]} {literal(names[cluster], 24)}",
            "x": chances[drawn].astype(float).round(3).tolist(),
            "text": [
                f"{signs[cluster]} {percent(chance)}" * bool(chance >= 0.15) for chance in chances[drawn]
            ],
            "textposition": "inside",
            "textfont": {"color": "#000000"},
            "marker": {"color": colour(cluster)},
            "hovertext": [
                f"{student}<br>{literal(names[cluster])}: {percent(chance)}"
                for student, chance in zip(students, chances[drawn], strict=True)
            ],
            "hoverinfo": "text",
            "customdata": [["student", {"row": row}] for row in drawn],
        }
        for cluster, chances in series.items()
        if chances[drawn].max() >= 0.005
    ]
    if len(drawn) < len(rows):
        sentence += f" The first {len(drawn)} are drawn."
    drawing = figure(
        traces,
        barmode="stack",
        bargap=0.25,
        showlegend=True,
        legend={"traceorder": "normal"},
        xaxis=axis("Chance of belonging", tickformat=".0%", range=[0, 1]),
        yaxis={
            "tickvals": list(range(len(drawn))),
            "ticktext": [f"{student}  " for student in students],
            "autorange": "reversed",
            "showgrid": False,
        },
    )
    body = [
        [view.book.students[row], *(percent(chances[row]) for chances in series.values())]
        for row in rows[:_MOST_LISTED].tolist()
    ]
    return Chart(
        drawing, sentence, ["Student", *(names[cluster] for cluster in series)], body, 100 + 26 * len(drawn)
    )
