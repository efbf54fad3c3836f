"""The students who are to be put in teams, and how well any set of teams suits them."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.classroom.teams import TeamsOptions
from core.classroom.teams.result import Balance
from core.errors import InputError
from core.filling import filled
from core.gradebook.model import Gradebook, counted
from core.gradebook.preparation import Prepared, filter_rows, prepare
from core.kernels import kernel
from core.results import SetAside


@dataclass(frozen=True, eq=False)
class Cohort:
    """Everyone in the filter. `rows` are their rows of the gradebook, and the other arrays follow those.

    `profiles` are centred, scaled marks without blanks. Students are `doubtful` if other analyses would set
    them aside. `prepared` is None where no item tells the students apart.
    """

    rows: Ints
    profiles: Floats
    doubtful: Mask
    sections: Ints
    section_names: tuple[str, ...]
    prepared: Prepared | None
    cautions: tuple[str, ...]

    @property
    def nbytes(self) -> int:
        return 2 * self.profiles.nbytes

    @property
    def set_aside(self) -> tuple[SetAside, ...]:
        entries = self.prepared.set_aside if self.prepared else ()
        return tuple(entry for entry in entries if entry.what != "student")

    def balance(self, teams: Ints) -> Balance | None:
        """Of a team for each student. A lot keeps to the sections, as the teams do."""
        total, count = float(np.vdot(self.profiles, self.profiles)), np.count_nonzero(np.bincount(teams))
        if self.prepared is None or count < 2:
            return None
        students, shared = np.bincount(self.sections), _between(self.profiles, self.sections)
        within = np.bincount(self.sections, np.einsum("ij,ij->i", self.profiles, self.profiles)) - shared
        in_section = np.bincount(np.unique(teams * len(students) + self.sections) % len(students))
        by_lot = shared + within * (in_section - 1) / np.maximum(students - 1, 1)
        return Balance(float(_between(self.profiles, teams).sum()) / total, float(by_lot.sum()) / total)


def gather(book: Gradebook, options: TeamsOptions) -> Cohort:
    """Nobody in the filter is left out, whatever their marks."""
    rows = filter_rows(book, options.where)
    sections, names = _sections(book, rows, options.within)
    blank = Cohort(rows, np.zeros((len(rows), 1)), np.zeros(len(rows), np.bool_), sections, names, None, ())
    try:
        prepared = prepare(book, options)
    except InputError as error:
        if len(rows) < 2 or options.items is not None or options.put_back:
            raise
        return replace(blank, cautions=(f"The teams are drawn by lot, as the marks cannot be used. {error}",))

    matrix, cautions = prepared.matrix, prepared.cautions
    doubtful = np.ones(len(rows), np.bool_)
    doubtful[rows.searchsorted(prepared.rows)] = False
    if doubtful.any():
        marks = (book.scores[np.ix_(rows[doubtful], prepared.columns)] - prepared.centre) / prepared.spread
        matrix = np.empty((len(rows), len(prepared.columns)))
        matrix[~doubtful] = prepared.matrix
        # A row of zeros lies so far out that it would otherwise decide all the teams.
        matrix[doubtful] = marks.clip(np.nanmin(prepared.matrix, axis=0), np.nanmax(prepared.matrix, axis=0))
        cautions += (
            f"There is little work to go by for {counted(int(doubtful.sum()), 'student')}. Each has a team, "
            "chosen by the marks that there are.",
        )
    profiles = filled(matrix)
    return Cohort(rows, profiles - profiles.mean(axis=0), doubtful, sections, names, prepared, cautions)


def _between(profiles: Floats, groups: Ints) -> Floats:
    """Each group's size times the squared length of its mean."""
    sizes = np.bincount(groups)
    sums = np.zeros((len(sizes), profiles.shape[1]))
    _add_up(profiles, groups, sums)
    return np.asarray(np.einsum("ij,ij->i", sums, sums) / np.maximum(sizes, 1))


@kernel
def _add_up(profiles: Floats, groups: Ints, sums: Floats) -> None:
    for student in range(len(groups)):
        for item in range(profiles.shape[1]):
            sums[groups[student], item] += profiles[student, item]


def _sections(book: Gradebook, rows: Ints, headings: tuple[str, ...]) -> tuple[Ints, tuple[str, ...]]:
    if not headings:
        return np.zeros(len(rows), np.int64), ("",)
    if unknown := [heading for heading in headings if heading not in book.attributes]:
        remedy = f"Choose from: {', '.join(book.attributes)}." if book.attributes else "The file has none."
        raise InputError(f"There is no attribute “{unknown[0]}” to form teams within. {remedy}")
    columns = [book.attributes[heading] for heading in headings]
    values = [tuple(column[row] for column in columns) for row in rows.tolist()]
    numbers = {value: number for number, value in enumerate(sorted(set(values)))}
    names = tuple(", ".join(part or "(blank)" for part in value) for value in numbers)
    return np.array([numbers[value] for value in values], np.int64), names
