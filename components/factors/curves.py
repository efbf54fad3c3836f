"""The curves that show how many factors there are. A click on one picks that k."""

from components.chart import Chart
from components.curves import line_over_k, over_k
from components.tables import number, percent
from components.theme import ACCENT, NEUTRAL, axis, colour
from core.factors.exploratory.result import Factoring
from core.gradebook.model import counted

_FEWEST_SHOWN = 10  # eigenvalues
_FLAT = 0.005  # of R-squared


def scree_chart(result: Factoring, k: int) -> Chart:
    """The eigenvalues, beside parallel analysis's limits."""
    fitted = [solution.k for solution in result.solutions]
    ks = list(range(1, min(max(_FEWEST_SHOWN, fitted[-1] + 2), len(result.eigenvalues)) + 1))
    values = result.eigenvalues[: len(ks)].tolist()
    traces = [line_over_k("This class", ks, values, ACCENT, decimals=2)]
    sentence = "An eigenvalue is how many items' worth of variation one more factor could sum up."
    limits = [None] * len(ks)
    if result.chance is not None and result.verdict:
        limits = result.chance[: len(ks)].tolist()
        traces.append(
            line_over_k("Shuffled marks (95th percentile)", ks, limits, NEUTRAL, "dash", "square", 2)
        )
        passed = counted(result.verdict.parallel, "factor") if result.verdict.parallel else "none"
        if result.verdict.kind != "too_few":
            sentence += f" Parallel analysis counts {passed} above chance."
    for trace in traces:
        trace["customdata"] = [
            pick if each in fitted else None for each, pick in zip(ks, trace["customdata"], strict=True)
        ]
    rows = [
        [each, number(value, 3), number(limit, 3)]
        for each, value, limit in zip(ks, values, limits, strict=True)
    ]
    drawn = over_k(traces, ks, k, axis("Eigenvalue", rangemode="tozero"), "factors")
    return Chart(drawn, sentence, ["k", "Eigenvalue", "Shuffled marks"], rows)


def r_squared_chart(result: Factoring, k: int) -> Chart:
    """R-squared in the class itself, and for students whom the model has not seen."""
    ks = [solution.k for solution in result.solutions]
    fitted = [solution.r_squared for solution in result.solutions]
    unseen = [solution.cross_validated for solution in result.solutions]
    traces = [line_over_k("In this class", ks, fitted, ACCENT, decimals=2)]
    sentence = "R-squared is the share of the marks' variation that the factors account for."
    if known := {each: value for each, value in zip(ks, unseen, strict=True) if value is not None}:
        traces.append(line_over_k("Cross-validated", ks, unseen, colour(1), "dot", "square", 2))
        best = max(known.values())
        peak = min(each for each, value in known.items() if value >= best - _FLAT)
        if best <= 0:
            sentence += " For unseen students, no number of factors predicts better than the class's average."
        elif len(known) > 1:
            sentence += f" For unseen students, prediction is best with {counted(peak, 'factor')}."
    # A model that is far too large can predict so badly that it would flatten the rest.
    lowest = max(min([0, *known.values()]), -0.5)
    up = axis("R-squared", range=[lowest - 0.03, max(fitted) + 0.06])
    rows = [[each, percent(own), percent(other)] for each, own, other in zip(ks, fitted, unseen, strict=True)]
    return Chart(over_k(traces, ks, k, up, "factors"), sentence, ["k", "R-squared", "Cross-validated"], rows)
