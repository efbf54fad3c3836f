"""Teams as they stand after moves by hand, with all that is cheap to work out again."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.classroom.teams import TeamsOptions
from core.classroom.teams.cohort import Cohort, gather
from core.classroom.teams.result import Balance, Teams, describe_teams
from core.classroom.teams.rules import Rule, broken_rules, read_rules
from core.gradebook.model import Gradebook


def reseated(book: Gradebook, result: Teams, cohort: Cohort, teams: Mapping[str, int]) -> Teams | None:
    """The result as if it had come out as these `teams`, of key -> team. None if they leave someone out."""
    labels, sections = np.full((2, len(book.students)), -1)
    labels[cohort.rows] = [teams.get(book.student_keys[row], -1) for row in cohort.rows.tolist()]
    if (seats := labels[cohort.rows]).min() < 0:
        return None
    sections[cohort.rows] = cohort.sections
    rules = read_rules(book, TeamsOptions.parse(result.recipe.options))
    broken = broken_rules(book, rules, labels, sections, np.bincount(seats))
    return replace(
        result, labels=labels, balance=cohort.balance(seats), broken_rules=broken, cautions=cohort.cautions
    )


class Arrangement:
    """A result made from `book`, after `moves` of student key -> team. Another can lend its `cohort`."""

    def __init__(
        self,
        book: Gradebook,
        result: Teams,
        moves: Mapping[str, int] | None = None,
        cohort: Cohort | None = None,
    ) -> None:
        self.book, self.result = book, result
        self.options = TeamsOptions.parse(result.recipe.options)
        self.cohort = cohort or gather(book, self.options)
        self.labels: Ints = result.labels.copy()
        for row, key in enumerate(book.student_keys if moves else ()):
            if moves and key in moves and self.labels[row] >= 0:
                self.labels[row] = moves[key]
        self.count = int(max(result.labels.max(), self.labels.max())) + 1
        self.moved = self.labels != result.labels
        self.teams = self.labels[self.cohort.rows]
        self.sizes = np.bincount(self.teams, minlength=self.count)

    @cached_property
    def names(self) -> list[str]:
        return [f"Team {team + 1}" for team in range(self.count)]

    @cached_property
    def sections(self) -> Ints:
        """The section that each team was formed in."""
        sections = np.zeros(self.count, np.int64)
        sections[self.result.labels[self.cohort.rows]] = self.cohort.sections
        return sections

    @cached_property
    def balance(self) -> Balance | None:
        return self.cohort.balance(self.teams) if self.moved.any() else self.result.balance

    @cached_property
    def rules(self) -> list[tuple[Rule, str]]:
        """Each rule with the reason why it is broken, which is empty if it is kept."""
        keys = self.book.student_keys
        reasons = {(rule.rule, *rule.students): rule.reason for rule in self.result.broken_rules}
        return [
            (
                rule,
                reasons.get((rule.kind, keys[rule.first], keys[rule.second]), "A move by hand broke it.")
                if rule.is_broken(self.labels)
                else "",
            )
            for rule in read_rules(self.book, self.options)
        ]

    @cached_property
    def percents(self) -> Floats:
        """Each student's mean mark on the items used, in percent of the maximum; NaN without marks."""
        if (prepared := self.cohort.prepared) is None:
            return np.full(len(self.teams), np.nan)
        scores = self.book.scores[np.ix_(self.cohort.rows, prepared.columns)]
        maxima = np.array([self.book.items[column].max_points or 0 for column in prepared.columns.tolist()])
        shares = scores / np.where(maxima > 0, maxima, np.nanmax(np.abs(scores), axis=0))
        counts = (~np.isnan(shares)).sum(axis=1)
        return np.asarray(100 * np.nansum(shares, axis=1) / np.where(counts > 0, counts, np.nan))

    @cached_property
    def team_percents(self) -> Floats:
        """A row each for the teams' lowest, mean and highest of `percents`."""
        summary, known = np.full((3, self.count), np.nan), ~np.isnan(self.percents)
        np.fmin.at(summary[0], self.teams, self.percents)
        np.fmax.at(summary[2], self.teams, self.percents)
        counts = np.bincount(self.teams[known], minlength=self.count)
        sums = np.bincount(self.teams[known], self.percents[known], self.count)
        summary[1] = sums / np.where(counts > 0, counts, np.nan)
        return summary

    def finding(self) -> str:
        """One sentence."""
        return describe_teams(self.sizes.tolist(), self.options.mode if self.balance else "")

    def members(self, names: tuple[str, ...], teams: range | list[int]) -> list[list[int]]:
        """The rows in each of these teams, in the order of their names: the file's may be that of marks."""
        rows, ends = self.cohort.rows[self.teams.argsort(kind="stable")], self.sizes.cumsum()
        return [
            sorted(
                rows[ends[team] - self.sizes[team] : ends[team]].tolist(),
                key=lambda row: names[row].casefold(),
            )
            for team in teams
        ]
