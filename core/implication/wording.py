"""Rules and their standing, in a teacher's words. An arrow is never called a cause."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from core.gradebook.model import counted
from core.implication.pairs import MEASURES
from core.implication.rules import Rules, Sieve, candidates

if TYPE_CHECKING:
    from core.implication.result import Implications

_FEW_STUDENTS = 100  # below this, the check seldom finds a link that is there


def rule_sentence(result: Implications, premise: int, conclusion: int) -> str:
    """As in: 19 of the 20 who solved “Q7” also solved “Q3”."""
    first, second = result.variables[premise], result.variables[conclusion]
    also = f"also {second.phrase}".replace("also were", "were also", second.phrase.startswith("were"))
    if not (first.binary and second.binary):
        return f"About {result.pairs.confidence[premise, conclusion]:.0%} of those who {first.phrase} {also}"
    cases, both = (round(sums[premise, conclusion]) for sums in (result.pairs.premise, result.pairs.both))
    who = f"All {cases:,}" if both == cases > 1 else f"{both:,} of the {cases:,}"
    return f"{who} who {first.phrase} {also}"


def standing(result: Implications, premise: int, conclusion: int) -> str:
    """Whether a rule goes beyond ability, in a word or two."""
    if not result.checks or np.isnan(result.checks.excess[premise, conclusion]):
        return "Not tested"
    if attribute := result.explained_by(premise, conclusion):
        return f"Due to “{attribute}”"
    return "Yes" if result.checks.linked[premise, conclusion] else "No sign"


def headline(result: Implications, sieve: Sieve, rules: Rules) -> str:
    """Of all the rules at some thresholds."""
    if not len(rules):
        return "No rule stands out"
    found, beyond = counted(len(rules), "rule"), int(rules.beyond.sum())
    if result.checks and not beyond and not sieve.both_ways:
        by_chance = result.checks.shuffled.rules(sieve)
        if len(rules) <= by_chance + 2 * by_chance**0.5:
            return f"{found}, no more than chance often gives"
    if not _tested(result, rules):
        return found
    if not beyond:
        return f"{found}, with no sign of more than general ability"
    if len(rules) == 1:
        return "1 rule, which goes beyond general ability"
    return f"{beyond:,} of {found} {'goes' if beyond == 1 else 'go'} beyond general ability"


def finding(result: Implications) -> str:
    """The headline, with the first rule if it says more than ability does."""
    rules = result.rules()
    example = f": {_first(result, rules)}" if rules.beyond.any() else ""
    return f"{headline(result, result.sieve, rules)}{example}."


def explanation(result: Implications, sieve: Sieve, rules: Rules) -> str:
    """What follows the headline."""
    if not len(rules):
        return why_empty(result, sieve)
    lines = [f"The {'clearest' if rules.beyond.any() else 'strongest'}: {_first(result, rules)}."]
    if not (checks := result.checks):
        return f"{lines[0]} Not compared with chance or with general ability, which alone links most items."
    if all(variable.kind == "category" for variable in result.variables):
        return f"{lines[0]} Pure chance would give {_about(checks.shuffled.rules(sieve))}."
    if not sieve.both_ways:
        lines.append(
            "Students who do well overall tend to do well on everything: that alone would give "
            f"{_about(checks.one_ability.rules(sieve))} here, and pure chance "
            f"{_about(checks.shuffled.rules(sieve))}."
        )
    explained, counts = np.unique(checks.explained_by[rules.premises, rules.conclusions], return_counts=True)
    for number, count in zip(explained[explained >= 0], counts[explained >= 0].tolist(), strict=True):
        attribute = checks.attributes[number]
        lines.append(
            f"{counted(count, 'rule')} {'reflects' if count == 1 else 'reflect'} differences by "
            f"“{attribute}”: filter by it to compare like with like."
        )
    if not _tested(result, rules):
        lines.append("Single rules are tested against ability only among three or more items without bands.")
    elif not rules.beyond.any() and result.students < _FEW_STUDENTS:
        lines.append(
            f"With {counted(result.students, 'student')}, a real link between two items would seldom show."
        )
    elif checks.students < result.students:
        lines.append(f"Single rules were tested against ability on {checks.students:,} random students.")
    return " ".join(lines)


def why_empty(result: Implications, sieve: Sieve) -> str:
    """Why no rule passes, and what would change that."""
    if sieve.only != "all" and len(result.rules(replace(sieve, only="all"))):
        test = "goes beyond ability" if sieve.only == "beyond" else "stands once their number is allowed for"
        return f"None of the rules {test}. Show all rules to see them."
    if unsure := len(result.rules(replace(sieve, confidence=0, only="all"))):
        return (
            f"{counted(unsure, 'rule')} would pass the threshold, but none holds for {sieve.confidence:.0%} "
            "of its students. Lower the least confidence to see more."
        )
    possible = candidates(result.means, [variable.item for variable in result.variables], sieve.both_ways)
    best = result.strength[possible].max(initial=0)
    lines = [
        f"The highest {MEASURES[result.measure].lower()} is {best:.2f}, and a rule needs more than "
        f"{sieve.threshold:g}."
    ]
    ceiling = -np.expm1(-result.pairs.expected[possible].max(initial=0))
    if not all(variable.binary for variable in result.variables):
        lines.append("Graded marks give low values: under More settings, count marks as passed or not.")
    elif ceiling <= sieve.threshold and result.recipe.options["law"] == "poisson":
        lines.append(
            f"With these {counted(result.students, 'student')}, even a rule without a single counter-example "
            f"could reach only {ceiling:.2f}."
        )
    elif result.students < _FEW_STUDENTS:
        lines.append(f"With {counted(result.students, 'student')}, only a nearly perfect rule gets that far.")
    if best > 0.5:
        lines.append("A lower threshold shows the nearest, which may well be chance.")
    return " ".join(lines)


def _tested(result: Implications, rules: Rules) -> bool:
    return bool(result.checks and np.isfinite(result.checks.excess[rules.premises, rules.conclusions]).any())


def _first(result: Implications, rules: Rules) -> str:
    sentence = rule_sentence(result, rules.premises[0], rules.conclusions[0])
    return sentence[0].lower() + sentence[1:]


def _about(rules: float) -> str:
    return "hardly any" if rules <= 0.5 else f"about {round(rules):,}"
