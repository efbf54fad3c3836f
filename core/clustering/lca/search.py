"""The best latent class model for each k."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.clustering.distortion import scored
from core.clustering.lca import LcaOptions
from core.clustering.lca.levels import Answers, as_answers
from core.clustering.method import Fit, Plan
from core.clustering.mixtures.counts import Choices, Tallies
from core.clustering.mixtures.race import heat_rows, likeliest
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report
from core.threads import spread


def plan(book: Gradebook, prepared: Prepared, options: LcaOptions) -> Plan:
    answers = as_answers(book, prepared)

    def sweep(matrix: Floats, ks: Sequence[int], options: LcaOptions, report: Report) -> list[Fit]:
        tallies = as_tallies(matrix, answers, ks[-1], options)
        if matrix is not answers.codes:  # a resample
            return [Fit(k, likeliest(tallies.quick(k).memberships, k)) for k in ks]
        return spread(lambda k: _fit(tallies, k, answers, prepared), ks[::-1], report)[::-1]

    return Plan(answers.codes, sweep, compact=False)


def as_tallies(codes: Floats, answers: Answers, largest_k: int, options: LcaOptions) -> Tallies:
    """Each answer becomes a column of its own. The starts also use the order of levels."""
    edges, rows = answers.edges, heat_rows(codes, options.seed)
    given, points = _given(codes, edges), codes[rows] / (np.diff(edges) - 1)
    if answers.nominal.any():
        apart = given[rows][:, answers.nominal.repeat(np.diff(edges))] * 0.5**0.5
        points = np.hstack([points[:, ~answers.nominal], apart])
    # A blank at the item's mean is near enough for a start.
    blank = np.isnan(points)
    means = np.where(blank, 0, points).sum(axis=0) / np.maximum((~blank).sum(axis=0), 1)
    choices = Choices(edges, np.zeros(edges[-1]))
    return Tallies(
        given, choices, rows, np.where(blank, 0, points - means), largest_k, options.restarts, options.seed
    )


def _given(codes: Floats, edges: Ints) -> Mask:
    counts = np.diff(edges)
    answers = np.arange(edges[-1]) - edges[:-1].repeat(counts)
    return np.asarray(codes.astype(np.float32).repeat(counts, axis=1) == answers.astype(np.float32))


def _fit(tallies: Tallies, k: int, answers: Answers, prepared: Prepared) -> Fit:
    winner, edges = tallies.best(k), answers.edges
    (logs, log_likelihood), labels = winner.parameters, likeliest(winner.memberships, k)
    parameters = k - 1 + k * int(edges[-1] - len(edges) + 1)
    items = np.arange(len(edges) - 1).repeat(np.diff(edges))
    return Fit(
        k,
        labels,
        None if answers.nominal.any() else scored(prepared.matrix, labels, k).distortion,
        log_likelihood,
        parameters,
        (),
        winner.memberships,
        {
            "weights": winner.sizes / winner.sizes.sum(),
            "probabilities": np.exp(logs, dtype=np.float64).round(6),
        },
        {"parameters": parameters},
        {"answer_items": items, "answer_ranges": answers.ranges},
        answers.cautions,
    )
