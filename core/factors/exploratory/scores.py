"""Students' factor scores."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.factors.correlations import correlate, moments, mostly_coarse
from core.factors.exploratory import FactorOptions
from core.factors.exploratory.count import count_factors
from core.factors.exploratory.result import Factoring, Solution
from core.factors.extraction import extract, most_factors
from core.factors.marks import Marks, gather
from core.factors.prediction import score_weights, scores_from
from core.factors.redundancy import find_redundancy
from core.factors.rotation import rotate
from core.gradebook.model import Gradebook, Item, counted
from core.progress import Listener, ignore

MOST_ITEMS = 500


def factor_scores(
    matrix: Floats,
    factors: int | None = None,
    seed: int = 0,
    items: Sequence[Item] = (),
    progress: Listener = ignore,
) -> Floats:
    """A score without blanks for each row and factor, by the defaults of the method `factors`.

    `matrix` is on any scale, with NaN for a blank. 0 or None means the suggested number of factors.
    The columns' `items` help to choose the kind of correlation.
    """
    if matrix.shape[1] > MOST_ITEMS:
        raise InputError(f"Factor scores take up to {MOST_ITEMS} items. Choose fewer.")
    means, deviations = moments(matrix)
    (columns,) = deviations.nonzero()
    columns = np.delete(columns, list(find_redundancy(matrix[:, columns], [""] * len(columns)).reasons))
    marks = matrix.take(columns, axis=1)
    ks = feasible_ks([factors] if factors else FactorOptions().k, marks, "paf")
    correlations = correlate(
        marks, mostly_coarse(marks, [items[column] for column in columns.tolist() if items])
    )
    k = factors or nearest(ks, count_factors(marks, correlations, seed, progress).factors)
    pattern, phi = rotate(extract(correlations.matrix, k, "paf").loadings, "oblimin")
    weights = score_weights(correlations, pattern, phi, "paf")
    return scores_from((marks - means[columns]) / deviations[columns], pattern, phi, weights)


def student_scores(book: Gradebook, result: Factoring, k: int | None = None) -> Floats:
    """As `result.scores`, for any of its solutions."""
    solution = result.solution(k)
    if solution.k == result.k:
        return result.scores
    marks = gather(book, FactorOptions.parse(result.recipe.options), MOST_ITEMS).for_model()
    return scores_in_book(len(book.students), marks, solution)


def scores_in_book(students: int, marks: Marks, solution: Solution) -> Floats:
    """A row for each of a gradebook's students, with NaN for those who were not placed."""
    means, deviations = marks.moments
    standard, scores = (
        (marks.values[marks.placed] - means) / deviations,
        np.full((students, solution.k), np.nan),
    )
    scores[marks.rows[marks.placed]] = scores_from(
        standard, solution.loadings, solution.factor_correlations, solution.weights
    )
    return scores


def feasible_ks(ks: Sequence[int], marks: Floats, method: str) -> list[int]:
    """Those that the marks allow, or an `InputError` if there are none."""
    students, items = marks.shape
    most = most_factors(items, students, method)
    if most >= ks[0]:
        return [k for k in ks if k <= most]
    have = f"{counted(items, 'usable item')} and {counted(students, 'student')}"
    if not most:
        raise InputError(
            f"Factors take at least 3 items and 3 students, and there are {have}. Item analysis and "
            "principal components need fewer."
        )
    raise InputError(f"{have} allow at most {counted(most, 'factor')}. Choose a smaller k.")


def nearest(ks: Sequence[int], found: int) -> int:
    """The k to suggest."""
    return min(ks, key=lambda k: abs(k - found))
