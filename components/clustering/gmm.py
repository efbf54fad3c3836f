"""A Gaussian mixture's ellipses, its shapes by BIC, and its outliers."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.overlap import chance_bars, overlap_cards
from components.clustering.view import View
from components.curves import line_over_k, over_k
from components.tables import Column, item_heading, number, percent
from components.theme import at_points, axis, colour, figure, literal, shape
from core.arrays import Floats
from core.clustering.gmm import SHAPES
from core.clustering.result import Clustering
from core.gradebook.model import counted
from core.sampling import sample_rows

_MOST_POINTS = 1_000
_MOST_IN_LEGEND = 12
_RINGS = (0.5, 0.9)  # shares of a cluster
_FIGURES = {
    "parameters": "Parameters",
    "distortion": "Distortion",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
}


def cards(view: View) -> list[Component]:
    charts = {
        ("ellipses", "Centre and reach of each cluster"): ellipse_chart(view),
        ("shapes", "BIC by shape"): shape_chart(view.exploration.result, view.exploration.solution.k),
        ("outliers", "Outliers"): outlier_chart(view),
    }
    drawn = [chart_card(*naming, chart=chart) for naming, chart in charts.items() if chart]
    return [html.Div([*drawn, *overlap_cards(view)], className="mixture-cards")]


def sheets(view: View) -> dict[str, list[Column]]:
    exploration, rows = view.exploration, _by_shape(view.exploration.result)
    fitted = exploration.solution.by_cluster
    return {
        "Shapes": [
            Column("k", np.array([k for k, _, _ in rows], float)),
            Column("Shape", [name for _, name, _ in rows]),
            *(
                Column(heading, np.array([row[2][key] for row in rows], float))
                for key, heading in _FIGURES.items()
            ),
        ],
        "Centres and spreads": [
            Column("Item", [item_heading(item) for item in exploration.profiles.items]),
            *(
                Column(f"{name}: {what}", fitted[key][cluster].round(4))
                for cluster, name in enumerate(view.names)
                for key, what in (("means", "mean"), ("deviations", "standard deviation"))
            ),
        ],
    }


def ellipse_chart(view: View) -> Chart:
    """The fitted Gaussians on the plane of the map, or as bell curves where there is one item."""
    exploration = view.exploration
    prepared, solution, basis = exploration.prepared, exploration.solution, exploration.plane.basis
    fitted, items, points = solution.by_cluster, exploration.profiles.items, exploration.picture().points
    toward = basis / prepared.spread[:, None]
    centres = (fitted["means"] - prepared.centre) @ toward
    if "covariances" in fitted:
        spreads = toward.T @ fitted["covariances"] @ toward
    else:
        spreads = toward.T @ (fitted["deviations"][:, :, None] ** 2 * toward)

    noun, drawn = exploration.noun.lower(), sample_rows(len(points), _MOST_POINTS)
    traces = []
    for cluster, (centre, spread) in enumerate(zip(centres, spreads, strict=True)):
        lines = (
            _rings(centre, spread) if len(items) > 1 else [_bell(centre, spread, fitted["weights"][cluster])]
        )
        traces += [
            at_points(line)
            | {"mode": "lines", "fill": "toself", "hoverinfo": "skip", "showlegend": False}
            | {"fillcolor": colour(cluster, 0.1), "line": {"color": colour(cluster), "width": 1.3}}
            for line in lines
        ]
    for cluster, name in [*enumerate(view.names), (-1, "Outlier")]:
        members = drawn[exploration.labels[drawn] == cluster]
        rows = prepared.rows[members].tolist()
        marker = {
            "color": colour(cluster, 0.85 if view.cluster in (None, cluster) else 0.25),
            "symbol": shape(cluster) if cluster >= 0 else "x",
            "size": 8 if len(drawn) <= 100 or cluster < 0 else 5,
        }
        traces += [
            at_points(points[members])
            | {"name": literal(name, 24), "mode": "markers", "marker": marker, "hoverinfo": "text"}
            | {"hovertext": [literal(view.book.students[row]) for row in rows]}
            | {"customdata": [["student", {"row": row}] for row in rows]}
        ] * bool(rows)

    sentence = f"Seen as on the map, the inner ring should hold half of a {noun}, and the outer nine in ten."
    if len(items) == 1:
        sentence = f"Each bell curve shows how a {noun}'s marks are spread."
    sentence += f" Shape: {SHAPES[solution.facts['covariance']].lower()}."
    if len(drawn) < len(points):
        sentence += f" A random {len(drawn):,} of the {len(points):,} students are drawn."
    bare = {"showgrid": False, "showticklabels": False}
    body = [
        [name, percent(weight), *(number(value, 2) for value in (*centre, *np.sqrt(spread.diagonal())))]
        for name, weight, centre, spread in zip(view.names, fitted["weights"], centres, spreads, strict=True)
    ]
    head = [exploration.noun, "Share", "Centre, across", "Centre, up", "Radius, across", "Radius, up"]
    drawing = figure(traces, xaxis=bare, yaxis=bare, showlegend=solution.k <= _MOST_IN_LEGEND)
    return Chart(drawing, sentence, head, body, 340)


def shape_chart(result: Clustering, k: int) -> Chart | None:
    """BIC by k, a line for each shape that the class is large enough for."""
    rows = _by_shape(result)
    if not rows:
        return None
    traces = []
    for place, (name, words) in enumerate(SHAPES.items()):
        if own := {each: figures["bic"] for each, which, figures in rows if which == name}:
            traces.append(
                line_over_k(words, list(own), list(own.values()), colour(place), symbol=shape(place))
            )
    best_k, best, _ = min(rows, key=lambda row: round(row[2]["bic"], 2))
    sentence = (
        f"Lower is better: BIC prefers {counted(best_k, 'cluster')} of the shape “{SHAPES[best].lower()}”."
    )
    if len(rows) < len(SHAPES) * len(result.solutions) and result.recipe.options.get("covariance") == "auto":
        sentence += " A shape is left out where there are too few students to measure it."
    body = [[each, SHAPES[name], *(number(figures[key]) for key in _FIGURES)] for each, name, figures in rows]
    ks = [solution.k for solution in result.solutions]
    return Chart(over_k(traces, ks, k, axis("BIC")), sentence, ["k", "Shape", *_FIGURES.values()], body, 340)


def outlier_chart(view: View) -> Chart | None:
    """The students who are likelier to be outliers than to belong to any cluster, the clearest first."""
    exploration = view.exploration
    memberships, rows = exploration.solution.memberships, exploration.prepared.rows[exploration.labels < 0]
    if memberships is None or not len(rows):
        return None
    chances = (1 - memberships.sum(axis=1)).clip(0)
    sentence = (
        f"{counted(len(rows), 'student')} fit{'s' * (len(rows) == 1)} no {exploration.noun.lower()}, and "
        f"{'is' if len(rows) == 1 else 'are'} listed as not placed. Click a bar to see the marks."
    )
    series = {-1: chances} | dict(enumerate(memberships.T))
    return chance_bars(view, rows[np.argsort(-chances[rows], kind="stable")], series, sentence)


def _by_shape(result: Clustering) -> list[tuple[int, str, dict[str, float]]]:
    return [
        (solution.k, name, solution.facts["shapes"][name])
        for solution in result.solutions
        for name in SHAPES
        if name in solution.facts["shapes"]
    ]


def _rings(centre: Floats, spread: Floats) -> list[Floats]:
    variances, axes = np.linalg.eigh(spread)
    angles = np.linspace(0, 2 * np.pi, 49)
    circle = (np.column_stack([np.cos(angles), np.sin(angles)]) * np.sqrt(variances.clip(0))) @ axes.T
    return [centre + np.sqrt(-2 * np.log(1 - share)) * circle for share in _RINGS]


def _bell(centre: Floats, spread: Floats, weight: float) -> Floats:
    steps, deviation = np.linspace(-3.5, 3.5, 49), np.sqrt(spread[0, 0])
    return np.column_stack([centre[0] + deviation * steps, weight / deviation * np.exp(-(steps**2) / 2)])
