"""From students' values to the sums and tail probabilities of every ordered pair."""

from typing import get_args

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.implication.pairs import Law, Pairs
from core.implication.tails import log_tails
from core.kernels import inner, kernel
from core.progress import Report
from core.threads import spread

_LAWS = get_args(Law)
_BLOCK_PRODUCTS, _BLOCK_CELLS, _FEWEST_ROWS = 1_000_000_000, 800_000, 4_000
_ROUNDING = 1e-9


def count_pairs(values: Floats, binary: Mask, law: Law, report: Report | None = None) -> Pairs:
    """`values` has a row a student, from 0 to 1, with NaN for a blank."""
    size = values.shape[1]
    block = max(min(_BLOCK_PRODUCTS // size**2, _BLOCK_CELLS // size), _FEWEST_ROWS)
    if len(values) < 2 * block:
        sums = _sums(values, binary)
    else:
        starts = range(0, len(values), block)
        sums = sum(spread(lambda at: _sums(values[at : at + block], binary), starts, report))  # type: ignore[assignment]
    moments, whole = _moments(sums, binary)
    log_tail = log_tails(_LAWS.index(law), moments[0], moments[1], moments[2], moments[3], whole)
    return Pairs(sums[0], sums[1], sums[3], moments[2].reshape(size, size), log_tail.reshape(size, size))


@kernel
def _moments(sums: Floats, binary: Mask) -> tuple[Floats, Mask]:
    """For each pair: its counter-examples, their mean and variance under independence, and its students;
    and whether they are whole numbers."""
    size = len(binary)
    moments, whole = np.empty((4, size * size)), np.empty(size * size, np.bool_)
    for a in range(size):
        for b in range(size):
            students, premise, conclusion, at = sums[0, a, b], sums[1, a, b], sums[1, b, a], a * size + b
            trials, lacking = max(students, 1.0), students - 2 * conclusion + sums[2, b, a]
            moments[0, at], moments[1, at] = (
                premise - sums[3, a, b],
                premise * (students - conclusion) / trials,
            )
            moments[2, at] = sums[2, a, b] * lacking / trials if lacking > _ROUNDING and a != b else 0.0
            moments[3, at], whole[at] = trials, binary[a] and binary[b]
    return moments, whole


def _sums(values: Floats, binary: Mask) -> Floats:
    """For each pair, its students and the sums of the premise, of its square and of the product."""
    if binary.all():
        return _binary_sums(np.require(values, np.float64, ["C", "W"]))
    present = values == values
    if present.all():
        products = values.T @ values
        parts = len(values), values.sum(axis=0)[:, None], products.diagonal()[:, None], products
        return np.array(np.broadcast_arrays(*parts))
    weights, known = present.astype(np.float64), np.where(present, values, 0)
    return np.array([weights.T @ weights, known.T @ weights, (known * known).T @ weights, known.T @ known])


@kernel
def _binary_sums(values: Floats) -> Floats:
    """The same, with 64 students to a word."""
    students, size = values.shape
    words = (students + 63) // 64
    ones, marked = np.empty((size, words), np.uint64), np.empty((size, words), np.uint64)
    one, mark, blanks = np.zeros(size, np.uint64), np.zeros(size, np.uint64), 0
    for student in range(students):
        row, bit = values[student], np.uint64(1) << np.uint64(student % 64)
        for a in range(size):
            one[a] |= bit if row[a] == 1 else np.uint64(0)
            mark[a] |= bit if row[a] == row[a] else np.uint64(0)
            blanks += row[a] != row[a]
        if student % 64 == 63 or student == students - 1:
            for a in range(size):
                ones[a, student // 64], marked[a, student // 64], one[a], mark[a] = one[a], mark[a], 0, 0
    sums = np.empty((4, size, size))
    for a in range(size):
        for b in range(a, -1, -1):
            sums[3, a, b] = sums[3, b, a] = _shared(ones[a], ones[b])
            sums[0, a, b] = sums[0, b, a] = _shared(marked[a], marked[b]) if blanks else students
        for b in range(size):
            sums[1, a, b] = sums[2, a, b] = _shared(ones[a], marked[b]) if blanks else sums[3, a, a]
    return sums


@inner
def _shared(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> int:
    """The bits that both have. The compiler knows this way of counting, and has an instruction for it."""
    count = 0
    for at in range(len(first)):
        bits = first[at] & second[at]
        bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
        bits = (bits & np.uint64(0x3333333333333333)) + (
            (bits >> np.uint64(2)) & np.uint64(0x3333333333333333)
        )
        bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        count += np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[assignment]
    return count
