"""Keep-apart and keep-together rules: whom they bind, and why one could not be kept."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from core.arrays import Ints
from core.classroom.students import rows_of
from core.classroom.teams import TeamsOptions
from core.classroom.teams.result import BrokenRule, RuleKind
from core.errors import InputError
from core.gradebook.model import Gradebook


class Rule(NamedTuple):
    """About two rows of the gradebook."""

    kind: RuleKind
    first: int
    second: int

    def is_broken(self, labels: Ints) -> bool:
        """A rule about two students who are both outside the filter does not apply."""
        first, second = labels[self.first], labels[self.second]
        return bool(max(first, second) >= 0 and (first == second) != (self.kind == "together"))


def read_rules(book: Gradebook, options: TeamsOptions) -> list[Rule]:
    """Each rule once, in the order given."""
    rules: dict[tuple[str, int, int], Rule] = {}
    kind: RuleKind
    for kind in ("apart", "together"):
        pairs = getattr(options, kind)
        rows = rows_of(book, [name for pair in pairs for name in pair], kind)
        for first, second in pairs:
            rule = Rule(kind, rows[first], rows[second])
            if rule.first == rule.second:
                raise InputError(f"The option “{kind}” pairs “{first}” with themselves. Name two students.")
            rules.setdefault((kind, min(rule[1:]), max(rule[1:])), rule)
    return list(rules.values())


def broken_rules(
    book: Gradebook, rules: Sequence[Rule], labels: Ints, sections: Ints, sizes: Ints
) -> tuple[BrokenRule, ...]:
    """`labels` and `sections` have an entry for each student of the gradebook, -1 outside the filter."""
    broken = [rule for rule in rules if rule.is_broken(labels)]
    chains = _chains(
        [rule for rule in rules if rule.kind == "together" and sections[rule.first] == sections[rule.second]]
        if broken
        else []
    )
    opposed = {
        min(chains[rule.first])
        for rule in rules
        if rule.kind == "apart" and rule.second in chains.get(rule.first, ())
    }

    def reason(rule: Rule) -> str:
        chain = chains.get(rule.first, {rule.first})
        if min(labels[rule.first], labels[rule.second]) < 0:
            return "One of them is outside the filter."
        if sections[rule.first] != sections[rule.second]:
            return "They are in different sections, and teams are formed within sections."
        if rule.second in chain and min(chain) in opposed:
            return "The rules contradict each other: they keep the same students both together and apart."
        if rule.second in chain and len(chain) > sizes.max():
            return f"The rules tie {len(chain)} students together, and the largest team has {sizes.max()}."
        return "No teams of this size were found that keep it along with the other rules."

    keys, names = book.student_keys, book.students
    return tuple(
        BrokenRule(
            rule.kind,
            (keys[rule.first], keys[rule.second]),
            (names[rule.first], names[rule.second]),
            reason(rule),
        )
        for rule in broken
    )


def _chains(ties: Sequence[Rule]) -> dict[int, set[int]]:
    """For each student, all who are tied to them, directly or through others."""
    chains: dict[int, set[int]] = defaultdict(set)
    for _, first, second in ties:
        smaller, larger = sorted((chains[first], chains[second]), key=len)
        if smaller is not larger:
            joining = smaller | {first, second}
            larger |= joining
            chains.update(dict.fromkeys(joining, larger))
    return dict(chains)
