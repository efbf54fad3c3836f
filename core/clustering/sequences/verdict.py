"""Whether a log has distinct groups: its mixtures beside those of logs that are simulated without any."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.mixtures.trial import LOG_LIKELIHOOD, measures, repeated
from core.clustering.repeats import part_of
from core.clustering.result import Solution, Verdict
from core.clustering.sequences import SequencesOptions
from core.clustering.sequences.chains import Chains
from core.clustering.sequences.look_alikes import LookAlikeLogs
from core.clustering.verdict.decision import groups_found, none_found, without_trial
from core.clustering.verdict.evidence import Evidence
from core.clustering.verdict.trial import FEWEST_STUDENTS, largest_tried
from core.progress import Report
from core.sampling import sample_rows

_MOST_STUDENTS = 400
_BRIEF = 20  # steps
_REAL_RUNS = 5
_ROUNDS = (8, 8, 16, 32)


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
    lengths = chains.lengths(matrix)
    # A few steps say so little about a student that they would only blur any groups.
    telling = matrix[lengths >= min(np.median(lengths) / 2, _BRIEF)]
    sample = telling if len(telling) >= FEWEST_STUDENTS else matrix
    sample = sample[sample_rows(len(sample), _MOST_STUDENTS, options.seed)]
    largest = largest_tried(sample, solutions)
    if unfit := without_trial(len(sample), largest, solutions):
        return unfit

    evidence = _gather(chains, sample, largest, options, report)
    if evidence.has_groups():
        return groups_found(evidence, *evidence.best(), solutions)
    return none_found(evidence, len(sample), solutions)


def _gather(
    chains: Chains, sample: Floats, largest: int, options: SequencesOptions, report: Report
) -> Evidence:
    def measured(tallies: Floats, wanted: Mask, generator: np.random.Generator) -> Floats:
        ks = (np.flatnonzero(wanted) + 2).tolist()
        mixture = chains.mixture(tallies, ks[-1], options.for_checks(int(generator.integers(2**32))))
        found = measures(chains.departures(tallies), np.zeros(chains.steps), mixture, ks, len(wanted) + 1)
        return found[1:, :LOG_LIKELIHOOD]

    def simulated(wanted: Mask, generator: np.random.Generator) -> Floats:
        return measured(logs.draw(generator), wanted, generator)

    logs, wanted, drawn = LookAlikeLogs(chains, sample), np.ones(largest, np.bool_), []
    runs = repeated(
        partial(measured, sample, wanted), options.seed, [0], _REAL_RUNS, sample, part_of(report, 0, 0, 1)
    )
    real, wanted = np.median(runs, axis=0), wanted[1:]
    for done, more in enumerate(_ROUNDS):
        progress = part_of(report, done, 1, len(_ROUNDS))
        drawn.append(repeated(partial(simulated, wanted), options.seed, [1, done], more, sample, progress))
        evidence = Evidence(real, [np.concatenate(drawn)])
        if not (wanted := evidence.in_doubt()[0]).any():
            break
    return evidence
