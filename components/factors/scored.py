"""Latent class factors and exponential-family PCA: their curves, loadings and scores."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart
from components.controls import card, fold, small_table
from components.curves import line_over_k, over_k
from components.factors.loadings import loading_table
from components.tables import Column, fixed, percent
from components.theme import NEUTRAL, axis, colour
from core.factors.epca.result import Components
from core.factors.lcfa.result import LatentFactors
from core.factors.scored import ScoredResult

_TREATED_AS = {
    "binary": "Two answers",
    "nominal": "Answers in no set order",
    "ordinal": "Answers from low to high",
    "bands": "Marks cut into bands",
    "gaussian": "Marks (Gaussian)",
    "bernoulli": "Right or wrong (Bernoulli)",
    "poisson": "Counts (Poisson)",
}


def numbered(noun: str, k: int) -> list[str]:
    """The names of the factors or components."""
    return [f"{noun} {number}" for number in range(1, k + 1)]


def treatment_columns(result: ScoredResult[Any]) -> list[Column]:
    """How each item was taken."""
    return [Column("Item", result.items), Column("Taken as", [_TREATED_AS[own] for own in result.treated_as])]


def loadings_card(result: ScoredResult[Any], k: int, noun: str, sentence: str, *more: Any) -> Component:
    """The loading table, and how each item was taken."""
    solution, treatment = result.solution(k), treatment_columns(result)
    return card(
        "Loadings",
        html.P(sentence, className="sentence"),
        loading_table(
            solution.loadings, result.items, numbered(noun, k), extra={"Explained": solution.explained}
        ),
        *more,
        fold("How each item was taken", _as_table(treatment)),
    )


def bic_chart(result: LatentFactors, k: int) -> Chart:
    """BIC for each number of factors, against that of unrelated items."""
    solutions = result.solutions
    ks = [each.k for each in solutions]
    traces = [
        line_over_k("BIC", ks, [each.bic for each in solutions], colour(0)),
        line_over_k("Unrelated items", ks, [result.unrelated_bic] * len(ks), NEUTRAL, "dash", "line-ew"),
    ]
    best = min(solutions, key=lambda each: each.bic)
    sentence = (
        f"Lower is better. BIC weighs fit against the number of parameters, and is lowest at k = {best.k}."
    )
    if best.bic >= result.unrelated_bic:
        sentence += " It is lower still with no factor at all."
    head = ["k", "BIC", "AIC", "Log-likelihood", "Parameters", "Starts that reached it"]
    body = [
        [each.k, *map(fixed, (each.bic, each.aic, each.log_likelihood)), each.parameters, each.starts_at_best]
        for each in solutions
    ]
    return Chart(over_k(traces, ks, k, axis("BIC"), "factors"), sentence, head, body)


def level_columns(result: LatentFactors, k: int) -> list[Column]:
    """The chance of each answer at each factor's lower and higher level."""
    chances = result.solution(k).chances
    return [
        Column("Item", [item for item, own in zip(result.items, result.answers, strict=True) for _ in own]),
        Column("Answer", [answer for own in result.answers for answer in own]),
        *(
            Column(f"{name}, {level}", chances[high, :, factor].round(4))
            for factor, name in enumerate(numbered("Factor", k))
            for high, level in enumerate(("lower", "higher"))
        ),
    ]


def latent_loadings(result: LatentFactors, k: int) -> Component:
    """With what the levels mean."""
    shares = zip(numbered("Factor", k), result.solution(k).share_high, strict=True)
    sentence = (
        "A loading is an item's correlation with a factor. At the higher level: "
        f"{', '.join(f'{percent(share)} of the class on {name}' for name, share in shares)}. "
        "The download has each student's chance of being there."
    )
    levels = fold("How likely each answer is at each level", _as_table(level_columns(result, k)))
    return loadings_card(result, k, "Factor", sentence, levels)


def deviance_chart(result: Components, k: int) -> Chart:
    """Deviance explained for each number of components, in the fit and on hidden marks."""
    solutions = result.solutions
    ks = [each.k for each in solutions]
    fitted = [100 * each.deviance_explained for each in solutions]
    traces = [line_over_k("Marks in the fit", ks, fitted, NEUTRAL, "dash", "square")]
    sentence = "More components tend to account for more of the marks that they were fitted to."
    if hidden := [100 * each.held_out for each in solutions if each.held_out is not None]:
        traces.append(line_over_k("Hidden marks", ks, hidden, colour(0)))
        sentence += " Only the line for hidden marks shows whether they find anything real."
    body = [
        [each.k, percent(each.deviance_explained), percent(each.held_out), fixed(each.penalty)]
        for each in solutions
    ]
    up = axis("Deviance explained", ticksuffix="%", rangemode="tozero")
    return Chart(
        over_k(traces, ks, k, up, "components"), sentence, ["k", "In the fit", "Hidden", "Penalty"], body
    )


def component_loadings(result: Components, k: int) -> Component:
    """With a word on any component that came to nothing."""
    sentence = "A loading is an item's correlation with a component. The download has each student's scores."
    if not np.abs(result.solution(k).loadings).max(axis=0).all():
        sentence += " A column of zeros is a component for which the marks give no support."
    return loadings_card(result, k, "Component", sentence)


def _as_table(columns: list[Column]) -> Component:
    cells = (
        [percent(value) for value in np.asarray(each.values)] if each.is_numeric else each.values
        for each in columns
    )
    return small_table([each.heading for each in columns], list(zip(*cells, strict=True)))
