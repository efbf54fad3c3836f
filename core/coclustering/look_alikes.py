"""Tables like a real one, in which students differ in their level and in nothing else.

Each item's values are dealt out again among students of about the same level. The item keeps its marks, its
blanks and the way in which it rises with level, whatever shape that has. Ties between items are lost.
"""

import numpy as np

from core.coclustering.cells import Lines
from core.coclustering.table import Table
from core.kernels import kernel
from core.sampling import sample_rows

_FEWEST_NEIGHBOURS = 4
_STRATA = 25


def by_level(table: Table, students: int, seed: int) -> Table:
    """At most so many rows, from the lowest level to the highest, as `look_alike` needs them."""
    rows = sample_rows(table.shape[0], students, seed)
    # Ties fall at random, or a file that is sorted by section would keep its sections.
    rows = np.random.default_rng(seed).permutation(rows)
    return table.take(rows[np.argsort(table.levels[rows].round(9), kind="stable")])


def look_alike(ordered: Table, seed: int) -> Table:
    """One draw."""
    students = ordered.shape[0]
    strata = min(max(students // _FEWEST_NEIGHBOURS, 1), _STRATA)
    dealt = _deal(ordered.by_column, students, strata, not ordered.scores, seed % 2**32)
    return Table(dealt, (ordered.shape[1], students), ordered.scores).turned()


@kernel
def _deal(by_column: Lines, students: int, strata: int, with_zeros: bool, seed: int) -> Lines:
    """The zeros of a count table are not among its cells, so there the cells move to other rows as well."""
    np.random.seed(seed)
    starts, rows, values = by_column[0], by_column[1].copy(), by_column[2].copy()
    for column in range(len(starts) - 1):
        last = starts[column]
        while last < starts[column + 1]:
            first, stratum = last, np.int64(rows[last]) * strata // students
            end = ((stratum + 1) * students + strata - 1) // strata
            while last < starts[column + 1] and rows[last] < end:
                swap = first + int(np.random.random() * (last - first + 1))
                values[last], values[swap] = values[swap], values[last]
                last += 1
            row = (stratum * students + strata - 1) // strata
            while with_zeros and first < last:
                if np.random.random() * (end - row) < last - first:
                    rows[first] = row
                    first += 1
                row += 1
    return starts, rows, values
