"""The top of an analysis's page: the answer in words, the choice of k, and the cautions."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from components.controls import action, notice, pressed
from components.set_aside import set_aside_summary
from core.results import SetAside


def answer_text(headline: str, explanation: str, *more: Component) -> Component:
    """The finding, and what it rests on."""
    return html.Div([html.H2(headline), html.P(explanation), *more], className="answer-text", role="status")


def k_picker(
    ks: Sequence[int],
    shown: int,
    suggested: int,
    legend: str,
    detail: Callable[[int], dict[str, int]] = lambda k: {"k": k},
) -> Component:
    """A button for each k, which puts its `detail` in the store `k`."""
    choices = [
        html.Button(
            str(k),
            className="suggested" if k == suggested else None,
            title="Suggested" if k == suggested else None,
            **pressed(k == shown),
            **action("k", **detail(k)),
        )
        for k in ks
    ]
    return html.Fieldset([html.Legend(legend), html.Div(choices, className="k-picker")])


def caution_notices(
    cautions: Sequence[str], set_aside: Sequence[SetAside], *remedies: Any
) -> list[Component]:
    """What stands between the answer and the cards. `remedies` are buttons beside the cautions."""
    notes = [notice(" ".join(cautions), *remedies, tone="caution")] if cautions or remedies else []
    return notes + ([notice(set_aside_summary(set_aside))] if set_aside else [])
