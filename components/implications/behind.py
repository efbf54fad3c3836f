"""Who is behind a rule, a path or a class: counter-examples, optimal groups and supplementary variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.controls import action, button, named, small_table
from components.implications.trees import level_text
from components.implications.view import View, share_text, strength_text, value_text
from components.tables import number
from core.gradebook.model import counted, shortened
from core.implication.rules import FALSE_DISCOVERIES
from core.implication.supplementary import Role
from core.implication.wording import rule_sentence, standing

PICK = "implications-pick"
_NAMED = 40
_MOST_STEPS = 8
_LONGEST_PATH = 30


@dataclass(frozen=True)
class Picked:
    """A path of variables, of which a rule is the shortest, or a level of a tree, counted from 1."""

    path: tuple[int, ...] = ()
    tree: str = ""
    level: int = 0

    @classmethod
    def parse(cls, view: View, values: Mapping[str, Any] | None) -> Picked | None:
        """From a store, or from `query`. None unless the result has such a thing."""
        values = values or {}
        path, tree = values.get("chain", ()), view.result.trees.get(values.get("tree", ""))
        steps = path.split("-") if isinstance(path, str) else list(map(str, path))
        if _LONGEST_PATH >= len(set(steps)) == len(steps) > 1 and set(steps) <= set(
            map(str, range(len(view.result.variables)))
        ):
            return cls(tuple(map(int, steps)))
        if tree and str(values.get("level")) in map(str, range(1, len(tree.levels) + 1)):
            return cls((), values["tree"], int(values["level"]))
        return None

    def query(self) -> dict[str, Any]:
        return (
            {"chain": "-".join(map(str, self.path))}
            if self.path
            else {"tree": self.tree, "level": self.level}
        )

    def title(self, view: View) -> str:
        if self.path:
            return " → ".join(map(view.label, self.path))
        return level_text(view.result, self.tree, view.result.trees[self.tree].levels[self.level - 1])

    def roles(self, view: View) -> tuple[Role, Role]:
        """Contribution and typicality."""
        if self.path:
            return view.students().behind_path(view.result, self.path)
        level = view.result.trees[self.tree].levels[self.level - 1]
        return view.students().behind_class(view.result, self.tree, level)


def behind_card(view: View, picked: Picked, download: Component) -> Component:
    """Floats over the page, as it is opened from the graph, the table and the trees alike."""
    contribution, typicality = picked.roles(view)
    parts = _rules(view, picked.path) if picked.path else [html.P(_class_sentence(view, picked))]
    for title, role in (("Who contributes most", contribution), ("Who is most typical of it", typicality)):
        group = np.flatnonzero(role.group)
        names = view.names(group, _NAMED) or "All students score the same here."
        summary = html.Summary(f"{title}: {counted(len(group), 'student')}")
        parts.append(html.Details([summary, html.P(names, className="fine")], className="fold"))
    if view.result.categories and view.book.attributes:  # hiding names hides attributes too
        parts += _categories(view, picked, contribution, typicality)
    head = html.Div([html.H2(picked.title(view)), button("Close", **action(PICK))], className="card-head")
    return html.Aside(
        [head, html.Div([*parts, html.Div(download, className="row")], tabIndex=0)],
        className="card behind",
        tabIndex=-1,
        **named("Who is behind it"),
    )


def _rules(view: View, path: tuple[int, ...]) -> list[Any]:
    result = view.result
    parts: list[Any] = []
    for rule in pairwise(path):
        against = view.students().counter_examples(*rule)
        numbers = (
            f"{view.measure} {strength_text(result, *rule)}, confidence "
            f"{share_text(result.pairs.confidence[rule])}, among "
            f"{counted(int(result.pairs.students[rule]), 'student')} with both marks. Chance would give "
            f"{number(result.pairs.expected[rule])} counter-examples. "
            f"Beyond ability: {standing(result, *rule)}."
        )
        names: list[Any] = [html.Strong("Counter-examples: "), view.names(against, _NAMED) or "none"]
        parts += [
            html.P(f"{rule_sentence(result, *rule)}."),
            html.P(numbers, className="fine"),
            html.P(names),
        ]
    onward = [
        step for step in view.rules.conclusions[view.rules.premises == path[-1]].tolist() if step not in path
    ]
    if onward and len(path) < _LONGEST_PATH:
        steps = [
            button(shortened(view.label(step), 30), **action(PICK, chain=[*path, step]))
            for step in onward[:_MOST_STEPS]
        ]
        parts.append(
            html.Div([html.Span("Follow the path on to", className="fine"), *steps], className="row")
        )
    return parts


def _class_sentence(view: View, picked: Picked) -> str:
    level = view.result.trees[picked.tree].levels[picked.level - 1]
    first, second = map(view.label, level.generic)
    return (
        f"Level {picked.level} of the {picked.tree} tree{', a notable one' * level.significant}, with a "
        f"{picked.tree} of {value_text(level)}. The strongest link across it is between "
        f"“{first}” and “{second}”."
    )


def _categories(view: View, picked: Picked, contribution: Role, typicality: Role) -> list[Any]:
    names, lines = view.result.categories, []
    for words, role in (("contributes most", contribution), ("is most typical", typicality)):
        # The lowest of many risks is low by chance alone.
        if role.group.any() and role.risks.min() * len(names) <= FALSE_DISCOVERIES:
            lines.append(f"“{names[role.risks.argmin()]}” {words}.")
    head = ["Students", "Risk: contribution", "Risk: typicality"]
    body = [
        [
            f"{name} ({contribution.sizes[at]:,})",
            *(_risk_text(role.risks[at]) for role in (contribution, typicality)),
        ]
        for at, name in enumerate(names)
    ]
    if len(picked.path) == 2:
        head.append("Rule holds")
        for row, cases, both in zip(body, *view.students().by_category(*picked.path), strict=True):
            row.append(f"{number(both)} of {number(cases)}")
    meaning = (
        "A risk is the chance of so many of that kind among the students above, if kind made no difference."
    )
    return [
        html.H3("Kinds of student"),
        html.P(" ".join(lines) or "No kind of student stands out."),
        small_table(head, body),
        html.P(meaning, className="fine"),
    ]


def _risk_text(risk: float) -> str:
    return "–" if np.isnan(risk) else "<0.001" if risk < 0.001 else f"{risk:.3f}"
