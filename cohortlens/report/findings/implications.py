"""The strongest implications."""

import numpy as np

from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from cohortlens.report.spreadsheets import Sheets
from components.bars import bar_chart
from components.tables import Column, percent
from core.gradebook.model import shortened
from core.implication.pairs import MEASURES
from core.implication.result import Implications
from core.implication.wording import explanation, headline, rule_sentence, standing

_MOST_BARS, _MOST_LINES, _MOST_LISTED = 5, 2, 25
_NO_RULE = "For no two items does passing one nearly always mean passing the other, beyond chance."
_NO_CAUSE = "A rule shows an order in the marks, never a cause."


def find(source: Source, result: Implications) -> Finding:
    rules, pairs = result.rules(), result.pairs
    least = SMALLEST_GROUP if source.nameless else 0
    places = np.flatnonzero(pairs.premise[rules.premises, rules.conclusions] >= least)[:_MOST_LISTED]
    listed = list(zip(rules.premises[places].tolist(), rules.conclusions[places].tolist(), strict=True))
    method = (
        f"Rules come from Statistical Implicative Analysis: {MEASURES[result.measure].lower()} above "
        f"{result.sieve.threshold:g}, and confidence from {result.sieve.confidence:.0%}."
    )

    def sentence(premise: int, conclusion: int) -> str:
        if source.nameless:
            return f"Most who {result.variables[premise].phrase} also {result.variables[conclusion].phrase}"
        return rule_sentence(result, premise, conclusion)

    def arrow(rule: tuple[int, int], longest: int) -> str:
        return " → ".join(shortened(result.variables[end].label, longest) for end in rule)

    def tables() -> Sheets:
        return {
            "Strongest rules": [
                Column("Rule", [sentence(*rule) for rule in listed]),
                Column("Beyond ability", [standing(result, *rule) for rule in listed]),
            ]
        }

    if source.nameless:
        return Finding(
            headline(result, result.sieve, rules),
            _NO_CAUSE if len(rules) else _NO_RULE,
            method,
            tables=tables,
        )
    # Rules that general ability accounts for give a teacher nothing to act on.
    top = [rule for rule, beyond in zip(listed, rules.beyond, strict=False) if beyond or not result.checks]
    top = top[:_MOST_BARS]
    shares = [float(pairs.confidence[rule]) for rule in top]
    chart = bar_chart(
        [arrow(rule, 15) for rule in top],
        shares,
        list(map(percent, shares)),
        "Share of students for whom it holds",
        "Rule",
        1,
    )
    return Finding(
        headline(result, result.sieve, rules),
        f"{explanation(result, result.sieve, rules)} {_NO_CAUSE}" if listed else _NO_RULE,
        method,
        chart if len(top) > 1 else None,
        [(arrow(rule, 40), f"{sentence(*rule)}.") for rule in top[1 : 1 + _MOST_LINES]],
        result.cautions,
        tables=tables,
    )
