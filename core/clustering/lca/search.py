"""The best latent class model for each k."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.distortion import scored
from core.clustering.kprototypes import KPrototypesOptions
from core.clustering.kprototypes.search import plan as kprototypes_plan
from core.clustering.lca import LcaOptions
from core.clustering.lca.levels import Answers, as_answers
from core.clustering.lca.tallies import as_tallies
from core.clustering.lca.verdict import groups_by_likelihood
from core.clustering.memberships import likeliest
from core.clustering.method import Fit, Plan
from core.clustering.mixtures.counts import Tallies
from core.clustering.repeats import for_each_k, part_of
from core.clustering.result import Solution, Verdict, best_k
from core.clustering.verdict.by_spread import kmeans_tester
from core.clustering.verdict.decision import judge_with
from core.clustering.verdict.wording import beside_bic
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report


def plan(book: Gradebook, prepared: Prepared, options: LcaOptions) -> Plan:
    answers = as_answers(book, prepared)

    def sweep(matrix: Floats, ks: Sequence[int], options: LcaOptions, report: Report) -> list[Fit]:
        tallies = as_tallies(matrix, answers.edges, answers.nominal, ks[-1], options)
        return for_each_k(lambda k: _fit(tallies, k, answers, prepared), ks, matrix, report)

    def quick(matrix: Floats, ks: Sequence[int], options: LcaOptions) -> Labels:
        return as_tallies(matrix, answers.edges, answers.nominal, ks[-1], options).partitions(ks)[0]

    return Plan(answers.codes, sweep, quick, partial(_judge, book, prepared, answers), compact=False)


def _judge(
    book: Gradebook,
    prepared: Prepared,
    answers: Answers,
    matrix: Floats,
    solutions: Sequence[Solution],
    options: LcaOptions,
    report: Report,
) -> tuple[Verdict, int]:
    found = None
    if answers.nominal.any():
        settings = KPrototypesOptions(attributes=(), seed=options.seed)
        mixed = kprototypes_plan(book, prepared, settings)
        assert mixed.judge
        found = mixed.judge(mixed.matrix, solutions, settings, report)
    elif len(answers.ranges) == 2 * matrix.shape[1]:
        found = groups_by_likelihood(prepared.matrix, solutions, options, part_of(report, 0, 1, 2))
    if not found:
        probe, rest = kmeans_tester(prepared.matrix, options.seed), part_of(report, 1, 1, 2)
        found = judge_with(probe, prepared.matrix, solutions, options, rest, prepared.rows)
    return beside_bic(found[0], best_k(solutions, "bic")), found[1]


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
