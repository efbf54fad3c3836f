"""Whether a log has distinct groups: its mixtures beside those of logs that are simulated without any."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.mixtures.trial import LOG_LIKELIHOOD, groups_found, measures, nearest_k, repeated
from core.clustering.repeats import distinct_rows, part_of
from core.clustering.result import Solution, Verdict
from core.clustering.sequences import SequencesOptions
from core.clustering.sequences.chains import Chains
from core.clustering.sequences.look_alikes import LookAlikeLogs
from core.clustering.verdict import wording
from core.clustering.verdict.evidence import Evidence
from core.progress import Report
from core.sampling import sample_rows

_FEWEST_STUDENTS, _MOST_STUDENTS = 12, 400
_USUAL_K = 8
_BRIEF = 20  # steps
_REAL_RUNS = 5
_ROUNDS = (16, 16, 32)


def judge(
    chains: Chains, matrix: Floats, solutions: Sequence[Solution], options: SequencesOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict, and the k to show."""
    verdict, k = _judge(chains, matrix, solutions, options, report)
    headline, explanation = (
        text.replace("the spread in marks", "the differences in what students do next")
        .replace("sorting the marks", "sorting the log")
        .replace("marks", "steps")
        .replace("simulated classes", "simulated logs")
        for text in (verdict.headline, verdict.explanation)
    )
    return replace(verdict, headline=headline, explanation=explanation), k


def _judge(
    chains: Chains, matrix: Floats, solutions: Sequence[Solution], options: SequencesOptions, report: Report
) -> tuple[Verdict, int]:
    asked, lengths = [solution.k for solution in solutions], chains.lengths(matrix)
    # A few steps say so little about a student that they would only blur any groups.
    telling = matrix[lengths >= min(np.median(lengths) / 2, _BRIEF)]
    sample = telling if len(telling) >= _FEWEST_STUDENTS else matrix
    sample = sample[sample_rows(len(sample), _MOST_STUDENTS, options.seed)]
    if len(sample) < _FEWEST_STUDENTS:
        return wording.too_small(len(sample)), nearest_k(asked, 2)
    largest = distinct_rows(sample, min(max(_USUAL_K, asked[-1]), len(sample) // 3))
    if largest < 2:
        return wording.too_alike(), nearest_k(asked, 2)

    evidence = _gather(chains, sample, largest, options, report)
    if evidence.has_groups():
        return groups_found(evidence, *evidence.best(), solutions)
    shown = nearest_k(asked, evidence.bands())
    return wording.none_found(evidence.comparison(), evidence.look_alikes, len(sample), shown), shown


def _gather(
    chains: Chains, sample: Floats, largest: int, options: SequencesOptions, report: Report
) -> Evidence:
    def measured(tallies: Floats, wanted: Mask, generator: np.random.Generator) -> Floats:
        ks = (np.flatnonzero(wanted) + 2).tolist()
        mixture = chains.mixture(tallies, ks[-1], options.for_checks(int(generator.integers(2**32))))
        points = chains.departures(tallies)
        return measures(points, np.zeros(chains.steps), mixture.partitions(ks), len(wanted) + 1)[
            1:, :LOG_LIKELIHOOD
        ]

    def simulated(wanted: Mask, generator: np.random.Generator) -> Floats:
        return measured(logs.draw(generator), wanted, generator)

    logs, wanted, drawn = LookAlikeLogs(chains, sample), np.ones(largest, np.bool_), []
    runs = repeated(
        partial(measured, sample, wanted), options.seed, [0], _REAL_RUNS, part_of(report, 0, 0, 1)
    )
    real, wanted = np.median(runs, axis=0), wanted[1:]
    for done, more in enumerate(_ROUNDS):
        progress = part_of(report, done, 1, len(_ROUNDS))
        drawn.append(repeated(partial(simulated, wanted), options.seed, [1, done], more, progress))
        evidence = Evidence(real, [np.concatenate(drawn)])
        if not (wanted := evidence.in_doubt()[0]).any():
            break
    return evidence
