"""The graph that links each student to those who are most like them."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.arrays import Floats, Floats32, Ints, Labels
from core.clustering.pairs import squared_gap, tile_gaps, usual_gap
from core.clustering.points import TILE, Points, as_points
from core.clustering.repeats import for_each, part_of
from core.kernels import inner, kernel
from core.lanes import negative_bits, store
from core.progress import Report, ignore

_MOST_BY_DEFAULT = 15  # neighbours
_CELLS_PER_TASK = 100_000_000
_BLOCK = 64  # students who share a tile while it is in the cache
_DONOR_SHARE, _FEWEST_DONORS = 8, 1_000  # of the nodes, whose marks fill the blanks
_WEAKEST = 1e-4  # so that a far student still hangs on their neighbours


class Links(NamedTuple):
    """A symmetric sparse table by rows: those of node i are at `starts[i]` up to `starts[i + 1]`."""

    starts: Ints
    targets: Labels
    weights: Floats32


class Graph(NamedTuple):
    """Students with the same marks are one node, so they always stay together.

    `nodes` is each student's node, and `marks` has a row a node. `parts` numbers the nodes' connected parts.
    """

    links: Links
    degrees: Floats
    nodes: Ints
    marks: Floats
    parts: Labels


def neighbour_graph(matrix: Floats, neighbours: int = 0, report: Report = ignore) -> Graph:
    """Each student gives a link to their nearest neighbours, by default about 1.6 ln n of them.

    Its weight is exp(-d² / (s s')), where each one's s is the distance to their middle neighbour (after
    Zelnik-Manor and Perona 2004). A link that both give counts twice.
    """
    # In the order of their fingerprints, ties between neighbours owe nothing to the order of the file.
    _, firsts, nodes, counts = np.unique(_fingerprints(matrix + 0.0), True, True, True)
    marks, size = matrix[firsts], len(firsts)
    usual_count = min(round(1.6 * math.log(size)), _MOST_BY_DEFAULT, max(size // 4, 2))
    each, blanks = min(neighbours or usual_count, size - 1), bool(np.isnan(marks).any())
    if blanks:
        # Two students who share few items can look alike by chance, and would bridge their groups.
        donors = min(size, max(size // _DONOR_SHARE, _FEWEST_DONORS))
        marks = _fill_from_neighbours(marks, _search(marks, donors, each, part_of(report, 0, 1, 4))[0])
    nearest, gaps = _search(marks, size, each, part_of(report, blanks, 4 - blanks, 4))
    links, degrees = _link(nearest, gaps, counts)
    return Graph(links, degrees, nodes, marks, _connected_parts(links))


def _search(marks: Floats, among: int, each: int, report: Report) -> tuple[Labels, Floats]:
    """Each row's nearest others `among` the first rows, and its squared distances to them."""
    size, points, usual = len(marks), as_points(marks), usual_gap(marks)
    points = points._replace(tiles=points.tiles[: -(-among // TILE)])
    nearest, gaps = np.zeros((size, each), np.int32), np.empty((size, each))
    step = (_CELLS_PER_TASK // (among * (marks.shape[1] + 8) * _BLOCK) + 1) * _BLOCK
    for_each(
        lambda start: _find_nearest(points, marks, usual, start, min(start + step, size), nearest, gaps),
        range(0, size if each else 0, step),
        marks,
        report,
    )
    return nearest, gaps


@kernel
def _fill_from_neighbours(marks: Floats, nearest: Labels) -> Floats:
    """The marks, with the neighbours' mean in each blank. One that no neighbour has a mark for stays."""
    filled = np.empty(marks.shape)
    for node in range(len(marks)):
        for item in range(marks.shape[1]):
            filled[node, item] = marks[node, item]
            if np.isnan(marks[node, item]):
                total = count = 0.0
                for other in nearest[node]:
                    theirs = marks[other, item]
                    total += theirs if theirs == theirs else 0.0
                    count += 1.0 if theirs == theirs else 0.0
                filled[node, item] = total / count if count else np.nan
    return filled


def sources(links: Links) -> Ints:
    """The node that each link starts from."""
    return np.repeat(np.arange(len(links.starts) - 1), np.diff(links.starts))


@kernel
def _fingerprints(matrix: Floats) -> Ints:
    """64 well-mixed bits for each row."""
    prints, bits = np.empty(len(matrix), np.int64), matrix.view(np.uint64)
    for row in range(len(matrix)):
        mixed = np.uint64(1)
        for item in range(matrix.shape[1]):
            mixed ^= np.uint64(1) if np.isnan(matrix[row, item]) else bits[row, item]
            for _ in range(2):
                mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        prints[row] = mixed
    return prints


@kernel
def _find_nearest(
    points: Points, marks: Floats, usual: float, start: int, end: int, nearest: Labels, gaps: Floats
) -> None:
    """Fill some rows of `nearest`, and of their squared `gaps`, from the nearest outward."""
    screened, last = np.empty(TILE, np.float32), nearest.shape[1] - 1
    for block in range(start, end, _BLOCK):
        members = range(block, min(block + _BLOCK, end))
        for node in members:
            for place in range(last + 1):
                gaps[node, place] = 3e38
        for tile in range(len(points.tiles)):
            lanes = (1 << min(TILE, len(marks) - tile * TILE)) - 1
            for node in members:
                squares = tile_gaps(points, tile, points.rows[node], usual)
                candidates = negative_bits(squares - gaps[node, last]) & lanes
                store(screened, (0,), squares)
                while candidates:
                    lane = trailing_zeros(candidates)
                    candidates &= candidates - 1
                    if tile * TILE + lane != node and screened[lane] < gaps[node, last]:
                        _insert(nearest, gaps, node, tile * TILE + lane, screened[lane])
        for node in members:
            for place in range(last + 1):
                gaps[node, place] = squared_gap(marks[node], marks[nearest[node, place]], usual)


@inner
def _insert(nearest: Labels, gaps: Floats, node: int, other: int, gap: float) -> None:
    place = nearest.shape[1] - 1
    while place and gap < gaps[node, place - 1]:
        gaps[node, place], nearest[node, place] = gaps[node, place - 1], nearest[node, place - 1]
        place -= 1
    gaps[node, place], nearest[node, place] = gap, other


@kernel
def _link(nearest: Labels, gaps: Floats, counts: Ints) -> tuple[Links, Floats]:
    """A node's own links come first, and then those that it only receives."""
    size, each = nearest.shape
    scales, ends, mutual = np.zeros(size), np.zeros(size, np.int64), np.zeros((size, each), np.bool_)
    for node in range(size):
        # With blanks, different students can be no distance apart.
        for place in range(each // 2, each):
            scales[node] = scales[node] or np.sqrt(gaps[node, place])
        for place in range(each):
            other = nearest[node, place]
            for back in range(each):
                mutual[node, place] |= nearest[other, back] == node
            ends[other] += not mutual[node, place]
    starts = np.zeros(size + 1, np.int64)
    for node in range(size):
        starts[node + 1] = starts[node] + each + ends[node]
        ends[node] = starts[node] + each
    links = Links(starts, np.empty(starts[size], np.int32), np.empty(starts[size], np.float32))
    degrees = np.zeros(size)
    for node in range(size):
        for place in range(each):
            other, own = nearest[node, place], starts[node] + place
            likeness = max(np.exp(-gaps[node, place] / (scales[node] * scales[other] + 1e-300)), _WEAKEST)
            links.targets[own] = other
            links.weights[own] = likeness * (counts[node] + counts[other] * mutual[node, place])
            degrees[node] += links.weights[own]
            if not mutual[node, place]:
                links.targets[ends[other]], links.weights[ends[other]] = node, links.weights[own]
                degrees[other] += links.weights[own]
                ends[other] += 1
    return links, degrees


@kernel
def _connected_parts(links: Links) -> Labels:
    size = len(links.starts) - 1
    parts, waiting, count = np.empty(size, np.int32), np.empty(size, np.int64), 0
    for node in range(size):
        parts[node] = -1
    for seed in range(size):
        if parts[seed] < 0:
            parts[seed], waiting[0], length = count, seed, 1
            while length:
                length -= 1
                node = waiting[length]
                for link in range(links.starts[node], links.starts[node + 1]):
                    other = links.targets[link]
                    if parts[other] < 0:
                        parts[other], waiting[length] = count, other
                        length += 1
            count += 1
    return parts
