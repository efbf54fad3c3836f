"""From a gradebook to its factor models."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from core.factors.adequacy import bartlett, kmo, likelihood_test
from core.factors.correlations import Correlations, correlate, mostly_coarse, rough_count
from core.factors.exploratory import FactorOptions, wording
from core.factors.exploratory.count import FEWEST_STUDENTS, count_factors
from core.factors.exploratory.result import Factoring, Solution
from core.factors.exploratory.scales import ScaleBuilder
from core.factors.exploratory.scores import MOST_ITEMS, feasible_ks, nearest, scores_in_book
from core.factors.extraction import best_extraction, extract
from core.factors.items.pipeline import review_items
from core.factors.items.result import Review
from core.factors.marks import Marks, gather
from core.factors.prediction import cross_validated_r_squared, score_weights
from core.factors.rotation import rotate, variances
from core.gradebook.model import Gradebook, counted
from core.progress import Listener, Progress, stage
from core.results import Recipe
from core.threads import spread


def analyse_factors(book: Gradebook, options: FactorOptions, recipe: Recipe, progress: Listener) -> Factoring:
    progress(Progress(0, "Preparing the marks"))
    everything = gather(book, options, MOST_ITEMS)
    marks = everything.for_model()
    values, students, names = marks.values, len(marks.values), tuple(item.name for item in marks.items)
    method = options.extraction
    feasible_ks(options.k, values, method)

    report = stage(progress, "Correlating the items", 0.05, 0.15)
    correlations = pearson = correlate(values)
    if options.correlation == "polychoric" or (
        options.correlation == "auto" and mostly_coarse(values, marks.items)
    ):
        correlations = correlate(values, True, report)
    cautions = [*marks.cautions, *wording.class_cautions(correlations, names, students)]
    defined = students > len(names) and pearson.invertible
    if method == "ml" and not (defined or (students > len(names) and pearson.smoothed)):
        method = "paf"
        cautions.append(
            "Maximum likelihood is undefined where some items can be worked out from the others, so "
            "principal axis factoring was used."
        )
    ks = feasible_ks(options.k, values, method)
    if ks[-1] < options.k[-1] and options.k != FactorOptions().k:
        cautions.append(f"These items and students allow at most {counted(ks[-1], 'factor')}.")

    count, verdict, predicted, found = None, None, {}, rough_count(correlations, students)
    if options.checks:
        count = count_factors(values, correlations, options.seed, progress)
        report = stage(progress, "Predicting unseen students", 0.5, 0.7)
        predicted = cross_validated_r_squared(values, ks, method, options.seed, report)
        general = extract(correlations.matrix, 1, method).loadings[:, 0]
        verdict = wording.verdict(count, correlations, general, students)
        found = count.factors if students >= FEWEST_STUDENTS else 1
        if len(ks) > 1 and found > ks[-1]:
            cautions.append(
                f"The class shows {found} factors, which is more than were tried. Widen the range."
            )
    k = nearest(ks, found)

    solutions = _solve(marks, correlations, pearson, ks, method, options, progress)
    solutions = [replace(each, cross_validated=predicted.get(each.k)) for each in solutions]
    review = _review(book, everything, solutions[ks.index(k)], found, progress) if options.checks else None
    if review and review.gaps:
        solutions = [replace(each, cautions=each.cautions + wording.gaps(each, review)) for each in solutions]
    suggested = solutions[ks.index(k)]
    overall, by_item = (
        kmo((correlations if correlations.invertible else pearson).raw) if defined else (None, None)
    )
    means, deviations = marks.moments
    return Factoring(
        recipe=recipe,
        cautions=(*cautions, *suggested.cautions),
        k=k,
        solutions=tuple(solutions),
        extraction=method,
        correlation=_kind(correlations),
        students=students,
        student_keys=book.student_keys,
        item_keys=tuple(item.key for item in marks.items),
        item_names=names,
        means=means,
        deviations=deviations,
        correlations=correlations.raw,
        eigenvalues=correlations.eigenvalues,
        scores=scores_in_book(len(book.students), marks, suggested),
        chance=count.limits if count else None,
        verdict=verdict,
        kmo=overall,
        item_kmo=by_item,
        bartlett=bartlett(pearson.raw, students) if defined else None,
        review=review,
        set_aside=marks.set_aside,
    )


def _solve(
    marks: Marks,
    correlations: Correlations,
    pearson: Correlations,
    ks: Sequence[int],
    method: str,
    options: FactorOptions,
    progress: Listener,
) -> list[Solution]:
    students, keys, matrix = len(marks.values), [item.key for item in marks.items], correlations.matrix
    builder = ScaleBuilder(keys, matrix, pearson.covariances, students, options.cutoff)
    topics = wording.topics_among(marks.items)
    testable = method == "ml" and correlations is pearson and pearson.invertible

    def solve(k: int) -> Solution:
        fit = best_extraction(matrix, k, method, options.seed)
        pattern, phi = rotate(fit.loadings, options.rotation)
        heywood = [
            item for item, low in zip(marks.items, fit.heywood, strict=True) if low and method != "pca"
        ]
        cautions = [wording.heywood_caution([item.name for item in heywood], k)] if heywood else []
        if not fit.converged:
            cautions.append(f"The fit with {counted(k, 'factor')} did not settle. Try one factor fewer.")
        start = fit.uniquenesses if (method, options.rotation) == ("paf", "oblimin") else None
        scales, steps = builder.build(pattern, start) if len(keys) >= 3 else ((), ())
        return Solution(
            k=k,
            names=wording.factor_names(pattern, topics),
            loadings=pattern,
            factor_correlations=phi,
            variances=tuple(variances(pattern, phi).tolist()),
            weights=score_weights(correlations, pattern, phi, method),
            scales=scales,
            steps=steps,
            heywood=tuple(item.key for item in heywood),
            test=likelihood_test(matrix, students, fit) if testable else None,
            cautions=tuple(cautions),
        )

    return spread(solve, ks[::-1], stage(progress, "Building the scales", 0.7, 0.95))[::-1]


def _review(book: Gradebook, marks: Marks, solution: Solution, factors: int, progress: Listener) -> Review:
    loadings = {
        key: loading
        for scale in (solution.scales if factors > 1 else ())
        for key, loading in zip(scale.items, scale.loadings, strict=True)
        if key not in scale.weak
    }
    return review_items(book, marks, None, stage(progress, "Looking at each item", 0.95, 1), loadings)


def _kind(correlations: Correlations) -> Literal["pearson", "tetrachoric", "polychoric"]:
    if correlations.levels is None:
        return "pearson"
    return "tetrachoric" if correlations.levels.counts.max() == 2 else "polychoric"
