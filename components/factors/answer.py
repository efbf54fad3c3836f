"""The answer in words, with the choice of k."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from components.controls import action, pressed


def answer_text(headline: str, explanation: str) -> Component:
    """The finding, and what it rests on."""
    return html.Div([html.H2(headline), html.P(explanation)], className="answer-text")


def k_picker(ks: Sequence[int], shown: int, suggested: int, legend: str = "Factors shown") -> Component:
    """A button for each k, which puts it in the store `k`."""
    choices = [
        html.Button(
            str(k),
            className="suggested" if k == suggested else None,
            title="Suggested" if k == suggested else None,
            **pressed(k == shown),
            **action("k", k=k),
        )
        for k in ks
    ]
    return html.Fieldset([html.Legend(legend), html.Div(choices, className="k-picker")])
