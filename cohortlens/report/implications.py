"""Rules and trees as tables and as text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from components.implications.behind import Picked
from components.implications.trees import level_text
from components.implications.view import View, share_text, strength_text, usual_view, value_text
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.arrays import Floats
from core.gradebook.model import Gradebook
from core.implication.pairs import MEASURES
from core.implication.result import TREES, Implications
from core.implication.wording import explanation, headline, rule_sentence, standing

_RULES_WITH_NAMES, _NAMED = 2_000, 60
_RULES_IN_TEXT, _NAMED_IN_TEXT = 25, 4


def present(book: Gradebook, result: Implications) -> Presentation:
    view = usual_view(book, result)
    return Presentation(lambda: as_text(view), lambda: sheets(view))


def sheets(view: View, only: str | None = None) -> Sheets:
    """The rules first, unless `only` names another sheet."""
    result, sieve = view.result, view.sieve
    found = {
        "Finding": headline(result, sieve, view.all_rules),
        "Rules listed": f"{view.measure} above {sieve.threshold:g}, confidence from {sieve.confidence:.0%}",
    } | ({"Pass mark": f"{result.pass_mark:g}%"} if result.pass_mark else {})
    listed = {"threshold": sieve.threshold, "confidence": sieve.confidence}
    recipe = replace(result.recipe, options=result.recipe.options | listed)
    makers: dict[str, Callable[[], list[Column]]] = {
        "Rules": lambda: _rules(view),
        **{f"{name.title()} tree": partial(_levels, result, name) for name in TREES},
        **({"Supplementary": lambda: _risks(result)} if result.risks else {}),
        view.measure: lambda: _matrix(result, result.strength, "Premise"),
        **{name.title(): partial(_matrix, result, result.values(name), "Variable") for name in TREES},
        "Ultrametric": lambda: _matrix(result, result.trees["cohesion"].ultrametric(), "Variable", 0),
        "Set aside": lambda: set_aside_columns(view.book, result.set_aside),
        "About": lambda: about(view.book, replace(result, recipe=recipe), found),
    }
    return {name: make() for name, make in makers.items() if name == only or only not in makers}


def student_sheets(view: View, picked: Picked) -> Sheets:
    """Every analysed student's part in a path or a class."""
    students, book = view.students(), view.book
    columns = [
        Column(heading, values).at(students.rows)
        for heading, values in {"Student": book.students, **book.identifiers}.items()
    ]
    for rule in pairwise(picked.path):
        against = np.isin(np.arange(len(students.rows)), students.counter_examples(*rule))
        columns.append(_flags(f"Counter-example to {' → '.join(map(view.label, rule))}", against))
    for heading, role in zip(("Contribution", "Typicality"), picked.roles(view), strict=True):
        columns += [
            Column(heading, role.scores.round(6)),
            _flags(f"{heading}: in the optimal group", role.group),
        ]
    return {"Students": columns, "About": about(book, view.result, {"Students behind": picked.title(view)})}


def as_text(view: View) -> str:
    """For the terminal."""
    result, rules = view.result, view.rules
    parts = [f"{headline(result, view.sieve, rules)}\n{explanation(result, view.sieve, rules)}"]
    if result.pass_mark:
        parts.append(f"The pass mark is {result.pass_mark:g}% of each item's maximum.")
    lines = []
    for rule in zip(rules.premises[:_RULES_IN_TEXT], rules.conclusions[:_RULES_IN_TEXT], strict=True):
        against = view.names(view.students().counter_examples(*rule), _NAMED_IN_TEXT)
        lines.append(
            f"{rule_sentence(result, *rule)}.\n  {view.measure} {strength_text(result, *rule)}, "
            f"confidence {share_text(result.pairs.confidence[rule])}. "
            f"Beyond ability: {standing(result, *rule)}. Counter-examples: {against or 'none'}."
        )
    if len(rules) > _RULES_IN_TEXT:
        lines.append(f"… and {len(rules) - _RULES_IN_TEXT:,} more, which -o rules.csv lists.")
    parts.append("\n".join(lines))
    for name in TREES:
        levels = [
            f"{number:4}{'*' if level.significant else ' '} {value_text(level):11}  "
            f"{level_text(result, name, level)}"
            for number, level in enumerate(result.trees[name].levels, 1)
        ]
        parts.append(
            "\n".join([f"{name.title()} tree (* marks a notable level):", *(levels or ["  No levels."])])
        )
    return framed(view.book, result, result.set_aside, *parts)


