"""Which students, and which kinds of student, are behind a class or a path of rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.implication.result import Risks
from core.implication.tails import BINOMIAL, log_tails
from core.implication.tree import Tree
from core.progress import Report

_MOST_VALUES = 20
_LEAST_DOUBT = 1e-12
_DECIMALS = 12


@dataclass(frozen=True, eq=False)
class Categories:
    """The supplementary variables: `members` has a row for each of `names` and a column a student.

    `codes` numbers each student's value of every attribute that they come from.
    """

    names: tuple[str, ...]
    members: Mask
    codes: dict[str, Ints]


@dataclass(frozen=True, eq=False)
class Role:
    """Each student's contribution or typicality, NaN if they have none of the pairs, and the optimal group.

    Of each category, `sizes` counts the students, `inside` those in the group, and `risks` is the chance
    of so many. Without a group, risks are NaN.
    """

    scores: Floats
    group: Mask
    sizes: Ints
    inside: Ints
    risks: Floats


def categories_of(attributes: Mapping[str, Sequence[str]], rows: Ints) -> Categories:
    """A category for each value of an attribute with few values, and just one for a column of 0 and 1."""
    names, members, codes = [], [], {}
    for heading, column in attributes.items():
        cells = [column[row] for row in rows.tolist()]
        values = sorted(set(cells))
        if not 1 < len(values) <= min(_MOST_VALUES, max(len(rows) / 2, 2)):
            continue
        places = {value: place for place, value in enumerate(values)}
        codes[heading] = np.array([places[cell] for cell in cells])
        flag = set(values) <= {"0", "1", ""}
        for value in values:
            if value == "1" or (value and not flag):
                names.append(heading if flag else value if heading in value else f"{heading}: {value}")
                members.append(codes[heading] == places[value])
    return Categories(tuple(names), np.array(members, np.bool_).reshape(len(names), len(rows)), codes)


def roles(
    values: Floats,
    pairs: Sequence[tuple[int, int]],
    strength: Floats,
    oriented: bool,
    categories: Categories,
) -> tuple[Role, Role]:
    """Contribution and typicality for some pairs. Unless `oriented`, `strength` is the similarity."""
    sums = np.zeros((3, len(values)))
    for pair in pairs:
        sums += _distances(values, pair, strength[pair], oriented)
    return _roles(sums, categories)


def tree_risks(
    values: Floats, tree: Tree, strength: Floats, oriented: bool, categories: Categories, report: Report
) -> Risks:
    """The same for every level of a tree, where each class adds one pair to those of its two parts."""
    sizes = np.zeros((len(tree.levels), 2), np.int64)
    risks = np.empty((len(tree.levels), 2, len(categories.names)))
    open_classes: dict[int, Floats] = {}
    for number, level in enumerate(tree.levels):
        sums = _distances(values, level.generic, strength[level.generic], oriented)
        sums += open_classes.pop(level.start, 0) + open_classes.pop(level.middle, 0)
        open_classes[level.start] = sums
        for at, role in enumerate(_roles(sums, categories)):
            sizes[number, at], risks[number, at] = role.group.sum(), role.risks
        report(number / len(tree.levels))
    return Risks(sizes, risks)


def optimal_group(scores: Floats) -> Mask:
    """The top students, cut off where they differ most from the rest, and never between equal scores."""
    rounded = scores.round(_DECIMALS)
    steps, counts = np.unique(-rounded[rounded == rounded], return_counts=True)
    if len(steps) < 2:
        return np.zeros(len(scores), np.bool_)
    sizes, sums = np.cumsum(counts), np.cumsum(steps * counts)
    gains = sizes[:-1] / (sizes[-1] - sizes[:-1]) * (sums[:-1] / sizes[:-1] - sums[-1] / sizes[-1]) ** 2
    return np.asarray(rounded >= -steps[gains.argmax()])


def _distances(values: Floats, pair: tuple[int, int], strength: float, oriented: bool) -> Floats:
    """For each student: whether they have the pair, and how far they are from 1 and from the class's rule."""
    a, b = values[:, pair[0]], values[:, pair[1]]
    if oriented:
        fit = 0.5 + np.where(b >= a, a / 2 + np.log1p((b - a) / 5), b * np.exp(b - a) - a / 2)
    else:
        fit = a * b
    distances = np.array(
        [fit == fit, (1 - fit) ** 2, (strength - fit) ** 2 / max(1 - strength, _LEAST_DOUBT)]
    )
    distances[:, fit != fit] = 0
    return distances


def _roles(sums: Floats, categories: Categories) -> tuple[Role, Role]:
    known = sums[0] > 0
    from_one, from_rule = np.sqrt(sums[1:] / np.where(known, sums[0], np.nan))
    typicality = 1 - from_rule / (from_rule[known].max(initial=0) or 1)
    members = categories.members & known
    return _role(1 - from_one, members), _role(typicality, members)


def _role(scores: Floats, members: Mask) -> Role:
    group = optimal_group(scores)
    sizes, inside = np.count_nonzero(members, axis=1), np.count_nonzero(members & group, axis=1)
    risks = np.full(len(sizes), np.nan)
    if group.any():
        # As many or more inside the group is as few or fewer outside it.
        trials = sizes.astype(np.float64)
        outside = trials * (1 - group.sum() / np.count_nonzero(scores == scores))
        risks = np.exp(log_tails(BINOMIAL, trials - inside, outside, outside, trials, sizes >= 0))
    return Role(scores, group, sizes, inside, risks)
