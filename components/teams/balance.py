"""How evenly the teams came out."""

import numpy as np

from components.chart import Chart
from components.tables import Column, number
from components.theme import ACCENT, NEUTRAL, axis, colour, figure
from core.classroom.teams.arrangement import Arrangement
from core.sampling import sample_rows

_MOST_TEAMS = 200
_MOST_TICKS = 30


def balance_chart(teams: Arrangement) -> Chart | None:
    """Each team's average, on a line from its lowest member to its highest. None without marks."""
    if teams.balance is None:
        return None
    drawn = sample_rows(teams.count, _MOST_TEAMS)
    drawn = drawn[~np.isnan(teams.team_percents[1, drawn])]
    lowest, means, highest = teams.team_percents[:, drawn].round(1).tolist()
    places, names = list(range(1, len(drawn) + 1)), [teams.names[team] for team in drawn.tolist()]
    body = [
        [name, int(size), *map(number, values)]
        for name, size, *values in zip(names, teams.sizes[drawn], means, lowest, highest, strict=True)
    ]
    few, average = len(drawn) <= _MOST_TICKS, round(float(np.nanmean(teams.percents)), 1)
    spans = {
        "name": "From lowest member to highest",
        "x": [end for place in places for end in (place, place, None)],
        "y": [end for ends in zip(lowest, highest, strict=True) for end in (*ends, None)],
        "mode": "lines",
        "line": {"color": colour(0, 0.3), "width": 8 if few else 2},
        "hoverinfo": "skip",
    }
    level = {
        "name": "Class average",
        "x": [0.5, len(drawn) + 0.5],
        "y": [average] * 2,
        "mode": "lines",
        "line": {"color": NEUTRAL, "width": 1.5, "dash": "dash"},
        "hoverinfo": "skip",
    }
    dots = {
        "name": "Team average",
        "x": places,
        "y": means,
        "mode": "markers",
        "marker": {"color": ACCENT, "size": 12 if few else 5},
        "hovertext": [
            f"{name}: {mean}%, members from {low}% to {high}%" for name, _, mean, low, high in body
        ],
        "hoverinfo": "text",
    }
    step = len(drawn) // _MOST_TICKS + 1
    across = axis("Team", tickvals=places[::step], ticktext=(drawn[::step] + 1).tolist(), showgrid=False)
    sentence = teams.balance.sentence(teams.options.mode)
    if teams.count > _MOST_TEAMS:
        sentence += (
            f" The chart shows a random {_MOST_TEAMS} of the teams, and the XLSX download has them all."
        )
    return Chart(
        figure(
            [spans, level, dots], xaxis=across, yaxis=axis("Average mark", ticksuffix="%"), showlegend=True
        ),
        sentence,
        ["Team", "Students", "Average %", "Lowest member %", "Highest member %"],
        body,
    )


def averages_sentence(teams: Arrangement) -> str:
    lowest, means, highest = teams.team_percents
    return (
        f"Team averages run from {np.nanmin(means):.0f}% to {np.nanmax(means):.0f}%. In a typical team, "
        f"{np.nanmedian(highest - lowest):.0f} percentage points separate the lowest member from the highest."
    )


def balance_columns(teams: Arrangement) -> list[Column]:
    """A row a team."""
    lowest, means, highest = teams.team_percents.round(1)
    return [
        Column("Team", teams.names),
        Column("Students", teams.sizes),
        Column("Average %", means),
        Column("Lowest member %", lowest),
        Column("Highest member %", highest),
    ]
