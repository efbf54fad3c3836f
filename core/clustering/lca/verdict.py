"""Whether right/wrong answers show distinct groups, by the likelihood of their latent classes.

Distances say little about twelve answers of 0 or 1, so the k-means probe misses groups in a small class.
Latent classes know more: within true ones the items are independent, so one class more gains next to nothing.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from core.arrays import Floats
from core.clustering.lca import LcaOptions
from core.clustering.lca.tallies import as_tallies
from core.clustering.mixtures.trial import LOG_LIKELIHOOD, measures, repeated
from core.clustering.repeats import part_of
from core.clustering.result import Solution, Verdict
from core.clustering.sections import islands
from core.clustering.verdict.decision import groups_found
from core.clustering.verdict.evidence import GROUPS, LOG_SEPARATION, Evidence
from core.clustering.verdict.look_alikes import LookAlikes, mark_steps
from core.clustering.verdict.sample import varied_sample
from core.clustering.verdict.trial import FEWEST_STUDENTS, largest_tried
from core.progress import Report

_FEWEST_ITEMS, _MOST_ITEMS = 5, 100
_REAL_RUNS = 5
_ROUNDS = (12, 12, 24, 48)  # look-alikes of each kind; only the first are measured at every k
_BATCH = 6
_PENALTY = 1.5  # log likelihood for each parameter, as in AIC3
_APART = 3.0  # standard deviations between the closest two classes
_STANDING_OUT = 1.6  # standard deviations of the look-alikes, for two classes
_PER_DOUBLING = 0.5
_LEAST_SPREADS = np.array([0.3, 0.005])  # of the two measures, where all look-alikes come out the same
_CLEAR = 3.0  # standard errors


def groups_by_likelihood(
    matrix: Floats, solutions: Sequence[Solution], options: LcaOptions, report: Report
) -> tuple[Verdict, int] | None:
    """The verdict and its k for a prepared matrix of two-valued items, or None if it finds no groups."""
    _, sample = varied_sample(matrix, options.seed)
    (students, items), largest = sample.shape, largest_tried(sample, solutions)
    if students < FEWEST_STUDENTS or not _FEWEST_ITEMS <= items <= _MOST_ITEMS or largest < 2:
        return None
    if len(islands(sample)) > 1:
        return None
    steps, edges, nominal = mark_steps(sample), 2 * np.arange(items + 1), np.zeros(items, np.bool_)

    def measured(table: Floats, ks: Sequence[int], generator: np.random.Generator) -> Floats:
        checks = options.for_checks(int(generator.integers(2**32)))
        mixture = as_tallies(np.sign(table).clip(0), edges, nominal, ks[-1], checks)
        return measures(table, steps, mixture, ks, largest + 1)

    every_k = range(1, largest + 2)
    runs = repeated(
        partial(measured, sample, every_k), options.seed, [0], _REAL_RUNS, sample, part_of(report, 0, 0, 1)
    )
    fits = runs[:, :, LOG_LIKELIHOOD].max(axis=0)
    k = int((fits - _PENALTY * (items + 1) * np.array(every_k))[:-1].argmax()) + 1
    real = np.median(runs, axis=0)
    if k == 1 or real[k - 1, GROUPS] < k or real[k - 1, LOG_SEPARATION] < math.log(_APART):
        return None

    kinds = LookAlikes(sample, np.random.default_rng([options.seed, 1])).kinds
    # A continuum has more to give to a further class, and groups have not.
    left_over = math.log(max((fits[k] - fits[k - 1]) / items, 0.5))
    needed = _STANDING_OUT + _PER_DOUBLING * math.log2(k / 2) + left_over

    def simulated(kind: int, ks: Sequence[int], generator: np.random.Generator) -> Floats:
        return np.array([measured(table, ks, generator) for table in kinds[kind](generator, _BATCH)])

    drawn = [np.empty((0, *real.shape))] * len(kinds)
    for done, more in enumerate(_ROUNDS):
        progress = part_of(report, done, 1, len(_ROUNDS))
        for kind in range(len(kinds)):
            work = partial(simulated, kind, [1, k] if done else every_k[:-1])
            batches = repeated(work, options.seed, [2, done, kind], more // _BATCH, sample, progress)
            drawn[kind] = np.concatenate([drawn[kind], *batches])
        lead = min(_standing(real, kind, k) for kind in drawn)
        if abs(lead - needed) > _CLEAR * (1 + abs(lead) / 4) / math.sqrt(len(drawn[0])):
            break
    if lead <= needed:
        return None
    evidence = Evidence(real[1:, :LOG_LIKELIHOOD], [kind[:, 1:-1, :LOG_LIKELIHOOD] for kind in drawn])
    return groups_found(evidence, k, k, solutions)


def _standing(real: Floats, alike: Floats, k: int) -> float:
    """The mean of two standard scores: of the likelihood gained over one class, and of separation."""
    tables = np.concatenate([real[None], alike])
    gains = tables[:, k - 1, LOG_LIKELIHOOD] - tables[:, 0, LOG_LIKELIHOOD]
    both = np.column_stack([gains, tables[:, k - 1, LOG_SEPARATION]])
    return float(((both[0] - both[1:].mean(axis=0)) / (both[1:].std(axis=0, ddof=1) + _LEAST_SPREADS)).mean())
