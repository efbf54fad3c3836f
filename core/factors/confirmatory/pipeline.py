"""From a gradebook and a model to a tested model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.correlation import shared_counts
from core.errors import InputError
from core.factors.confirmatory import CFAOptions, wording
from core.factors.confirmatory.inference import changes, parameters, unidentified
from core.factors.confirmatory.measures import against_one_factor, measure, residual_correlations
from core.factors.confirmatory.result import Confirmation
from core.factors.confirmatory.sample import SINGULAR, Sample, Saturated, saturate
from core.factors.confirmatory.search import maximise
from core.factors.confirmatory.structure import Structure
from core.factors.keeping import prepare_keeping
from core.gradebook.model import Gradebook, Item, counted
from core.gradebook.preparation import chosen_columns, resolve
from core.gradebook.text import quoted
from core.progress import Listener, Report, stage
from core.results import Recipe, SetAside

MAX_MODEL_ITEMS = 200
MAX_PARAMETERS = 1000


@dataclass(frozen=True, eq=False)
class _Problem:
    """Standardised marks on the model's usable items, and what is left of the model."""

    matrix: Floats
    centre: Floats
    spread: Floats
    items: list[Item]
    factors: tuple[str, ...]
    structure: Structure
    set_aside: tuple[SetAside, ...]
    cautions: list[str]


