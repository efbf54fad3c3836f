"""Whether blocks show more than students' levels and items' difficulties."""

import numpy as np

from core.coclustering.look_alikes import by_level, look_alike
from core.coclustering.result import LEAST_CROSSING, Chance
from core.coclustering.search import Fit, Shape, from_random_starts
from core.coclustering.table import Table, over_sets
from core.progress import Report
from core.threads import spread

_DRAWS = 19
_RESTARTS = 4
_SAMPLE_CELLS = 40_000
_FEWEST_ROWS, _MOST_ROWS = 100, 1_000
_MOST_SETS = 20
_MARGIN = 1.15  # over the strongest look-alike
_LEAST_GAP = 0.04  # of full marks


def against_chance(table: Table, shape: Shape, seed: int, report: Report) -> Chance:
    """The class and its look-alikes are searched with the same effort, or the class would always win."""
    students = min(max(_SAMPLE_CELLS * table.shape[0] // len(table.values), _FEWEST_ROWS), _MOST_ROWS)
    real = by_level(table, students, seed)
    shape = shape[0], min(shape[1], _MOST_SETS)

    def measure(draw: int) -> float:
        each = look_alike(real, seed * 100 + draw) if draw else real
        fit = from_random_starts(each, shape, _RESTARTS, seed + draw)
        if table.scores:
            return crossing(each, fit)
        return min(fit.kept / each.information, 1.0) if each.information > 1e-9 else 0.0

    evidence, *others = spread(measure, range(_DRAWS + 1), report)
    patterned = evidence > max(_MARGIN * max(others), LEAST_CROSSING if table.scores else 0)
    return Chance(patterned, real.shape[0], evidence, tuple(others))


def crossing(table: Table, fit: Fit) -> float:
    """How clearly one group is ahead of another on one set of items and behind it on a second.

    It is the lesser of the two gaps, in standard errors, for the clearest such pair. One ability never
    crosses, however much the items differ in difficulty or in how sharply they sort students.
    """
    by_group = table.by_group(fit.rows)
    by_group[0] -= by_group[1] * table.column_means
    above, cells = over_sets(by_group, fit.columns)
    means = above / np.maximum(cells, 1)
    squares = table.values @ table.values - table.column_sums @ table.column_means - (above * means).sum()
    errors = max(float(squares) / table.mass, 1e-6) / np.maximum(cells, 1e-12)
    gaps = means[:, None] - means
    ahead = (np.where(gaps >= _LEAST_GAP, gaps, 0) / np.sqrt(errors[:, None] + errors)).max(axis=2)
    return float(np.minimum(ahead, ahead.T).max())
