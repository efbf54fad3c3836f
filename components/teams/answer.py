"""The teams in words: the answer, what to watch for, and the rules."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.controls import action, button, line, named
from components.teams.balance import averages_sentence
from core.classroom.teams.arrangement import Arrangement
from core.gradebook.model import Gradebook, counted

_MOST_RULES = 100


def explanation(teams: Arrangement) -> str:
    """The balance and the rules."""
    parts = [averages_sentence(teams)] if teams.balance else []
    if rules := len(teams.rules):
        broken = sum(bool(reason) for _, reason in teams.rules)
        parts.append(
            f"Rules that are not kept: {broken:,} of {rules:,}." if broken else "Every rule is kept."
        )
    return " ".join(parts)


def moves_sentence(teams: Arrangement) -> str:
    """What the moves by hand have done; empty without any."""
    if not teams.moved.any():
        return ""
    text = f"You moved {counted(int(teams.moved.sum()), 'student')} by hand."
    if before := teams.result.balance:
        text += f" Before that, differences between teams made up {before.between:.0%} of the spread."
    if np.ptp(teams.sizes) > max(int(np.ptp(teams.result.sizes)), 1):
        text += " Team sizes now differ by more than one."
    if strays := int((teams.sections[teams.teams] != teams.cohort.sections).sum()):
        text += f" In a team of another section: {counted(strays, 'student')}."
    return text


def rule_lines(teams: Arrangement, shown: Gradebook) -> Component:
    """Broken rules first. `shown` may have its names hidden."""
    if not teams.rules:
        return html.P("No rules yet. Choose two students to keep apart or together.", className="sentence")
    names, lines = shown.students, []
    for (kind, first, second), reason in sorted(teams.rules, key=lambda entry: not entry[1])[:_MOST_RULES]:
        words = f"Keep {kind}: {names[first]} and {names[second]}"
        remove = action("team-rule", do="remove", kind=kind, rows=[first, second])
        lines.append(
            line(
                words,
                f"Not kept. {reason}" if reason else "Kept",
                button("Remove", "subtle", **remove, **named(f"Remove the rule “{words}”")),
                className="broken" if reason else None,
            )
        )
    if (rest := len(teams.rules) - len(lines)) > 0:
        lines.append(line(f"{rest:,} more", "The XLSX download lists them all."))
    return html.Ul(lines, className="lines")
