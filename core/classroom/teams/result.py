"""The result of forming teams."""

import hashlib
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from core.gradebook.model import counted
from core.results import Array, Keys, Result, SetAside

RuleKind = Literal["apart", "together"]


@dataclass(frozen=True)
class BrokenRule:
    """A rule that could not be kept. `students` are keys."""

    rule: RuleKind
    students: tuple[str, str]
    names: tuple[str, str]
    reason: str

    def sentence(self) -> str:
        return f"{' and '.join(self.names)} could not be kept {self.rule}. {self.reason}"


@dataclass(frozen=True)
class Balance:
    """The share of the spread in marks that lies between teams, and its mean over teams drawn by lot."""

    between: float
    by_lot: float

    def sentence(self, mode: str) -> str:
        aim = "Lower is more even." if mode == "mixed" else "Higher means that teammates are more alike."
        return (
            f"Differences between teams make up {self.between:.0%} of the spread in marks, against "
            f"{self.by_lot:.0%} for teams drawn by lot. {aim}"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Teams(Result):
    """`labels` has an entry for each student of the gradebook, and is -1 only outside the filter.

    Team numbers say nothing of marks. `balance` is None where there are no marks to go by, or one team.
    `set_aside` holds the items and single marks that were not used. No caution names a student.
    """

    student_keys: Keys
    labels: Array
    balance: Balance | None
    broken_rules: tuple[BrokenRule, ...] = ()
    set_aside: tuple[SetAside, ...] = ()

    @property
    def sizes(self) -> list[int]:
        sizes: list[int] = np.bincount(self.labels[self.labels >= 0]).tolist()
        return sizes

    @property
    def fingerprint(self) -> str:
        """Tells one set of teams from another, since a move by hand has a meaning only within its own."""
        return hashlib.sha256(self.labels.astype("<i4").tobytes()).hexdigest()[:12]

    def finding(self) -> str:
        """One sentence."""
        return describe_teams(self.sizes, self.recipe.options["mode"] if self.balance else "")

    def findings(self) -> dict[str, Any]:
        return {
            "method": "teams",
            "k": len(self.sizes),
            "labels": self.labels.tolist(),
            "sizes": self.sizes,
            "balance": asdict(self.balance) if self.balance else None,
            "broken_rules": [
                vars(rule) | {"students": list(rule.students), "names": list(rule.names)}
                for rule in self.broken_rules
            ],
            "student_keys": list(self.student_keys),
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }

    def to_dict(self) -> dict[str, Any]:
        """A script has no names to hide, so its cautions name the broken rules too."""
        named = [rule.sentence() for rule in self.broken_rules]
        return super().to_dict() | {"cautions": [*self.cautions, *named]}


def describe_teams(sizes: list[int], mode: str) -> str:
    """`24 students in 6 mixed teams of 4.` Empty teams are not counted."""
    sizes = [size for size in sizes if size]
    least, most = min(sizes), max(sizes)
    span = str(least) if least == most else f"{least} {'or' if most == least + 1 else 'to'} {most}"
    return f"{counted(sum(sizes), 'student')} in {counted(len(sizes), f'{mode} team'.strip())} of {span}."
