"""From a gradebook and labels to a guided clustering."""

from dataclasses import replace

import numpy as np

from core.agreement import crosstab, variation_of_information
from core.arrays import Floats, Ints
from core.classroom.comparison import best_matches
from core.classroom.groupings import Grouping, from_column, from_words
from core.classroom.guided import GuidedOptions
from core.classroom.guided.held_out import hold_out
from core.classroom.guided.result import Guided
from core.classroom.guided.stretch import Learner, stretched
from core.classroom.students import rows_of
from core.clustering.kmeans import search
from core.clustering.method import Fit
from core.clustering.repeats import distinct_rows
from core.clustering.result import Solution, Verdict
from core.clustering.verdict.decision import judge_by_kmeans
from core.errors import InputError
from core.filling import filled
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared, chosen_columns, prepare
from core.progress import Listener, Progress, ignore, stage
from core.results import Recipe
from core.threads import spread

MOST_ITEMS = 1_000
_SAMPLE = 2_000  # students from whom the stretch is learnt


def guide(book: Gradebook, options: GuidedOptions, recipe: Recipe, progress: Listener) -> Guided:
    """Learn the stretch, test it on held-out students, and cluster everyone under it."""
    given, prepared = labelled_marks(book, options)
    matrix, labels = prepared.matrix, given.labels[prepared.rows]
    asked = options.k or (len(given.names),)
    ks = [k for k in asked if k <= distinct_rows(matrix, enough=asked[-1])]
    if not ks:
        raise InputError(
            f"Too few students have marks that differ to make {asked[0]} clusters. Choose a lower k."
        )
    k = min(ks, key=lambda k: (k == 1, abs(k - len(given.names))))

    report = stage(progress, "Learning from the labels", 0.0, 0.2)
    whole, rows = filled(matrix), _sample(labels, options.seed)
    learner = Learner(matrix[rows], whole[rows], k, options)
    (guidance,) = spread(lambda known: learner.learn(known, rough=False), [labels[rows]], report)
    trial = hold_out(learner, labels[rows], stage(progress, "Trying held-out students", 0.2, 0.5))

    report = stage(progress, "Finding clusters", 0.5, 0.6)
    fits = search.sweep(stretched(matrix, whole, guidance.stretch), ks, options, report)
    plain = (
        learner.plain if len(rows) == len(matrix) else search.sweep(matrix, [k], options, ignore)[0].labels
    )
    solutions = tuple(_solution(fit, prepared, given) for fit in fits)
    shown = solutions[ks.index(k)]
    plain_labels, landed = np.full((2, len(book.students)), -1)
    plain_labels[prepared.rows], landed[prepared.rows[rows]] = plain, trial.landed
    result = Guided(
        recipe=recipe,
        method="guided",
        student_keys=book.student_keys,
        item_keys=tuple(book.items[column].key for column in prepared.columns.tolist()),
        solutions=solutions,
        k=k,
        set_aside=prepared.set_aside,
        split_by=prepared.split_by,
        label_names=given.names,
        given=given.labels,
        plain_labels=plain_labels,
        held_out_labels=landed,
        matches=tuple(best_matches(crosstab(shown.labels, given.labels)).tolist()),
        stretch=_signed(guidance.stretch),
        vi_before=variation_of_information(crosstab(plain, labels)),
        vi_after=shown.facts["vi"],
        vi_held_out=trial.vi,
        vi_trace=guidance.trace,
        held_out=trial.counts,
        outcome=trial.outcome,
    )
    doubts = (result.finding(),) if trial.outcome in ("no_gain", "too_few") else ()
    result = replace(result, cautions=prepared.cautions + doubts)
    if not options.checks:
        return result
    progress(Progress(0.6, "Comparing with chance", partial=result))
    verdict, _ = judge_by_kmeans(matrix, [shown], options, stage(progress, "Comparing with chance", 0.6, 1.0))
    return replace(result, verdict=_about_the_class(verdict), distinct_groups=verdict.kind == "groups")


def labelled_marks(book: Gradebook, options: GuidedOptions) -> tuple[Grouping, Prepared]:
    """The labels, and the marks to cluster. An item that gives the labels is not among them."""
    given = _given(book, options)
    keys = [book.items[column].key for column in chosen_columns(book.items, options.items).tolist()]
    if len(keys) > MOST_ITEMS:
        raise InputError(
            f"Guided clustering takes up to {MOST_ITEMS:,} items, not {len(keys):,}. Choose fewer."
        )
    if given.item in keys:
        keys.remove(given.item)
        if not keys:
            raise InputError(f"“{given.title}” gives the labels, so other items are needed to cluster by.")
        options = options.model_copy(update={"items": tuple(keys)})
    prepared = prepare(book, options)
    given = given.among(prepared.rows)
    if len(given.names) < 2:
        raise InputError(
            "Guided clustering needs at least two different labels among the students who can be placed. "
            "Label more students, or choose another column."
        )
    return given, prepared


def _given(book: Gradebook, options: GuidedOptions) -> Grouping:
    labels, students = options.labels, len(book.students)
    if labels is None:
        raise InputError(
            "Guided clustering needs the option “labels”: a column's heading, or a label a student."
        )
    if isinstance(labels, str):
        return from_column(book, labels, options.k[0] if options.k and len(options.k) == 1 else None)
    if isinstance(labels, dict):
        by_row = {row: labels[name] for name, row in rows_of(book, labels, "labels").items()}
        labels = tuple(map(by_row.get, range(students)))
    if len(labels) != students:
        raise InputError(
            f"There are {len(labels):,} labels for {students:,} students. Give one for each student, in the "
            "file's order, with None where it is unknown."
        )
    return from_words("The option “labels”", labels)


def _sample(labels: Ints, seed: int) -> Ints:
    """Everyone in a class. Of more, random students, and also the first few of each label, however rare."""
    if len(labels) <= _SAMPLE:
        return np.arange(len(labels))
    order = np.random.default_rng(seed).permutation(len(labels))
    few = _SAMPLE // (4 * (labels.max() + 1))
    firsts = [order[labels[order] == label][:few] for label in range(labels.max() + 1)]
    return np.unique(np.concatenate([order[:_SAMPLE], *firsts]))


def _solution(fit: Fit, prepared: Prepared, given: Grouping) -> Solution:
    """Numbered from the highest mean score down, like every clustering."""
    sizes = np.bincount(fit.labels, minlength=fit.k)
    means = np.bincount(fit.labels, prepared.levels, fit.k) / sizes.clip(1)
    order = np.where(sizes > 0, -means, np.inf).argsort(kind="stable")
    labels = np.full(len(given.labels), -1, np.int32)
    labels[prepared.rows] = order.argsort()[fit.labels]
    vi = variation_of_information(crosstab(labels, given.labels))
    return Solution(fit.k, labels, tuple(sizes[order].tolist()), fit.distortion, facts={"vi": vi})


def _signed(stretch: Floats) -> Floats:
    """The sign of a direction changes no distance, so its largest weight is made positive."""
    return np.asarray(stretch * np.sign(stretch[abs(stretch).argmax(axis=0), np.arange(stretch.shape[1])]))


def _about_the_class(verdict: Verdict) -> Verdict:
    groups = f"The marks show {verdict.groups} distinct groups, which need not be those of your labels."
    explanation = "That is judged without the stretch, which would pull any class apart."
    return replace(verdict, headline=groups if verdict.groups else verdict.headline, explanation=explanation)
