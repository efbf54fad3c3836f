"""What a tested model means, in a teacher's words."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Mask
from core.factors.confirmatory.result import Fit, Judgement, Rival
from core.factors.confirmatory.search import Optimum
from core.factors.confirmatory.structure import Structure
from core.gradebook.model import counted
from core.gradebook.text import quoted
from core.sampling import sample_rows
from core.two_marks import two_marks

_LEVEL = 0.05
_ENOUGH_TO_TELL = 2_000  # students, of whether an item has only two marks


def students_needed(structure: Structure) -> int:
    """A rule of thumb: five for each parameter, from a hundred up to five hundred."""
    return min(max(100, 5 * structure.size), 500)


def judge(fit: Fit, rival: Rival | None, students: int, structure: Structure, improper: bool) -> Judgement:
    """By the measures that allow for the size of the class."""
    if fit.chi_square is None:
        return Judgement(
            "untested",
            "The class has too many blanks for its size to test this model.",
            "The loadings could be estimated, but not the best possible fit that they are compared with. "
            "Test fewer items at a time, or leave out those with the most blanks.",
        )
    if (fit.baseline_p_value or 0) > _LEVEL:
        return Judgement(
            "unrelated",
            "These items go together no more than chance would have it.",
            "There is nothing for factors to explain, so good fit measures would say nothing for the model.",
        )
    p_value, cfi, rmsea = fit.corrected_p_value, fit.corrected_cfi, fit.corrected_rmsea
    notes = _against_one(rival)
    if p_value is not None and cfi is not None and rmsea is not None:
        rejected, close = p_value < _LEVEL, cfi >= 0.95 and rmsea <= 0.06
        if rejected and (cfi < 0.9 or rmsea > 0.1):
            why = "The items go together in ways that it does not allow for, and by more than chance."
            return Judgement("poor", "The model does not fit these marks.", why + notes)
    if improper:
        return Judgement(
            "improper",
            "The model has no sound answer for these marks.",
            "Some of its estimates are impossible or cannot be pinned down. The cautions say which." + notes,
        )
    if p_value is None:
        return Judgement(
            "untested",
            "This model would fit any marks, so it cannot be tested.",
            "It has as many parameters as there are variances and covariances. Add an item." + notes,
        )
    if rejected and not close:
        why = "It accounts for most of how the items go together, but misses more than chance would explain."
        return Judgement("rough", "The model fits these marks only roughly.", why + notes)
    if students < students_needed(structure):
        return Judgement(
            "undecided",
            f"The marks are in line with the model, but {students:,} students are too few to confirm it.",
            "Other models could fit a class of this size just as well." + notes,
        )
    why = "What it misses is small." if rejected else "What it misses is within chance."
    return Judgement("good", "The model fits these marks well.", why + notes)


def _against_one(rival: Rival | None) -> str:
    if rival is None:
        return ""
    if rival.p_value < _LEVEL:
        return " It fits better than one general factor."
    return " One general factor fits about as well, so the marks do not tell its factors apart."


def faults(best: Optimum, loose: Mask, factors: Sequence[str], items: Sequence[str]) -> list[str]:
    """What makes the estimates unsound, each with its way out."""
    structure, values = best.point.structure, best.point.values
    found = []
    if not best.converged:
        found.append(
            "The search did not settle on an answer, so do not rely on these numbers. Merge factors, or take "
            "out items that have little to do with the others."
        )
    spent = (values[structure.variances] <= 0) | best.held[structure.variances]
    if spent.any():
        which = quoted([items[at] for at in structure.unique[0, spent.nonzero()[0]]])
        found.append(
            f"The factors would have to explain all of {which}, or more than all (a Heywood case). Give that "
            "factor more items, merge it with another, or take out an item that nearly repeats another."
        )
    merged = structure.between[:, np.abs(values[structure.correlations]) >= 1].T
    found += [
        f"“{factors[first]}” and “{factors[second]}” would have to correlate perfectly, or more than "
        "perfectly. Merge them into one factor."
        for first, second in merged[:3]
    ]
    if not len(merged) and np.linalg.eigvalsh(structure.factor_matrices(values)[1])[0] < 0:
        found.append("The factors' correlations are impossible together. Merge the two that are most alike.")
    if loose.any():
        which = quoted([factors[at] for at in structure.involved(loose)] or list(factors))
        found.append(
            f"These marks do not pin down {which}, so some standard errors are missing. Add items there, or "
            "merge factors."
        )
    return found


def reservations(
    best: Optimum, matrix: Floats, seen: Mask, factors: Sequence[str], items: Sequence[str], same_data: bool
) -> list[str]:
    """What to bear in mind about a sound answer too."""
    structure, found = best.point.structure, []
    if len(matrix) < (needed := students_needed(structure)):
        found.append(
            f"The class is too small to trust this result: a model of this size takes about {needed:,} "
            f"students, and there are {len(matrix):,}. Another class could give quite different loadings."
        )
    if same_data:
        found.append(
            "The model was chosen on the same data that test it, so it fits better than it would elsewhere. "
            "To confirm it, test it on another class."
        )
    if single := [name for name, own in zip(factors, structure.factors, strict=True) if len(own) == 1]:
        found.append(f"A factor with one item is just that item, taken as free of error: {quoted(single)}.")
    for name, own, column in zip(
        factors, structure.factors, structure.factor_matrices(best.point.values)[0].T, strict=True
    ):
        if (column < 0).sum() > len(own) / 2:
            found.append(
                f"“{name}” runs the way of its first item, {quoted([items[own[0]]])}, and most of its items "
                "run the other way. That turns its signs round, and changes no fit measure."
            )
    if apart := int((~seen).sum()) // 2:
        found.append(
            f"No student has both marks of {counted(apart, 'pair')} of items, so those are untested."
        )
    some = matrix[sample_rows(len(matrix), _ENOUGH_TO_TELL)]
    if two_valued := int(two_marks(some).sum()):
        found.append(
            f"The method takes marks as continuous. With {counted(two_valued, 'right/wrong item')}, loadings "
            "come out low and the test is approximate."
        )
    return found
