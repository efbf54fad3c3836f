"""Who lies between fuzzy clusters."""

import numpy as np
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.view import View
from components.tables import number, percent
from components.theme import axis, colour, figure, literal
from core.gradebook.model import counted
from core.sampling import sample_rows

_MOST_BARS = 120
_MOST_LISTED = 100
_TORN = 0.5  # a second membership of at least this share of the first


def cards(view: View) -> list[Component]:
    return [chart_card("memberships", "Memberships", chart=membership_chart(view))] * (len(view.names) > 1)


def membership_chart(view: View) -> Chart:
    """A stacked bar a student, by cluster and then from the firmest down."""
    solution, rows = view.exploration.solution, view.exploration.prepared.rows
    assert solution.memberships is not None
    shares = solution.memberships[rows]
    ranked = np.sort(shares, axis=1)
    second = ranked[:, -2] if solution.k > 1 else np.zeros(len(rows))
    drawn = sample_rows(len(rows), _MOST_BARS)
    drawn = drawn[np.lexsort((-ranked[drawn, -1], solution.labels[rows[drawn]]))]
    traces = [
        {
            "type": "bar",
            "name": literal(name, 24),
            "y": shares[drawn, cluster].astype(float).round(3).tolist(),
            "marker": {"color": colour(cluster)},
            "hovertext": [
                f"{literal(view.book.students[row])}<br>{literal(name)}: {percent(share)}"
                for row, share in zip(rows[drawn], shares[drawn, cluster], strict=True)
            ],
            "hoverinfo": "text",
            "customdata": [["student", {"row": row}] for row in rows[drawn].tolist()],
        }
        for cluster, name in enumerate(view.names)
    ]
    torn = np.flatnonzero(second >= _TORN * ranked[:, -1])
    sentence = (
        f"Each bar is a student, shared out between the {view.exploration.noun.lower()}s. With a second "
        f"share of at least half of their first: {counted(len(torn), 'student')}. "
        f"The fuzziness is {number(solution.facts['exponent'], 3)}."
    )
    if len(drawn) < len(rows):
        sentence += f" A random {len(drawn)} of the {len(rows):,} students are drawn."
    listed = np.argsort(ranked[:, -1] - second, kind="stable")[:_MOST_LISTED]
    body = [[view.book.students[rows[at]], *map(percent, shares[at])] for at in listed]
    layout = {
        "xaxis": axis("Students, from firm to in between", showticklabels=False, showgrid=False),
        "yaxis": axis("Membership", tickformat=".0%", range=[0, 1]),
    }
    drawing = figure(traces, barmode="stack", bargap=0.12, legend={"traceorder": "normal"}, **layout)
    return Chart(drawing, sentence, ["Student, most divided first", *view.names], body)
