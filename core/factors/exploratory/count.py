"""How many factors a class shows."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.correlation import pairwise_correlations
from core.factors.correlations import Correlations, without_holes
from core.factors.extraction import extract, most_factors, uniquenesses_of
from core.factors.parallel import chance_eigenvalues, count_above
from core.progress import Listener, Report, stage
from core.sampling import sample_rows

FEWEST_STUDENTS = 10
# A large class shows every trifle beyond chance, so a further eigenvalue must also be sizeable: a multiple of
# the mean of those after it, kept within these bounds.
_LEAD, _SIZE_BOUNDS = 2.25, (0.7, 1.15)
_RISK = 0.02
_SAMPLE = 1_000
_SMALL_TABLE = 3_000  # cells


@dataclass(frozen=True, eq=False)
class Count:
    """`parallel` is how many eigenvalues pass their `limits`. `factors` may be more."""

    factors: int
    parallel: int
    limits: Floats


def count_factors(marks: Floats, correlations: Correlations, seed: int, progress: Listener) -> Count:
    """Parallel analysis, and then each further factor that classes simulated without it seldom show.

    A general factor takes so much of the variance that parallel analysis alone misses the topics beneath it.
    A factor that would take all of an item (a Heywood case) is that item's alone, and is not added.
    """
    report = stage(progress, "Comparing with chance", 0.15, 0.4)
    limits = chance_eigenvalues(marks, correlations, seed, report)
    eigenvalues = correlations.eigenvalues
    factors = parallel = count_above(eigenvalues, limits)
    report = stage(progress, "Looking for further factors", 0.4, 0.5)
    sample = marks[sample_rows(len(marks), _SAMPLE, seed)]
    while (
        0 < factors < most_factors(marks.shape[1], len(marks), "paf")
        and eigenvalues[factors] > np.clip(_LEAD * eigenvalues[factors + 1 :].mean(), *_SIZE_BOUNDS)
        and not extract(correlations.matrix, factors + 1, "paf", tolerance=1e-4).heywood.any()
        and _shows_another(sample, correlations, factors, seed, report)
    ):
        factors += 1
    return Count(factors, parallel, limits)


def _shows_another(marks: Floats, correlations: Correlations, k: int, seed: int, report: Report) -> bool:
    """Whether the next eigenvalue's share of the rest beats that of classes with exactly k factors.

    Those have the class's own marks and blanks, dealt out anew, so items that merely share a difficulty or a
    ceiling group there as they do in the class.
    """

    def share(table: Floats) -> float:
        matrix = without_holes(np.nan_to_num(pairwise_correlations(table)), correlations.guessed)
        rest = np.linalg.eigvalsh(matrix)[:-k]
        return float(rest[-1] / max(rest.sum(), 1e-12))

    loadings = extract(correlations.matrix, k, "paf", tolerance=1e-4).loadings
    own = np.sqrt(uniquenesses_of(loadings))
    generator, observed, ordered = np.random.default_rng([seed, k]), share(marks), np.sort(marks, axis=0)
    draws = 199 if marks.size <= _SMALL_TABLE else 49
    blanks, dealt, beaten = np.where(marks == marks, 0, np.inf), np.empty_like(marks), 0
    for draw in range(draws):
        behind = (
            generator.normal(size=(len(marks), k)) @ loadings.T + generator.normal(size=marks.shape) * own
        )
        np.put_along_axis(dealt, (behind + blanks).argsort(axis=0), ordered, axis=0)
        beaten += share(dealt) >= observed - 1e-9
        if 1 + beaten > _RISK * (1 + draws):
            return False
        report(draw / draws)
    return True
