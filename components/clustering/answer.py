"""The answer in words, the choice of k, and what was set aside."""

from collections import Counter

from dash import html
from dash.development.base_component import Component

from components.clustering.view import View
from components.controls import action, button, card, line, notice, pressed
from core.gradebook.model import counted

_MOST_LISTED = 40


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
    return [html.Div([html.H2(headline), html.P(explanation)], className="answer-text"), picker]


def cautions(view: View) -> list[Component]:
    """What the analysis wants the teacher to know."""
    result = view.exploration.result
    notes = [notice(caution, tone="caution") for caution in result.cautions]
    if result.set_aside:
        tally = Counter(entry.what for entry in result.set_aside)
        parts = [
            ("some marks of " if what == "marks" else "")
            + counted(count, "item" if what == "item" else "student")
            for what, count in tally.items()
        ]
        notes.append(notice([f"Set aside: {', '.join(parts)}. ", html.A("See why", href="#set-aside-card")]))
    if result.split_by:
        values = sorted(set(view.exploration.book.attributes[result.split_by]) - {""})[:_MOST_LISTED]
        picks = [button(value, **action("filter-pick", where={result.split_by: [value]})) for value in values]
        notes.append(notice(f"Look at one {result.split_by} at a time, with all of its own work:", *picks))
    return notes


def set_aside(view: View) -> Component | None:
    """Each student or item that took no part, with its reason and the way back."""
    result, book = view.exploration.result, view.book
    put_back = list(result.recipe.options["put_back"])
    if not result.set_aside and not put_back:
        return None
    items = {item.key for item in book.items}

    def sets(label: str, keys: list[str]) -> Component:
        return button(label, **action("other-options", put_back=sorted(set(keys))))

    lines = [
        line(
            view.name_of_key(entry.key, entry.what == "item"),
            entry.reason,
            sets("Put back", [*put_back, entry.key]) if entry.reversible else None,
        )
        for entry in result.set_aside[:_MOST_LISTED]
    ]
    if rest := result.set_aside[_MOST_LISTED:]:
        keys = [entry.key for entry in rest if entry.reversible]
        lines.append(
            line(
                f"{len(rest):,} more",
                "The download lists them all.",
                sets("Put these back", put_back + keys) if keys else None,
            )
        )
    lines += [
        line(
            view.name_of_key(key, key in items),
            "You put this back.",
            sets("Set aside", [other for other in put_back if other != key]),
        )
        for key in put_back[:_MOST_LISTED]
    ]
    if len(put_back) > _MOST_LISTED:
        lines.append(line("All that you put back", "", sets("Set aside", [])))
    return card("Set aside", html.Ul(lines, className="lines"), id="set-aside-card")
