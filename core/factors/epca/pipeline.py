"""From a gradebook to components for each k."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.errors import InputError
from core.factors.epca import MAX_COMPONENTS, EPCAOptions
from core.factors.epca.descent import Descent, Factorisation, in_order
from core.factors.epca.families import FAMILIES, Cells, families_of
from core.factors.epca.hidden import STRENGTHS, Hidden, Trial, noise_edge
from core.factors.epca.newton import POISSON
from core.factors.epca.result import Components, Projection
from core.factors.keeping import prepare_keeping, short_scale
from core.factors.scored import in_book_order, own_units, small_class
from core.gradebook.model import Gradebook, Item
from core.gradebook.preparation import Prepared, chosen_columns
from core.progress import Listener, stage
from core.results import Recipe
from core.threads import spread

_USUAL_STRENGTH = 0.2
_NEAR_BEST = 0.005
_ERRORS_BEYOND_CHANCE = 1.65
_TOLERANCE = 5e-7
_SMALL_CELLS = 2_000  # a fit takes less time than handing it to a thread
_LARGE_TOLERANCE, _LARGE_CELLS = 1e-5, 200_000  # what a large class would gain beyond it is far below noise


class _Marks:
    """The prepared marks, ready to be correlated with the scores of each k."""

    def __init__(self, prepared: Prepared) -> None:
        present = prepared.matrix == prepared.matrix
        self.present, self.standard = present.T.astype(float), np.where(present, prepared.matrix, 0).T
        self.counts = self.present.sum(axis=1, keepdims=True)

    def correlations(self, scores: Floats) -> Floats:
        """Of each item with each score, over the students who have the item."""
        squares = self.present @ scores**2 - (self.present @ scores) ** 2 / self.counts
        spreads = np.sqrt(np.maximum(squares, 1e-12) * (self.counts - 1))
        return np.asarray((self.standard @ scores / spreads).clip(-1, 1))


def find_components(book: Gradebook, options: EPCAOptions, recipe: Recipe, progress: Listener) -> Components:
    """Fit each k, and suggest the smallest that predicts hidden marks about as well as any."""
    prepared, marks, families = _prepare(book, options)
    items = [book.items[column] for column in prepared.columns]
    ks, cautions = _possible(options.k, *marks.shape)
    cells, edge = Cells.of(prepared, marks, families), noise_edge(*marks.shape)
    descent, observed = Descent(cells, ks[-1]), _Marks(prepared)
    trials = _try_hidden(cells, ks, options, progress) if options.checks else {}
    # With nothing but marks and no blanks, a penalty would change no direction, so the fit is plain PCA.
    plain_pca = not families.any() and not np.isnan(marks).any()
    tolerance = _LARGE_TOLERANCE if marks.size > _LARGE_CELLS else _TOLERANCE

    def solve(k: int) -> Projection:
        strength = 0 if plain_pca else trials[k].strength if trials else _USUAL_STRENGTH
        penalty = options.penalty or strength * edge
        fit = descent.fit(k, penalty, tolerance) if penalty else descent.linear(k)
        held_out = trials[k].explained if trials else None
        return _describe(fit, penalty, held_out, descent, observed, book, prepared)

    report = stage(progress, "Fitting the components", 0.5, 1)
    report(0)
    solutions = spread(solve, ks[::-1], report, small=marks.size <= _SMALL_CELLS)[::-1]

    if trials:
        top = max(trials.values(), key=lambda trial: trial.explained)
        k = next(k for k in ks if trials[k].explained >= top.explained - max(_NEAR_BEST, top.error / 2))
        beyond_chance = any(
            each.explained > _ERRORS_BEYOND_CHANCE * each.error + 1e-3 for each in trials.values()
        )
        k = k if beyond_chance else ks[0]
    else:
        above_noise = int((descent.sizes > edge).sum())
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
        weights=cells.weights,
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
        counts = None if options.counts is None else [column in named for column in prepared.columns]
        return prepared, marks, families_of(marks, items, counts)

    prepared, _, families = first = sparing(named)
    found = prepared.columns[families == POISSON].tolist()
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
    edge = noise_edge(*cells.values.shape[1:])
    strengths = (options.penalty / edge,) if options.penalty else STRENGTHS
    report = stage(progress, "Predicting hidden marks", 0, 0.5)
    return dict(zip(ks[::-1], spread(lambda k: hidden.best(k, strengths), ks[::-1], report), strict=True))


def _describe(
    fit: Factorisation,
    penalty: float,
    held_out: float | None,
    descent: Descent,
    observed: _Marks,
    book: Gradebook,
    prepared: Prepared,
) -> Projection:
    intercepts, slopes, scores, size = in_order(fit)
    root = (len(scores) - 1) ** 0.5
    # A component that the penalty has all but removed has no direction worth showing.
    alive = np.abs(slopes).max(axis=0) > 5e-3 * root
    loadings = observed.correlations(scores)
    signs = np.where(loadings.sum(axis=0) < 0, -1, 1) * alive
    left, whole = descent.cells.losses(*fit)[1], descent.unexplained
    return Projection(
        k=scores.shape[1],
        loadings=loadings * signs,
        explained=1 - left / whole,
        scores=in_book_order(scores * (signs * root), book, prepared),
        deviance_explained=max(float(1 - left.sum() / whole.sum()), 0),
        held_out=held_out,
        penalty=penalty,
        objective=float(left.sum() + penalty * size),
        intercepts=intercepts,
        coefficients=slopes * (signs / root),
    )
