"""From students' values to the sums and tail probabilities of every ordered pair."""

from collections.abc import Callable
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.implication.pairs import Law, Pairs
from core.implication.tails import log_tails
from core.threads import spread

_BLOCK_PRODUCTS = 1_000_000_000
_ROUNDING = 1e-9


def count_pairs(
    values: NDArray[Any], binary: Mask, law: Law, report: Callable[[float], None] | None = None
) -> Pairs:
    """`values` has a row a student, from 0 to 1, with NaN for a blank."""
    size = values.shape[1]
    block = max(_BLOCK_PRODUCTS // size**2, 4_000)
    if len(values) <= block:
        sums = _sums(values, binary)
    else:
        starts = range(0, len(values), block)
        sums = sum(spread(lambda at: _sums(values[at : at + block], binary), starts, report))  # type: ignore[assignment]
    students, premise, squares, both = sums
    lacking = students - 2 * premise.T + squares.T
    trials = np.maximum(students, 1)
    variance = squares * np.where(lacking > _ROUNDING, lacking, 0) / trials
    np.fill_diagonal(variance, 0)
    expected = premise * (students - premise.T) / trials
    flat = (part.ravel() for part in (premise - both, expected, variance, trials, np.outer(binary, binary)))
    log_tail = log_tails(get_args(Law).index(law), *flat).reshape(size, size)  # type: ignore[arg-type]
    return Pairs(students, premise, both, variance, log_tail)


def _sums(values: NDArray[Any], binary: Mask) -> Floats:
    """For each pair, its students and the sums of the premise, of its square and of the product."""
    sums = np.empty((4, len(binary), len(binary)))
    totals = np.ones(len(values), values.dtype) @ values
    if not np.isnan(totals).any():
        sums[3] = values.T @ values
        sums[0], sums[1], sums[2] = len(values), totals[:, None], sums[3].diagonal()[:, None]
        return sums
    present = values == values
    weights, known = present.astype(values.dtype), np.where(present, values, 0)
    sums[0], sums[1], sums[3] = weights.T @ weights, known.T @ weights, known.T @ known
    sums[2] = sums[1] if binary.all() else (known * known).T @ weights
    return sums
