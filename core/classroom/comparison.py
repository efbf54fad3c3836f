"""Two groupings of one class side by side: how far they agree, against chance, and who moved."""

from dataclasses import dataclass

import numpy as np

from core.agreement import adjusted_rand, crosstab, matched, variation_of_information
from core.arrays import Ints, Mask
from core.classroom.groupings import Grouping
from core.errors import InputError
from core.gradebook.model import counted

SHUFFLES = 999
_RARE = 0.05
_FEW_STUDENTS = 30
# The least adjusted Rand index that earns each word.
_WORDS = (
    (0.8, "agree closely"),
    (0.5, "largely agree"),
    (0.2, "partly agree"),
    (-1.0, "agree only slightly"),
)


@dataclass(frozen=True)
class Chance:
    """What groups of the same sizes give when students are shuffled among them.

    `rare_*` is beaten by one shuffle in twenty. `p_value` is the share that agree as well as the real ones.
    """

    typical_vi: float
    rare_vi: float
    rare_rand: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """The groupings hold only the students who are in both, and `left_out` counts those in just one.

    `table` has a row for each group of `first`. `partners` is its match in `second`, or -1.
    """

    first: Grouping
    second: Grouping
    table: Ints
    partners: Ints
    vi: float
    rand: float
    chance: Chance
    left_out: int

    @property
    def rows(self) -> Ints:
        return np.flatnonzero(self.first.labels >= 0)

    @property
    def moved(self) -> Mask:
        """For each student of the gradebook, whether they are outside the match of their first group."""
        return np.asarray((self.first.labels >= 0) & (self.partners[self.first.labels] != self.second.labels))

    def finding(self) -> str:
        """One sentence."""
        if min(self.table.shape) == 1:
            return "One of the groupings has a single group, so there is nothing to agree on."
        if not self.moved.any():
            return "The two groupings are the same."
        if self.chance.p_value > _RARE:
            return "The two groupings agree no more than they would by chance."
        for fine, coarse, axis in (("second", "first", 0), ("first", "second", 1)):
            if ((self.table > 0).sum(axis=axis) == 1).all():
                return f"The {fine} grouping only subdivides the {coarse}."
        return f"The two groupings {next(words for least, words in _WORDS if self.rand >= least)}."

    def explanation(self) -> str:
        students = int(self.table.sum())
        text = f"Of {counted(students, 'student')}, {students - self.moved.sum():,} are in matching groups."
        if self.left_out:
            text += f" Left out for being in only one of the groupings: {counted(self.left_out, 'student')}."
        if self.chance.p_value > _RARE and students < _FEW_STUDENTS and min(self.table.shape) > 1:
            text += " With so few students, only a strong agreement would stand out from chance."
        return text


def compare(first: Grouping, second: Grouping, rows: Ints | None = None) -> Comparison:
    """Of two groupings of one gradebook, among its `rows` or all its students."""
    rows = np.arange(len(first.labels)) if rows is None else rows
    placed = (first.labels[rows] >= 0).astype(int) + (second.labels[rows] >= 0)
    if (shared := int((placed == 2).sum())) < 2:
        raise InputError(
            f"The two groupings have {'only one student' if shared else 'no student'} in common. Students of "
            "different files are matched by id, e-mail address or name."
        )
    first, second = first.among(rows[placed == 2]), second.among(rows[placed == 2])
    table = crosstab(first.labels, second.labels)
    vi, rand = variation_of_information(table), adjusted_rand(table)
    return Comparison(
        first, second, table, best_matches(table), vi, rand, by_chance(table), int((placed == 1).sum())
    )


def best_matches(table: Ints) -> Ints:
    """For each row its column, or -1: the one-to-one pairing that holds the most students."""
    partners = table.argmax(axis=1)
    if len(set(partners.tolist())) < len(partners):
        partners = matched(table.T)
        partners[partners >= table.shape[1]] = -1
    return np.where(table[np.arange(len(table)), partners] > 0, partners, -1)


def by_chance(table: Ints) -> Chance:
    """A permutation test. Tables are drawn cell by cell, so it takes no longer for a larger class."""
    generator = np.random.default_rng(0)
    tables = np.zeros((SHUFFLES, *table.shape), np.int64)
    unseated = np.tile(table.sum(axis=0), (SHUFFLES, 1))
    for row, size in enumerate(table.sum(axis=1)):
        wanted, others = np.full(SHUFFLES, size), unseated.sum(axis=1)
        for column in range(table.shape[1]):
            others -= unseated[:, column]
            tables[:, row, column] = generator.hypergeometric(unseated[:, column], others, wanted)
            wanted -= tables[:, row, column]
        unseated -= tables[:, row]
    # With the margins fixed, each measure rises or falls with one sum over the cells.
    pairs, information = (tables**2).sum(axis=(1, 2)), (tables * np.log(tables.clip(1))).sum(axis=(1, 2))
    by_pairs, by_information, rare = pairs.argsort(), information.argsort(), -round(_RARE * SHUFFLES)
    return Chance(
        typical_vi=variation_of_information(tables[by_information[SHUFFLES // 2]]),
        rare_vi=variation_of_information(tables[by_information[rare]]),
        rare_rand=adjusted_rand(tables[by_pairs[rare]]),
        p_value=float((pairs >= (table**2).sum()).sum() + 1) / (SHUFFLES + 1),
    )
