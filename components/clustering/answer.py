"""The answer in words, the choice of k, and the cautions."""

from dash import html
from dash.development.base_component import Component

from components.clustering.view import View
from components.controls import action, button, notice, pressed
from components.set_aside import set_aside_summary
from components.tables import attribute_label
from core.gradebook.model import counted

_MOST_SECTIONS = 12


def answer(view: View) -> list[Component]:
    """The verdict, or what is known while it is missing."""
    exploration = view.exploration
    result, k = exploration.result, exploration.solution.k
    if result.verdict:
        headline, explanation = result.verdict.headline, result.verdict.explanation
    else:
        placed = counted(sum(exploration.solution.sizes), "student")
        headline = f"{placed} in {counted(k, 'cluster')}"
        explanation = (
            "These have not been compared with chance, so they may be slices of one continuous spread."
        )
    if result.distinct_groups is False and k > 1:
        explanation += (
            " Bands still help in planning: the profiles below show on which items each is ahead or behind."
        )
    if result.verdict and k != result.k:
        explanation += f" You are looking at k = {k}; the suggestion is {result.k}."
    choices = [
        html.Button(
            str(each.k),
            className="suggested" if each.k == result.k else None,
            title="Suggested" if each.k == result.k else None,
            **pressed(each.k == k),
            **action("k", k=each.k),
        )
        for each in result.solutions
    ]
    picker = html.Fieldset(
        [html.Legend(f"{exploration.noun}s shown"), html.Div(choices, className="k-picker")]
    )
    why = [html.P(f"Algorithm: {exploration.method.title}. {result.reason}", className="fine")] * bool(
        result.reason
    )
    return [html.Div([html.H2(headline), html.P(explanation), *why], className="answer-text"), picker]


def cautions(view: View) -> list[Component]:
    """What the analysis wants the teacher to know, with a way into each section if they differ."""
    result = view.exploration.result
    notes = [notice(set_aside_summary(result.set_aside))] if result.set_aside else []
    picks = []
    if heading := result.split_by:
        values = sorted(set(view.exploration.book.attributes[heading]) - {""})[:_MOST_SECTIONS]
        picks = [
            button(
                f"Only {attribute_label(heading, value)}", **action("filter-pick", where={heading: [value]})
            )
            for value in values
        ]
    if result.cautions or picks:
        notes.insert(0, notice(" ".join(result.cautions), *picks, tone="caution"))
    return notes
