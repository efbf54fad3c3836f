"""From a gradebook to components for each k."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.factors.epca import MAX_COMPONENTS, EPCAOptions
from core.factors.epca.descent import Factorisation, Starts, descend
from core.factors.epca.families import FAMILIES, Cells, families_of
from core.factors.epca.hidden import STRENGTHS, Hidden, Trial, noise_edge
from core.factors.epca.result import Components, Projection
from core.factors.keeping import prepare_keeping, short_scale
from core.factors.scored import in_book_order, own_units, small_class
from core.gradebook.model import Gradebook, Item, counted
from core.gradebook.preparation import Prepared, chosen_columns
from core.progress import Listener, stage
from core.results import Recipe

_USUAL_STRENGTH = 0.2
_NEAR_BEST = 0.005
_ERRORS_BEYOND_CHANCE = 1.65
_TOLERANCE = 1e-6
_LARGE_TOLERANCE, _LARGE_CELLS = 3e-5, 200_000  # what a large class would gain beyond it is far below noise


def find_components(book: Gradebook, options: EPCAOptions, recipe: Recipe, progress: Listener) -> Components:
    """Fit each k, and suggest the smallest that predicts hidden marks about as well as any."""
    prepared, marks, families = _prepare(book, options)
    items = [book.items[column] for column in prepared.columns]
    ks, cautions = _possible(options.k, *marks.shape)
    order = np.argsort(families, kind="stable")
    cells, edge = Cells.of(marks[:, order], families[order]), noise_edge(*marks.shape)
    starts = Starts(cells, ks[-1])
    trials = _try_hidden(cells, ks, options, progress) if options.checks else {}

    # With nothing but marks and no blanks, a penalty would change no direction, so the fit is plain PCA.
    plain_pca = not families.any() and not np.isnan(marks).any()
    tolerance = _LARGE_TOLERANCE if marks.size > _LARGE_CELLS else _TOLERANCE
    solutions, back = [], np.argsort(order)
    for at, k in enumerate(ks):
        report = stage(progress, f"Fitting {counted(k, 'component')}", *_span(at, len(ks), 0.5))
        strength = 0 if plain_pca else trials[k].strength if trials else _USUAL_STRENGTH
        penalty = options.penalty or strength * edge
        fitted = descend(cells, starts.first(k), penalty, tolerance, report)
        held_out = trials[k].explained if trials else None
        solutions.append(_describe(*fitted, penalty, held_out, starts, back, book, prepared))

    if trials:
        top = max(trials.values(), key=lambda trial: trial.explained)
        k = next(k for k in ks if trials[k].explained >= top.explained - max(_NEAR_BEST, top.error / 2))
        beyond_chance = any(
            each.explained > _ERRORS_BEYOND_CHANCE * each.error + 1e-3 for each in trials.values()
        )
        k = k if beyond_chance else ks[0]
    else:
        above_noise = int((starts.sizes > edge).sum())
        k, beyond_chance = max([ks[0], *(k for k in ks if k <= above_noise)]), None
    if len(ks) > 1 and k == options.k[-1]:
        cautions.append("The most components that were tried did best. Widen the range to try more.")
    return Components(
        recipe=recipe,
        k=k,
        solutions=tuple(solutions),
        item_keys=tuple(item.key for item in items),
        items=tuple(item.name for item in items),
        treated_as=tuple(FAMILIES[family] for family in families),
        weights=cells.weights[0].max(axis=1)[back],
        students=len(marks),
        beyond_chance=beyond_chance,
        set_aside=prepared.set_aside,
        cautions=(*prepared.cautions, *small_class(len(marks)), *cautions),
    )


def _prepare(book: Gradebook, options: EPCAOptions) -> tuple[Prepared, Floats, Ints]:
    """A zero is an ordinary count, so whatever the guards did is done again without touching the counts."""
    named = chosen_columns(book.items, options.counts).tolist() if options.counts else []

    def sparing(columns: list[int]) -> tuple[Prepared, Floats, Ints]:
        put_back = (*options.put_back, *(book.items[column].key for column in columns))
        prepared = prepare_keeping(book, options.model_copy(update={"put_back": put_back}), _needs_no_scaling)
        marks, items = own_units(book, prepared), [book.items[column] for column in prepared.columns]
        counts = None if options.counts is None else np.isin(prepared.columns, named).tolist()
        return prepared, marks, families_of(marks, items, counts)

    prepared, _, families = first = sparing(named)
    found = prepared.columns[families == FAMILIES.index("poisson")].tolist()
    return sparing(found) if found and any(entry.reversible for entry in prepared.set_aside) else first


def _needs_no_scaling(item: Item, marks: Floats) -> bool:
    return item.kind == "counts" or (
        short_scale(marks) and bool(families_of(marks[:, None], [item], None)[0])
    )


def _possible(wanted: Sequence[int], students: int, items: int) -> tuple[list[int], list[str]]:
    most = min(items, students - 1, MAX_COMPONENTS)
    why = "that is the limit" if most == MAX_COMPONENTS else "the students and items allow no more"
    stop = f"The number of components stops at {most}: {why}."
    if wanted[0] > most:
        raise InputError(f"{stop} Choose a smaller k.")
    return [k for k in wanted if k <= most], [stop] * (wanted[-1] > most and wanted != EPCAOptions().k)


def _try_hidden(cells: Cells, ks: list[int], options: EPCAOptions, progress: Listener) -> dict[int, Trial]:
    hidden = Hidden(cells, ks[-1], options.seed)
    strengths = (options.penalty / noise_edge(*cells.values.shape),) if options.penalty else STRENGTHS
    trials = {}
    for at, k in enumerate(ks):
        report = stage(progress, "Predicting hidden marks", *_span(at, len(ks), 0))
        trials[k] = hidden.best(k, strengths, report)
    return trials


def _span(at: int, count: int, start: float) -> tuple[float, float]:
    return start + at / count / 2, start + (at + 1) / count / 2


def _describe(
    fit: Factorisation,
    losses: Floats,
    objective: float,
    penalty: float,
    held_out: float | None,
    starts: Starts,
    back: Ints,
    book: Gradebook,
    prepared: Prepared,
) -> Projection:
    items, scores = fit.items[0][back], fit.scores[0]
    deviations = scores.std(axis=0, ddof=1)
    # A component that the penalty has all but removed has no direction worth showing.
    alive = deviations * np.abs(items[:, 1:]).max(axis=0) > 5e-3
    scores = scores * alive / np.where(alive, deviations, 1)
    loadings = _correlations(prepared.matrix, scores)
    signs = np.where(loadings.sum(axis=0) < 0, -1, 1)
    left, whole = losses[0].sum(axis=1)[back], starts.losses[0].sum(axis=1)[back]
    return Projection(
        k=scores.shape[1],
        loadings=loadings * signs,
        explained=1 - left / whole,
        scores=in_book_order(scores * signs, book, prepared),
        deviance_explained=max(float(1 - left.sum() / whole.sum()), 0),
        held_out=held_out,
        penalty=penalty,
        objective=objective,
        intercepts=items[:, 0],
        coefficients=items[:, 1:] * deviations * signs * alive,
    )


def _correlations(centred: Floats, scores: Floats) -> Floats:
    """Of each item with each score, over the students who have the item. 0 for a score without spread."""
    present, marks = (~np.isnan(centred)).astype(float), np.nan_to_num(centred)
    squares = present.T @ scores**2 - (present.T @ scores) ** 2 / present.sum(axis=0)[:, None]
    spreads = np.sqrt(np.maximum(squares, 1e-12) * (marks**2).sum(axis=0)[:, None])
    return np.asarray(np.clip(marks.T @ scores / spreads, -1, 1))