def _rules(view: View) -> list[Column]:
    result, rules, pairs = view.result, view.rules, view.result.pairs
    at = rules.premises, rules.conclusions
    listed = list(zip(*(ends.tolist() for ends in at), strict=True))
    names = [
        view.names(view.students().counter_examples(*rule), _NAMED) for rule in listed[:_RULES_WITH_NAMES]
    ]
    numbers = {
        **{title: pairs.measure(name) for name, title in MEASURES.items()},  # type: ignore[arg-type]
        "Index": pairs.index,
        "Log of 1 minus intensity": pairs.log_tail,
        **({"z beyond ability": result.checks.excess} if result.checks else {}),
        "Students with both marks": pairs.students,
        "With the premise": pairs.premise,
        "Counter-examples": pairs.counter_examples,
        "Expected by chance": pairs.expected,
    }
    return [
        Column("Premise", [result.variables[premise].name for premise, _ in listed]),
        Column("Conclusion", [result.variables[conclusion].name for _, conclusion in listed]),
        Column("In words", [rule_sentence(result, *rule) for rule in listed]),
        Column("Beyond ability", [standing(result, *rule) for rule in listed]),
        _flags("Transitive", rules.transitive),
        *(Column(heading, values[at].round(6)) for heading, values in numbers.items()),
        Column("Counter-examples by name", names + ["Not listed"] * (len(listed) - len(names))),
    ]


def _levels(result: Implications, name: str) -> list[Column]:
    levels, everything = result.trees[name].levels, len(result.variables)
    columns = [
        Column("Level", np.arange(1, len(levels) + 1)),
        Column("Class", [level_text(result, name, level, min(everything, 200)) for level in levels]),
        Column(name.title(), np.array([level.value for level in levels])),
        Column("Height", np.array([level.height for level in levels])),
        _flags("Notable", [level.significant for level in levels]),
        _flags("Tied", [level.tied for level in levels]),
    ]
    if name == "cohesion":
        columns.append(Column("Implication", np.array([result.class_implication(level) for level in levels])))
    return columns


def _risks(result: Implications) -> list[Column]:
    rows = [
        (name, level, role)
        for name in TREES
        for level in range(len(result.trees[name].levels))
        for role in (0, 1)
    ]
    risks = np.concatenate([result.risks[name].risks.reshape(-1, len(result.categories)) for name in TREES])
    return [
        Column("Tree", [name.title() for name, _, _ in rows]),
        Column("Level", np.array([level + 1 for _, level, _ in rows])),
        Column("By", [("Contribution", "Typicality")[role] for _, _, role in rows]),
        Column("Optimal group", np.concatenate([result.risks[name].sizes.ravel() for name in TREES])),
        *(Column(f"Risk: {category}", risks[:, at]) for at, category in enumerate(result.categories)),
    ]


def _matrix(result: Implications, values: Floats, corner: str, diagonal: float = np.nan) -> list[Column]:
    names = [variable.name for variable in result.variables]
    values = np.where(np.eye(len(names), dtype=np.bool_), diagonal, values)
    return [Column(corner, names), *(Column(name, values[:, at]) for at, name in enumerate(names))]


def _flags(heading: str, flags: np.ndarray | list[bool]) -> Column:
    return Column(heading, ["Yes" if flag else "No" for flag in flags])
