"""The answer in words, the choice of k, and the cautions."""

from dash import html
from dash.development.base_component import Component

from components.answer import answer_text, caution_notices, k_picker
from components.clustering.view import View
from components.controls import action, button, link_button, notice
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
    picker = k_picker([each.k for each in result.solutions], k, result.k, f"{exploration.noun}s shown")
    why = [html.P(f"Algorithm: {exploration.method.title}. {result.reason}", className="fine")] * bool(
        result.reason
    )
    return [answer_text(headline, explanation, *why), picker]


def cautions(view: View, on_marks: str) -> list[Component]:
    """What the analysis wants the teacher to know, with a way into each section if they differ.

    `on_marks` is the address of the same analysis without factor scores.
    """
    result = view.exploration.result
    picks = []
    if heading := result.split_by:
        values = sorted(set(view.exploration.book.attributes[heading]) - {""})[:_MOST_SECTIONS]
        picks = [
            button(
                f"Only {attribute_label(heading, value)}", **action("filter-pick", where={heading: [value]})
            )
            for value in values
        ]
    notes = caution_notices(result.cautions, result.set_aside, *picks)
    if view.exploration.prepared.marks is not None:
        scores = counted(result.recipe.options["factors"], "factor")
        text = f"Students are compared by their scores on {scores}, not by their marks."
        notes.insert(0, notice(text, link_button("Use the marks", on_marks)))
    return notes
