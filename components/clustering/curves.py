"""The curves over k. A click on any of them picks that k."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.chart import Chart
from components.curves import line_over_k, over_k
from components.tables import number, percent
from components.theme import ACCENT, NEUTRAL, axis, colour
from core.clustering.result import Clustering, best_k

_NAMES = {"bic": "BIC", "aic": "AIC", "silhouette": "the silhouette"}


def elbow_chart(result: Clustering, k: int) -> Chart | None:
    """Distortion by k, beside what randomly placed centres achieve."""
    shown = result.solution(k)
    if shown.distortion is None:
        return None
    ks, distortions, baselines = (_along(result, name) for name in ("k", "distortion", "baseline"))
    restarts = [
        (solution.k, solution.distortion * (1 + excess))
        for solution in result.solutions
        for excess in sorted({round(excess, 3) for excess in solution.restarts})
        if excess and solution.distortion
    ]
    traces = [line_over_k("This class", ks, distortions, ACCENT)]
    if restarts:
        across, up = zip(*restarts, strict=True)
        marker = {"symbol": "line-ew", "size": 9, "line": {"width": 1, "color": colour(0, 0.5)}}
        traces.insert(
            0,
            {
                "name": "Other restarts",
                "x": across,
                "y": up,
                "mode": "markers",
                "marker": marker,
                "hoverinfo": "skip",
            },
        )
    if shown.baseline is not None:
        traces.append(line_over_k("Random centres", ks, baselines, NEUTRAL, dash="dash", symbol="square"))
    sentence = (
        "Distortion is how far students lie from their centre. It always falls as k grows: look for a bend."
    )
    table = {"k": ks, "Distortion": list(map(number, distortions))}
    if shown.baseline is not None:
        table["Random centres"] = list(map(number, baselines))
    if any(runs := _along(result, "restarts")):
        table["Restarts at the best"] = [
            f"{sum(excess < 1e-4 for excess in each)} of {len(each)}" if each else "–" for each in runs
        ]
        table["Worst is higher by"] = [percent(max(each, default=None)) for each in runs]
    head, rows = list(table), list(zip(*table.values(), strict=True))
    return Chart(
        over_k(traces, ks, k, axis("Distortion: spread within clusters", rangemode="tozero")),
        sentence,
        head,
        rows,
    )


def criteria_chart(result: Clustering, k: int) -> Chart | None:
    """BIC and AIC by k, each with its best k marked."""
    if best_k(result.solutions, "bic") is None:
        return None
    ks = _along(result, "k")
    traces = [
        line_over_k("BIC", ks, _along(result, "bic"), colour(0)),
        line_over_k("AIC", ks, _along(result, "aic"), colour(1), dash="dot", symbol="square"),
        _best_marks(result, ["bic", "aic"]),
    ]
    preferred = " and ".join(
        f"{_NAMES[name]} prefers {best_k(result.solutions, name)}" for name in ("bic", "aic")
    )
    sentence = f"These weigh fit against the number of clusters, and lower is better: {preferred}."
    compared = result.verdict and result.verdict.comparison
    by_bic, by_aic = (best_k(result.solutions, name) or 0 for name in ("bic", "aic"))
    if compared and result.distinct_groups and by_bic < result.k:
        sentence += " BIC can miss groups where there are many items for few students."
    elif compared and max(by_bic, by_aic) > (result.k if result.distinct_groups else 1):
        sentence += " Both tend to count slices of one continuous spread as groups, so trust the look-alikes."
    rows = [[each.k, *map(number, (each.bic, each.aic, each.log_likelihood))] for each in result.solutions]
    return Chart(
        over_k(traces, ks, k, axis("Misfit, with a cost for each cluster")),
        sentence,
        ["k", "BIC", "AIC", "Log-likelihood"],
        rows,
    )


def silhouette_chart(result: Clustering, k: int) -> Chart | None:
    """The mean silhouette by k."""
    best = best_k(result.solutions, "silhouette")
    if best is None:
        return None
    ks, widths = _along(result, "k"), _along(result, "silhouette")
    traces = [
        line_over_k("Mean silhouette", ks, widths, ACCENT, decimals=2),
        _best_marks(result, ["silhouette"]),
    ]
    sentence = (
        "How much nearer students are to their own cluster than to the next. Higher is better: it "
        f"prefers {best}."
    )
    if result.distinct_groups is False:
        sentence += " It cannot answer “no groups”, so it always prefers some split."
    elif result.verdict and result.verdict.groups and best != result.k:
        sentence += " It favours the widest gap, and can miss smaller ones that the look-alikes confirm."
    rows = [[each, number(width, 3)] for each, width in zip(ks, widths, strict=True)]
    return Chart(
        over_k(traces, ks, k, axis("Silhouette: how well apart", rangemode="tozero")),
        sentence,
        ["k", "Silhouette"],
        rows,
    )


def look_alike_chart(result: Clustering, k: int) -> Chart | None:
    """The class against simulated classes that are like it in everything but groups."""
    if not result.verdict or not result.verdict.comparison:
        return None
    points = result.verdict.comparison
    ks = [point.k for point in points]
    own, low, typical, high = (
        [100 * getattr(point, name) for point in points] for name in ("explained", "low", "typical", "high")
    )
    # Drawn as leads over the typical look-alike: on the full scale the band would be a hairline.
    lead, lower, upper = (np.subtract(values, typical).tolist() for values in (own, low, high))
    band = {
        "name": "Look-alikes without groups",
        "x": ks + ks[::-1],
        "y": upper + lower[::-1],
        "fill": "toself",
        "fillcolor": colour(-1, 0.28),
        "mode": "lines",
        "line": {"width": 0 if len(ks) > 1 else 12, "color": colour(-1, 0.28)},
        "hoverinfo": "skip",
    }
    sentence = (
        f"The same search was run on {result.verdict.look_alikes} simulated classes with marks like these "
        "but no groups. Real groups lift the line clearly above their grey band."
    )
    if result.verdict.criterion == "links":
        sentence += (
            " It shows how much easier the links between alike students are to cut into k than further."
        )
    rows = [
        [each, *(f"{number(value)}%" for value in values)]
        for each, *values in zip(ks, own, typical, low, high, strict=True)
    ]
    head = ["k", "This class", "Typical look-alike", "Look-alikes from", "Look-alikes to"]
    measure = "Ease of the cut" if result.verdict.criterion == "links" else "Spread explained"
    up = axis(f"{measure}, beyond chance", ticksuffix="%", zeroline=True, zerolinecolor=NEUTRAL)
    return Chart(over_k([band, line_over_k("This class", ks, lead, ACCENT)], ks, k, up), sentence, head, rows)


def _along(result: Clustering, name: str) -> list[Any]:
    return [getattr(solution, name) for solution in result.solutions]


def _best_marks(result: Clustering, criteria: Sequence[str]) -> dict[str, Any]:
    bests = [result.solution(best_k(result.solutions, name)) for name in criteria]
    return {
        "name": "Best",
        "x": [solution.k for solution in bests],
        "y": [getattr(solution, name) for solution, name in zip(bests, criteria, strict=True)],
        "mode": "markers",
        "marker": {"size": 18, "symbol": "circle-open", "color": colour(2), "line": {"width": 2}},
        "hoverinfo": "skip",
    }
