"""Ward's linkage by the nearest-neighbour chain (Murtagh 1983), in memory that is linear in the students.

Clusters are held as their centres. A search screens them a tile at a time in single precision, and weighs
in double precision every one that might be the nearest, so the tree is exact.

One chain settles ties as SciPy does. A large table has many at once, which may settle them otherwise.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.arrays import Floats, Floats32, Ints
from core.clustering.pairs import settled, squared_gap, tile_gaps, usual_gap
from core.clustering.points import TILE, Points, as_points
from core.kernels import inner, kernel
from core.lanes import load, negative_bits
from core.progress import Report
from core.threads import spread

_CELLS_PER_SLICE = 500_000_000  # about a tenth of a second, between two reports
_CACHED_CELLS = 400_000  # beyond this, one chain's search mostly waits for memory
_BLOCK_CELLS = 15_000
_MOST_CHAINS, _CHAINS_PER_TASK = 128, 16
# Single precision errs by less than these shares of a squared distance and of a centre's squared length.
_GAP_ERROR, _LENGTH_ERROR = 1e-3, 1e-9
_DONE, _FIRST = range(2)


class _Forest(NamedTuple):
    """A cluster is named by its last student. The live ones fill the first places of `points.tiles`."""

    points: Points
    centres: Floats
    counts: Floats32  # of the marks behind each cell of `centres`
    sizes: Floats
    inverse_sizes: Floats32  # by place
    names: Ints  # by place
    places: Ints  # by name, -1 once merged
    heights: Floats  # by name, of the merge that made it
    births: Ints  # by name, the number of that merge
    owners: Ints  # by name, its chain or -1
    below: Ints  # by name, the link before it or -1
    tips: Ints  # by chain, its last link or -1
    found: Ints  # by chain, the nearest to its tip
    costs: Floats  # by chain, of merging those two
    state: Ints  # merges _DONE, and the _FIRST live name
    pairs: Floats  # two names and a height for each merge
    usual: float


def ward(matrix: Floats, report: Report) -> Floats:
    """The linkage matrix. A centre is the mean of the marks that exist."""
    (students, items), points = matrix.shape, as_points(matrix)
    forest = _Forest(
        points,
        matrix.copy(),
        (matrix == matrix).astype(np.float32, order="C"),
        np.ones(students),
        np.ones(len(points.tiles) * TILE, np.float32),
        np.arange(students),
        np.arange(students),
        np.zeros(students),
        np.zeros(students, np.int64),
        np.full(students, -1),
        np.empty(students, np.int64),
        np.full(_MOST_CHAINS if matrix.size > _CACHED_CELLS else 1, -1),
        np.empty(_MOST_CHAINS, np.int64),
        np.empty(_MOST_CHAINS),
        np.zeros(2, np.int64),
        np.empty((students - 1, 3)),
        usual_gap(matrix),
    )
    chains = 1
    while (live := students - int(forest.state[_DONE])) > 1:
        report(1 - (live / students) ** 2)
        if chains == 1 or live * items <= _CACHED_CELLS:
            _grow(forest, 1, _CELLS_PER_SLICE // (live * (items + 8)) + 1)
            chains = 2
        else:
            lost = _grow(forest, chains, 1)
            spread(partial(_search, forest), range(0, chains, _CHAINS_PER_TASK))
            # Chains that keep running into each other, as among many equal students, are wasted.
            chains = 1 if lost * 3 > chains else min(chains * 2, _MOST_CHAINS)
    return _numbered(forest.pairs[forest.pairs[:, 2].argsort(kind="stable")])


@kernel
def _grow(forest: _Forest, chains: int, steps: int) -> int:
    """Follow nearest neighbours until two are each other's, merge those, and go on from what is left.

    Several chains take one step, and then need `_search`. Returns how many searches were in vain.
    """
    lost = 0
    for _ in range(steps):
        lost += _advance(forest)
        live = len(forest.places) - forest.state[_DONE]
        if live == 1:
            break
        _open(forest, chains)
        if chains == 1:
            _nearest(forest, 0, 0, live)
    return lost


@kernel
def _search(forest: _Forest, first: int) -> None:
    """For a task's chains, which share each block of centres while it is in the cache."""
    live, items = len(forest.places) - forest.state[_DONE], forest.centres.shape[1]
    block = (_BLOCK_CELLS // (items * TILE) + 1) * TILE
    for start in range(0, live, block):
        for chain in range(first, first + _CHAINS_PER_TASK):
            if forest.tips[chain] >= 0:
                _nearest(forest, chain, start, min(start + block, live))


@inner
def _open(forest: _Forest, chains: int) -> None:
    """Keep so many chains. An empty one starts at the lowest name that is free."""
    while forest.places[forest.state[_FIRST]] < 0:
        forest.state[_FIRST] += 1
    name = forest.state[_FIRST]
    for chain in range(len(forest.tips)):
        if chain >= chains:
            _dissolve(forest, chain)
        while chain < chains and forest.tips[chain] < 0 and name < len(forest.places):
            if forest.places[name] >= 0 and forest.owners[name] < 0:
                _push(forest, chain, name)
            name += 1


@inner
def _advance(forest: _Forest) -> int:
    """Act on the searches. Where two chains meet, the earlier has its way, so the first always gets on."""
    lost, searched = 0, forest.state[_DONE]
    for chain in range(len(forest.tips)):
        tip, nearest = forest.tips[chain], forest.found[chain]
        if tip < 0:
            continue
        owner = forest.owners[nearest]
        if forest.places[nearest] < 0 or forest.births[nearest] > searched:
            lost += 1
        elif nearest == forest.below[tip]:
            forest.tips[chain] = forest.below[nearest]
            forest.owners[tip] = forest.owners[nearest] = -1
            _merge(forest, min(tip, nearest), max(tip, nearest), forest.costs[chain])
        elif 0 <= owner < chain:
            _dissolve(forest, chain)
            lost += 1
        else:
            if owner >= 0:
                _dissolve(forest, owner)
                lost += 1
            # With blanks, a merge can bring a cluster nearer to one that is further up its own chain.
            if owner == chain:
                _push(forest, chain, tip)
            _push(forest, chain, nearest)
    return lost


@inner
def _push(forest: _Forest, chain: int, name: int) -> None:
    forest.below[name], forest.owners[name], forest.tips[chain] = forest.tips[chain], chain, name


@inner
def _dissolve(forest: _Forest, chain: int) -> None:
    while forest.tips[chain] >= 0:
        tip = forest.tips[chain]
        forest.owners[tip], forest.tips[chain] = -1, forest.below[tip]


@inner
def _cost(forest: _Forest, first: int, second: int) -> float:
    """What a merge adds to the sum of squares."""
    gap = squared_gap(forest.centres[first], forest.centres[second], forest.usual)
    return settled(gap / (1 / forest.sizes[first] + 1 / forest.sizes[second]))


@inner
def _nearest(forest: _Forest, chain: int, first: int, last: int) -> None:
    """Go on with a search at these places. A tie goes to the link before, or else to the lowest name."""
    tip = forest.tips[chain]
    previous = forest.below[tip]
    if first == 0:
        forest.found[chain] = previous
        forest.costs[chain] = _cost(forest, tip, previous) if previous >= 0 else 1e37
    nearest, least = forest.found[chain], forest.costs[chain]
    if least == 0 and nearest == previous:
        return
    row, length = forest.points.rows[tip], 0.0
    for value in row:
        length += value * value if value == value else 0.0
    slack, inverse = _LENGTH_ERROR * length * len(row) + 1e-30, 1 / forest.sizes[tip]
    for tile in range(first // TILE, -(-last // TILE)):
        start = tile * TILE
        floors = tile_gaps(forest.points, tile, row, forest.usual) * (1 - _GAP_ERROR) - slack
        limits = (load(forest.inverse_sizes, (start,), TILE) + inverse) * least
        candidates = negative_bits(floors - limits) & ((1 << min(TILE, last - start)) - 1)
        while candidates:
            other = forest.names[start + trailing_zeros(candidates)]
            candidates &= candidates - 1
            if other != tip and (least > 0 or other < nearest):
                cost = _cost(forest, tip, other)
                if cost < least or (cost == least and other < nearest and nearest != previous):
                    nearest, least = other, cost
    forest.found[chain], forest.costs[chain] = nearest, least


@inner
def _merge(forest: _Forest, gone: int, kept: int, cost: float) -> None:
    centres, counts, tiles, places = forest.centres, forest.counts, forest.points.tiles, forest.places
    # With blanks a merge can cost less than one beneath it, and is then drawn at that one's height.
    height = max(np.sqrt(2 * cost), forest.heights[gone], forest.heights[kept])
    pair = forest.pairs[forest.state[_DONE]]
    pair[0], pair[1], pair[2] = gone, kept, height
    forest.state[_DONE] += 1
    forest.heights[kept], forest.births[kept] = height, forest.state[_DONE]
    forest.sizes[kept] += forest.sizes[gone]
    home, hole, last = places[kept], places[gone], len(places) - forest.state[_DONE]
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
