"""Ward's linkage by the nearest-neighbour chain (Murtagh 1983), in memory that is linear in the students.

Clusters are held as their centres. A search screens them a tile at a time in single precision, and weighs
in double precision every one that might be the nearest, so the tree is exact. Ties go as they do in SciPy.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.arrays import Floats, Floats32, Ints
from core.clustering.pairs import settled, squared_gap, tile_gaps, usual_gap
from core.clustering.points import TILE, Points, as_points
from core.kernels import inner, kernel
from core.lanes import load, negative_bits
from core.progress import Report

_CELLS_PER_SLICE = 500_000_000  # about a tenth of a second, between two reports
# Single precision errs by less than these shares of a squared distance and of a centre's squared length.
_GAP_ERROR, _LENGTH_ERROR = 1e-3, 1e-9
_DONE, _LENGTH, _FIRST = range(3)


class _Forest(NamedTuple):
    """A cluster is named by its last student. The live ones fill the first places of `points.tiles`."""

    points: Points
    centres: Floats
    counts: Floats32  # of the marks behind each cell of `centres`
    sizes: Floats
    inverse_sizes: Floats32  # by place
    names: Ints  # by place
    places: Ints  # by name, -1 once merged
    chain: Ints
    heights: Floats  # by name, of the merge that made it
    state: Ints  # merges _DONE, the chain's _LENGTH, and the _FIRST live name
    pairs: Floats  # two names and a height for each merge
    usual: float


def ward(matrix: Floats, report: Report) -> Floats:
    """The linkage matrix. A centre is the mean of the marks that exist."""
    students, points = len(matrix), as_points(matrix)
    forest = _Forest(
        points,
        matrix.copy(),
        (matrix == matrix).astype(np.float32, order="C"),
        np.ones(students),
        np.ones(len(points.tiles) * TILE, np.float32),
        np.arange(students),
        np.arange(students),
        np.empty(students, np.int64),
        np.zeros(students),
        np.zeros(3, np.int64),
        np.empty((students - 1, 3)),
        usual_gap(matrix),
    )
    while (live := students - int(forest.state[_DONE])) > 1:
        report(1 - (live / students) ** 2)
        _grow(forest, _CELLS_PER_SLICE // (live * (matrix.shape[1] + 8)) + 1)
    return _numbered(forest.pairs[forest.pairs[:, 2].argsort(kind="stable")])


@kernel
def _grow(forest: _Forest, searches: int) -> None:
    """Follow nearest neighbours until two are each other's, merge those, and go on from what is left."""
    chain, state = forest.chain, forest.state
    for _ in range(searches):
        live = len(chain) - state[_DONE]
        if live == 1:
            return
        if state[_LENGTH] == 0:
            while forest.places[state[_FIRST]] < 0:
                state[_FIRST] += 1
            chain[0], state[_LENGTH] = state[_FIRST], 1
        length = state[_LENGTH]
        tip, previous = chain[length - 1], chain[length - 2] if length > 1 else -1
        nearest, cost = _nearest(forest, tip, previous, live)
        if nearest == previous:
            _merge(forest, min(tip, nearest), max(tip, nearest), cost, live)
            state[_LENGTH] -= 2
            continue
        # With blanks, a merge can bring a cluster nearer to one that is further up the chain.
        for link in range(length if forest.points.cellwise else 0):
            if chain[link] == nearest:
                chain[0], length = tip, 1
                break
        chain[length], state[_LENGTH] = nearest, length + 1


@inner
def _cost(forest: _Forest, first: int, second: int) -> float:
    """What a merge adds to the sum of squares."""
    gap = squared_gap(forest.centres[first], forest.centres[second], forest.usual)
    return settled(gap / (1 / forest.sizes[first] + 1 / forest.sizes[second]))


@inner
def _nearest(forest: _Forest, tip: int, previous: int, live: int) -> tuple[int, float]:
    """On a tie, the `previous` link of the chain, or else the lowest name."""
    nearest, least = previous, _cost(forest, tip, previous) if previous >= 0 else 1e37
    if least == 0:
        return nearest, least
    row, length = forest.points.rows[tip], 0.0
    for value in row:
        length += value * value if value == value else 0.0
    slack, inverse = _LENGTH_ERROR * length * len(row) + 1e-30, 1 / forest.sizes[tip]
    for tile in range(-(-live // TILE)):
        start = tile * TILE
        floors = tile_gaps(forest.points, tile, row, forest.usual) * (1 - _GAP_ERROR) - slack
        limits = (load(forest.inverse_sizes, (start,), TILE) + inverse) * least
        candidates = negative_bits(floors - limits) & ((1 << min(TILE, live - start)) - 1)
        while candidates:
            other = forest.names[start + trailing_zeros(candidates)]
            candidates &= candidates - 1
            if other != tip and (least > 0 or other < nearest):
                cost = _cost(forest, tip, other)
                if cost < least or (cost == least and other < nearest and nearest != previous):
                    nearest, least = other, cost
    return nearest, least


@inner
def _merge(forest: _Forest, gone: int, kept: int, cost: float, live: int) -> None:
    centres, counts, tiles, places = forest.centres, forest.counts, forest.points.tiles, forest.places
    # With blanks a merge can cost less than one beneath it, and is then drawn at that one's height.
    height = max(np.sqrt(2 * cost), forest.heights[gone], forest.heights[kept])
    pair = forest.pairs[forest.state[_DONE]]
    pair[0], pair[1], pair[2] = gone, kept, height
    forest.state[_DONE] += 1
    forest.heights[kept] = height
    forest.sizes[kept] += forest.sizes[gone]
    home, hole, last = places[kept], places[gone], live - 1
    for item in range(centres.shape[1]):
        share = np.float64(counts[gone, item]) / (counts[gone, item] + counts[kept, item])
        if share == 1:
            centres[kept, item] = centres[gone, item]
        elif share > 0:
            centres[kept, item] += (centres[gone, item] - centres[kept, item]) * share
        counts[kept, item] += counts[gone, item]
        forest.points.rows[kept, item] = tiles[home // TILE, item, home % TILE] = centres[kept, item]
        tiles[hole // TILE, item, hole % TILE] = tiles[last // TILE, item, last % TILE]
    forest.inverse_sizes[home] = 1 / forest.sizes[kept]
    forest.inverse_sizes[hole], forest.names[hole] = forest.inverse_sizes[last], forest.names[last]
    places[forest.names[hole]] = hole
    places[gone] = -1


@kernel
def _numbered(pairs: Floats) -> Floats:
    """From merges by name, in order of height, to merges by node."""
    students = len(pairs) + 1
    merges, nodes, sizes = np.empty((len(pairs), 4)), np.empty(students), np.empty(students)
    for student in range(students):
        nodes[student], sizes[student] = student, 1
    for step in range(len(pairs)):
        gone, kept = int(pairs[step, 0]), int(pairs[step, 1])
        sizes[kept] += sizes[gone]
        merges[step, 0], merges[step, 1] = min(nodes[gone], nodes[kept]), max(nodes[gone], nodes[kept])
        merges[step, 2], merges[step, 3] = pairs[step, 2], sizes[kept]
        nodes[kept] = students + step
    return merges
