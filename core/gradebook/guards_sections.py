"""The guard against sections that had different assignments, whose zeros would sort students by section."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Ints, Mask
from core.gradebook.guards import Finding, Table, zeros_as_blanks
from core.sampling import sample_rows

SECTION_HEADING = re.compile(
    r"\b(section|class|group|period|version|form|course|cohort|teacher|tutor|instructor|campus|school)s?\b",
    re.IGNORECASE,
)
_SAMPLE = 500  # students who show which attribute it is
_MOST_SECTIONS = 60
_FEWEST_STUDENTS = 4
_LACKING = 0.9  # share of a section without a mark above zero
_DOING = 0.6
_BY_CHANCE = 1e-4
_BEHIND = 0.1  # share of a section's other marks that are absent, beyond the class's


def different_assignments(
    table: Table, attributes: Mapping[str, Sequence[str]]
) -> tuple[str | None, Finding]:
    """The attribute whose values had different items, and the zeros that stand for "not assigned"."""
    if not attributes:
        return None, Finding()
    sample = sample_rows(len(table.rows), _SAMPLE)
    if _absent(table, sample).sum(axis=0).max() < max(_FEWEST_STUDENTS, len(sample) // _MOST_SECTIONS):
        return None, Finding()
    for heading in sorted(attributes, key=lambda heading: not SECTION_HEADING.search(heading)):
        _, unassigned = _unassigned(table, attributes[heading], sample)
        # Any other attribute may be an outcome: that all with one grade lack an item proves nothing.
        if not (unassigned.any() and (SECTION_HEADING.search(heading) or _each_has_its_own(unassigned))):
            continue
        cells = np.zeros(0, np.int64)
        if not table.lowest[unassigned.any(axis=0)].all():
            sections, unassigned = _unassigned(table, attributes[heading], np.arange(len(table.rows)))
            cells = np.flatnonzero(unassigned[sections] & (table.scores == 0))
        return heading, zeros_as_blanks(
            table, cells, f"hardly anyone with the same “{heading}” has a mark there"
        )
    return None, Finding()


def sections_of(values: Sequence[str], rows: Ints) -> Ints:
    """A number for each of these rows' values, in the order of first appearance."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(values[row], len(numbers)) for row in rows.tolist()], np.int64)


def _absent(table: Table, rows: Ints) -> Mask:
    scores = table.scores[rows]
    return np.asarray((scores != scores) | ((scores == 0) & table.is_work))


def _unassigned(table: Table, values: Sequence[str], rows: Ints) -> tuple[Ints, Mask]:
    """Each row's section, and for each section the items that it lacks and others have."""
    sections = sections_of(values, table.rows[rows])
    sizes = np.bincount(sections)[:, None]
    if not 2 <= len(sizes) <= max(_MOST_SECTIONS, len(rows) // 8):
        return np.zeros_like(sections), np.zeros((1, len(table.items)), np.bool_)
    starts = np.append(0, sizes.cumsum()[:-1])
    absent = np.add.reduceat(_absent(table, rows[sections.argsort(kind="stable")]), starts, dtype=np.int64)
    lacking = (absent >= _LACKING * sizes) & (sizes >= _FEWEST_STUDENTS)
    if not lacking.any():
        return sections, lacking
    others = (sizes * ~lacking).sum(axis=0)
    rate = ((absent * ~lacking).sum(axis=0) + 0.5) / (others + 1)
    unlikely = (rate <= 1 - _DOING) & (rate**absent * (1 + sizes * (absent < sizes)) <= _BY_CHANCE)
    wholly = lacking & (absent == sizes) & (others > 0)
    # A lower set can well fail a hard item throughout, but then it is behind on the other items too.
    behind = ((absent / sizes - rate) * ~lacking).sum(axis=1) > _BEHIND * (~lacking).sum(axis=1)
    unassigned = lacking & unlikely & ~behind[:, None] & (~table.right_wrong | (wholly & (sizes >= 10)))
    # Ability cannot make each of two sections fail where the other succeeds, so then less proof will do.
    striking = wholly & (rate**sizes <= _BY_CHANCE * 100)
    striking &= (striking * sizes * np.log(rate)).sum(axis=1, keepdims=True) <= np.log(_BY_CHANCE)
    if _each_has_its_own(striking):
        unassigned |= wholly & striking.any(axis=1, keepdims=True)
    return sections, unassigned


def _each_has_its_own(unassigned: Mask) -> bool:
    """Whether two sections each lack an item that the other has."""
    lacks = unassigned[unassigned.any(axis=1)].astype(np.int64)
    only = lacks @ (1 - lacks).T > 0
    return bool((only & only.T).any())