def confirm(book: Gradebook, options: CFAOptions, recipe: Recipe, progress: Listener) -> Confirmation:
    """Fit the model, and judge it."""
    problem = _pose(book, options)
    matrix, structure, factors = problem.matrix, problem.structure, problem.factors
    names = tuple(item.name for item in problem.items)
    seen = shared_counts(matrix) > 0
    _require_identified(structure, (int(seen.sum()) + len(seen)) // 2, factors)
    sample, saturated = _saturate(matrix, names, stage(progress, "Relating the items", 0, 0.3))
    best = maximise(structure, sample, saturated, stage(progress, "Fitting the model", 0.3, 0.6))
    estimates, loose = parameters(
        best, problem.centre, problem.spread, stage(progress, "Finding standard errors", 0.6, 0.7)
    )
    fit = measure(best.point, saturated, problem.spread, seen)
    rival, general = None, Structure([range(len(names))], _links(structure), len(names))
    if options.checks and structure.k > 1 and structure.size > general.size and best.converged:
        single = maximise(general, sample, saturated, stage(progress, "Trying one factor", 0.7, 0.85))
        rival = against_one_factor(best.point, single.point)
    report = stage(progress, "Looking for what the model misses", 0.85, 1)
    faults = wording.faults(best, loose, factors, names)
    return Confirmation(
        recipe=recipe,
        factors=factors,
        item_keys=tuple(item.key for item in problem.items),
        items=names,
        students=len(matrix),
        estimator="fiml" if sample.blanks else "ml",
        converged=best.converged,
        fit=fit,
        one_factor=rival,
        parameters=estimates,
        changes=changes(best, matrix, problem.spread, report) if best.converged and fit.df else (),
        residuals=residual_correlations(best.point, saturated, seen),
        verdict=wording.judge(fit, rival, len(matrix), structure, bool(faults)),
        set_aside=problem.set_aside,
        cautions=(
            *faults,
            *problem.cautions,
            *wording.reservations(best, matrix, seen, factors, names, options.same_data),
        ),
    )


def _pose(book: Gradebook, options: CFAOptions) -> _Problem:
    if not options.model:
        raise InputError(
            "There is no model to test. Give the option “model” each factor with its items, as in "
            "visual=x1,x2,x3."
        )
    named = [name for own in (*(own for _, own in options.model), *options.linked) for name in own]
    chosen_columns(book.items, named)  # names any that is unknown
    column_of = resolve(named, [item.key for item in book.items], [item.name for item in book.items], "items")
    model = {name: list(dict.fromkeys(column_of[item] for item in own)) for name, own in options.model}
    linked = [[column_of[item] for item in pair] for pair in options.linked]
    wanted = list(dict.fromkeys(column for own in model.values() for column in own))
    if len(wanted) > MAX_MODEL_ITEMS:
        raise InputError(f"A model can hold up to {MAX_MODEL_ITEMS} items. Test a part of it at a time.")
    for pair in linked:
        if pair[0] == pair[1] or not set(pair) <= set(wanted):
            both = quoted([book.items[column].name for column in pair])
            raise InputError(f"{both} cannot be linked. Link two different items that the model has.")
    keys = tuple(book.items[column].key for column in wanted)
    prepared = prepare_keeping(book, options.model_copy(update={"items": keys}), lambda *_: True)
    usable = {column: at for at, column in enumerate(prepared.columns.tolist())}
    places = {column: at for at, column in enumerate(column for column in wanted if column in usable)}
    order = [usable[column] for column in places]
    matrix, centre, spread = prepared.matrix.take(order, 1), prepared.centre[order], prepared.spread[order]
    kept = {name: [places[column] for column in own if column in places] for name, own in model.items()}
    links = {tuple(sorted(map(places.__getitem__, pair))) for pair in linked if set(pair) <= places.keys()}

    set_aside, cautions = list(prepared.set_aside), list(prepared.cautions)
    if lost := [book.items[column].name for column in wanted if column not in places]:
        reasons = "; ".join(dict.fromkeys(each.reason.lower() for each in set_aside if each.what == "item"))
        cautions.append(f"The model was tested without {quoted(lost)}: {reasons}.")
    if empty := [name for name, own in kept.items() if not own]:
        cautions.append(f"No item is left for {quoted(empty)}, so the model was tested without that.")
    if options.blanks == "listwise" and (gaps := np.isnan(matrix).any(axis=1)).any():
        set_aside += [
            SetAside("student", book.student_keys[row], "Has a blank") for row in prepared.rows[gaps]
        ]
        cautions.append(f"Left out for having a blank: {counted(int(gaps.sum()), 'student')}.")
        matrix = matrix[~gaps]
        shift = matrix.sum(axis=0) / max(len(matrix), 1)
        matrix, centre = matrix - shift, centre + shift * spread
    if len(matrix) <= len(order):
        raise InputError(
            f"Testing a model takes more students than items, and this one has {counted(len(order), 'item')} "
            f"for {counted(len(matrix), 'student')}. Test fewer items at a time, add another class's marks, "
            "or use the exploratory factors, which work at any size."
        )
    factors = {name: own for name, own in kept.items() if own}
    structure = Structure(list(factors.values()), sorted(links), len(order))
    items = [book.items[column] for column in places]
    return _Problem(matrix, centre, spread, items, tuple(factors), structure, tuple(set_aside), cautions)


def _links(structure: Structure) -> list[list[int]]:
    return [pair for pair in structure.unique.T.tolist() if pair[0] != pair[1]]


def _require_identified(structure: Structure, moments: int, factors: Sequence[str]) -> None:
    if structure.size > MAX_PARAMETERS:
        raise InputError(f"A model can have up to {MAX_PARAMETERS:,} parameters. Use fewer factors or items.")
    if structure.items < 2:
        raise InputError("The model has only one usable item. Give each factor at least three.")
    loose = structure.involved(unidentified(structure))
    if loose or structure.size > moments:
        which = quoted([factors[at] for at in loose] or list(factors))
        raise InputError(
            f"The model is not identified: many different answers for {which} would fit equally well. Give "
            "each factor at least three items that no other factor has, or merge factors."
        )


def _saturate(matrix: Floats, names: Sequence[str], report: Report) -> tuple[Sample, Saturated]:
    if np.isnan(matrix).any():
        sample = Sample.with_blanks(matrix)
        saturated = saturate(sample, report)
        if saturated.log_likelihood is None:
            _require_independent(matrix, saturated.covariance, names)
        return sample, saturated
    covariance, means = matrix.T @ matrix / len(matrix), np.zeros(len(names))
    _require_independent(matrix, covariance, names)
    sample = Sample.of_covariance(covariance, len(matrix))
    at = sample.evaluate(means, covariance)
    return sample, Saturated(means, covariance, at.log_likelihood if at else None)


def _require_independent(matrix: Floats, covariance: Floats, names: Sequence[str]) -> None:
    """Name items that follow exactly from one another, unless too few students have them all to tell."""
    roots, vectors = np.linalg.eigh(covariance)
    involved = np.flatnonzero((vectors[:, roots < 100 * SINGULAR] ** 2).sum(axis=1) > 1e-5)
    shared = matrix[:, involved][~np.isnan(matrix[:, involved]).any(axis=1)]
    if not len(involved) or len(shared) < min(len(involved) + 3, len(matrix)):
        return
    if np.linalg.eigvalsh(np.atleast_2d(np.cov(shared.T)))[0] < SINGULAR:
        which = quoted([names[at] for at in involved.tolist()], 30)
        if len(involved) == 1:
            raise InputError(f"The students who are left all have the same mark on {which}. Take it out.")
        raise InputError(
            f"The marks of {which} follow exactly from one another, as with a copy or a total, so the model "
            "cannot be fitted. Take the copy or the total out of the model."
        )
