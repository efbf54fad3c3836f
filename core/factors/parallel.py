"""Parallel analysis: the eigenvalues of a class when each item's marks are shuffled among the students."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.correlation import pairwise_correlations
from core.factors.correlations import Correlations, without_holes
from core.factors.polychoric import polychoric_correlations
from core.progress import Report
from core.sampling import sample_rows
from core.threads import spread

_SAMPLE = 1_000  # students, or ten an item if that is more
_CELLS_PER_TASK = 100_000


def chance_eigenvalues(
    marks: Floats, correlations: Correlations, seed: int, report: Report | None = None
) -> Floats:
    """The 95th percentile of each eigenvalue. Shuffling keeps each item's marks, and its blanks in place."""
    students, items = marks.shape
    rows = sample_rows(students, max(_SAMPLE, 10 * items), seed)
    levels, present = correlations.levels, (marks[rows] == marks[rows]).T
    table = np.ascontiguousarray(levels.codes[:, rows] if levels else marks[rows].T)
    draws = 200 if table.size <= 5_000 else 100 if items <= 100 else 40
    batch = min(max(_CELLS_PER_TASK // table.size, 1), 50)
    places = {item: seen.nonzero()[0] for item, seen in enumerate(present) if not seen.all()}

    def draw(first: int) -> Floats:
        generator = np.random.default_rng([seed, first])
        tables = np.repeat(table[None], min(batch, draws - first), axis=0)
        for item in range(items):
            where = places.get(item, slice(None))
            tables[:, item, where] = generator.permuted(tables[:, item, where], axis=1)
        matrices = [
            polychoric_correlations(replace(levels, codes=each)) if levels else pairwise_correlations(each.T)
            for each in tables
        ]
        whole = [without_holes(np.nan_to_num(each), correlations.guessed) for each in matrices]
        return np.asarray(np.linalg.eigvalsh(np.array(whole))[:, ::-1])

    limits = np.quantile(
        np.concatenate(spread(draw, range(0, draws, batch), report)), 0.95, axis=0, method="weibull"
    )
    # Chance correlations shrink with the root of the class's size, and so do the eigenvalues' gaps from 1.
    return np.asarray(1 + (limits - 1) * np.sqrt(len(rows) / students))


def count_above(eigenvalues: Floats, limits: Floats) -> int:
    """How many eigenvalues pass their limits before the first that does not."""
    return int(np.logical_and.accumulate(eigenvalues > limits + 1e-9).sum())
