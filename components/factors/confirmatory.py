"""A tested model on the page, and the table in which a model is put together."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.controls import ScriptedComponent, action, button, card, fold, line, named, small_table
from components.factors.loadings import loading_table
from components.factors.model_tables import fit_rows, parameter_columns
from components.factors.path_diagram import path_diagram
from components.tables import fixed
from components.theme import colour, figure, literal
from core.factors.confirmatory.result import Change, Confirmation
from core.gradebook.model import Item, shortened
from core.results import plain

_NOTABLE_RESIDUAL = 0.1
_RISK = 0.05  # of suggesting any change to a true model
_MOST_CHANGES = 6
_MOST_PAIRS = 20


class ModelBuilder(ScriptedComponent):
    """Drawn by assets/confirmatory.js, so that ticking an item needs no server."""

    _namespace = "cohortlensConfirmatory"
    _type = "ModelBuilder"


def model_builder(
    items: Sequence[Item], tested: Mapping[str, Any], starts: Mapping[str, Any], **properties: str
) -> Component:
    """`tested` and each of the named `starts` hold the options `model`, `linked` and `same_data`.

    A model that is to be tested goes to the store that the property `store` names.
    """
    listed = [[item.key, shortened(item.name, 56)] for item in items]
    return ModelBuilder(items=listed, tested=dict(tested), starts=list(starts.items()), **properties)


def model_cards(result: Confirmation) -> list[Any]:
    """The picture, and then the numbers."""
    loadings = np.where(result.loadings != 0, result.loadings, np.nan)
    estimates, residuals = parameter_columns(result), residual_chart(result)
    body = zip(
        estimates[0].values,
        *([fixed(value, 3) for value in np.asarray(each.values)] for each in estimates[1:]),
        strict=True,
    )
    how = "full-information maximum likelihood" if result.estimator == "fiml" else "maximum likelihood"
    return [
        chart_card("cfa-path", "The model", chart=path_diagram(result)),
        card(
            "How well it fits",
            small_table(["Measure", "Value", "How to read it"], fit_rows(result)),
            id="cfa-fit",
        ),
        html.Div(
            [
                chart_card("cfa-residuals", "What it misses", chart=residuals) if residuals else None,
                _changes(result),
            ],
            className="curves",
        ),
        card(
            "Loadings",
            html.P(f"Standardised, and estimated by {how}.", className="sentence"),
            loading_table(loadings, result.items, result.factors, extra={"Explained": result.communalities}),
            fold(
                "Every estimate, with its standard error",
                small_table([each.heading for each in estimates], list(body)),
            ),
        ),
    ]


def residual_chart(result: Confirmation) -> Chart | None:
    """How much more, or less, each pair of items goes together than the model says."""
    residuals, names = result.residuals, result.items
    pairs = np.argwhere(np.triu(np.isfinite(residuals), 1))
    if not len(pairs):
        return None
    gaps = residuals[tuple(pairs.T)]
    order = np.argsort(-np.abs(gaps))[:_MOST_PAIRS]
    body = [[f"{names[pairs[at, 0]]} and {names[pairs[at, 1]]}", fixed(gaps[at])] for at in order]
    limit = max(_NOTABLE_RESIDUAL, 2 / np.sqrt(result.students))
    sentence = (
        "Blue pairs go together more than the model says, and orange ones less. "
        f"Off by more than {limit:.2f}: {int((np.abs(gaps) > limit).sum()):,} of {len(gaps):,} pairs."
    )
    places, reach = list(range(len(names))), 3 * float(limit)
    every = slice(None, None, len(names) // 26 + 1)
    ticks = {
        "tickvals": places[every],
        "ticktext": [literal(name, 14) for name in names[every]],
        "showgrid": False,
        "ticks": "",
    }
    cells = {
        "type": "heatmap",
        "z": plain(np.where(np.tri(len(names), k=-1, dtype=bool), residuals, np.nan).round(2)),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, colour(5)], [0.499, colour(5, 0.04)], [0.501, colour(0, 0.04)], [1, colour(0)]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{z:.2f}<extra></extra>",
        "xgap": int(len(names) < 40),
        "ygap": int(len(names) < 40),
    }
    drawn = figure([cells], xaxis=ticks | {"tickangle": -60}, yaxis=ticks | {"autorange": "reversed"})
    return Chart(drawn, sentence, ["Pair", "Residual correlation"], body, min(220 + 12 * len(names), 480))


def _changes(result: Confirmation) -> Component | None:
    """Those whose index stands out, by Bonferroni's correction for all that are possible."""
    if not result.changes:
        return None
    items = len(result.items)
    possible = items * (items - 1) // 2 + items * (len(result.factors) - 1)
    least = NormalDist().inv_cdf(_RISK / possible / 2) ** 2
    notable = [change for change in result.changes[:_MOST_CHANGES] if change.index >= least]
    sentence = (
        "Make one change at a time, and only one that makes sense for the items."
        if notable
        else "No single change would improve the fit by more than chance."
    )
    return card(
        "Changes to consider",
        html.P(f"{sentence} The XLSX download lists more modification indices.", className="sentence"),
        html.Ul([_change_line(result, change) for change in notable], className="lines"),
        id="cfa-changes",
    )


def _change_line(result: Confirmation, change: Change) -> Component:
    left, right = (shortened(name, 60) for name in result.names(change))
    options, key = result.recipe.options, result.item_keys[change.right]
    model, linked = options["model"], options["linked"]
    if change.kind == "loading":
        text, factor = f"Let “{right}” measure “{left}” too", result.factors[change.left]
        model = [[name, [*own, key] if name == factor else own] for name, own in model]
    else:
        text, linked = f"Link “{left}” and “{right}”", [*linked, [result.item_keys[change.left], key]]
    size = fixed(change.standardised)
    detail = f"Expected size {size}. Chi-square falls by about {change.index:,.0f}."
    attempt = action("other-options", model=model, linked=linked, same_data=True)
    return line(text, detail, button("Try it", **named(f"Try it: {text}"), **attempt))
