"""One k-means run: assign everyone to the nearest start, then move single students while that pays.

Hartigan's rule counts what a move does to both centres, so it leaves every optimum that Lloyd's
algorithm would leave, and some more. A pass measures a tile of students at once to find who might gain;
each of those is then weighed exactly, item by item, which is what makes blanks come out right.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from core.arrays import Floats, Floats32, Ints, Labels, Mask
from core.clustering.points import (
    FAR,
    STEP,
    TILE,
    Points,
    add_unless_blank,
    subset,
    tile_distances,
    tile_nearest,
)
from core.kernels import inner, kernel
from core.lanes import filled, if_equal, if_less, load, negative_bits, store, total

# One integer type for every cluster number, so that each helper is compiled once.
_index: Any = np.int64

_MAX_PASSES = 300
_WORTHWHILE = np.float32(1 - 1e-5)  # a smaller gain is rounding, and could cycle
_BORDER_FROM = 1024  # students
_BORDER_SHARE = 12
_BORDER_PASSES = 20
_NO_HISTORY = np.empty((0, 0), np.int32)

# A cluster's rows in `Clusters.cells`. With n marks on an item, a newcomer's squared gap adds n/(n+1)
# of itself to the distortion, and a leaver's takes n/(n-1) away.
_CENTRE, _SUM, _COUNT, _JOIN, _LEAVE = range(5)


class Clusters(NamedTuple):
    """The state of a run. `whole` has _COUNT, _JOIN and _LEAVE by students rather than by marks."""

    cells: Floats32
    whole: Floats32
    rivals: Labels  # for the tile at hand, each student's best other cluster


class Runs(NamedTuple):
    """What several runs ended with, an entry a run. `centres` and `sizes` have room for the largest k."""

    labels: Labels
    centres: Floats32
    sizes: Floats
    distortions: Floats


def descend(
    points: Points,
    starts: Floats32,
    ks: Sequence[int],
    tolerance: float,
    stop: Mask,
    history: Labels = _NO_HISTORY,
) -> Runs:
    """For each of the rising `ks` in turn, run k-means from the first k centres of each of `starts`.

    A run ends when a pass gains at most `tolerance`. `history` gets the labels before each pass, for as many
    passes as it has rows.
    """
    # Numba leaves out a branch that None rules out, so a class's first result waits for less compiling.
    large = len(points.rows) >= _BORDER_FROM or None
    return Runs(*_descend(points, starts, np.array(ks), tolerance, stop, history, large))


@kernel
def _descend(
    points: Points,
    starts: Floats32,
    ks: Ints,
    tolerance: float,
    stop: Mask,
    history: Labels,
    large: bool | None,
) -> tuple[Labels, Floats32, Floats, Floats]:
    students, width = points.rows.shape
    padded, count = len(points.tiles) * TILE, len(ks) * len(starts)
    runs = Runs(
        np.empty((count, padded), np.int32),
        np.empty((count, ks[-1], width), np.float32),
        np.empty((count, ks[-1])),
        np.empty(count),
    )
    cells, whole = np.empty((ks[-1], 5, width), np.float32), np.empty((ks[-1], 5), np.float32)
    rivals, margins = np.empty(TILE, np.int32), np.empty(padded, np.float32)
    for run in range(count):
        k, start = ks[run // len(starts)], run % len(starts)
        if start and (stop[0] or k == 1):
            runs.distortions[run] = np.inf
            continue
        labels, clusters = runs.labels[run], Clusters(cells[:k], whole[:k], rivals)
        _assign(points, starts[start], labels, clusters)
        for step in range(_MAX_PASSES):
            if step < len(history):
                for student in range(students):
                    history[step, student] = labels[student]
            moves, gain, distortion = _pass(points, labels, clusters, margins)
            runs.distortions[run] = distortion - gain
            if gain <= tolerance * distortion or stop[0]:
                break
            if large is not None and moves * _BORDER_SHARE * 2 < students:
                _settle_border(points, labels, clusters, margins, tolerance * distortion)
        for cluster in range(k):
            runs.sizes[run, cluster] = clusters.whole[cluster, _COUNT]
            for item in range(width):
                runs.centres[run, cluster, item] = clusters.cells[cluster, _CENTRE, item]
    return runs.labels, runs.centres, runs.sizes, runs.distortions


@kernel
def _settle_border(
    points: Points, labels: Labels, clusters: Clusters, margins: Floats32, enough: float
) -> None:
    """Late in a run only students near a border move, so pass over those alone for a while."""
    members = np.empty(len(points.rows) + 1, np.int64)
    count = _border(margins[: len(points.rows)], members)
    border = subset(points, members[:count])
    border_labels = np.empty(len(border.tiles) * TILE, np.int32)
    for place in range(count):
        border_labels[place] = labels[members[place]]
    for _ in range(_BORDER_PASSES):
        if _pass(border, border_labels, clusters, margins)[1] <= enough / 4:
            break
    for place in range(count):
        labels[members[place]] = border_labels[place]


@inner
def _border(margins: Floats32, members: Ints) -> int:
    """Gather about one student in _BORDER_SHARE, those with the least margin, and count them."""
    probe = min(len(margins), 512)
    stride = len(margins) // probe
    limit = np.float32(0.0)
    for place in range(probe):
        limit += min(abs(margins[place * stride]), FAR / probe) / probe
    for _ in range(60):
        count = 0
        for place in range(probe):
            count += margins[place * stride] < limit
        if count * _BORDER_SHARE <= probe:
            break
        limit *= 0.7
    count = 0
    for student in range(len(margins)):
        members[count] = student
        count += margins[student] < limit
    return count


@inner
def _assign(points: Points, centres: Floats32, labels: Labels, clusters: Clusters) -> None:
    """Give everyone to the nearest centre, and fit the clusters to that."""
    cells, whole = clusters.cells, clusters.whole
    k, students = len(cells), len(points.rows)
    for cluster in range(k):
        whole[cluster, _COUNT] = 0.0
        for item in range(cells.shape[2]):
            cells[cluster, _SUM, item] = cells[cluster, _COUNT, item] = 0.0
    for tile in range(len(points.tiles)):
        store(labels, (tile * TILE,), tile_nearest(points, tile, centres, k))
        for student in range(tile * TILE, min((tile + 1) * TILE, students)):
            _count_in(
                points.rows[student], points.cellwise, clusters, _index(labels[student]), np.float32(1.0)
            )
    for cluster in range(k):
        _refit(points.cellwise, clusters, cluster)


@inner
def _pass(points: Points, labels: Labels, clusters: Clusters, margins: Floats32) -> tuple[int, float, float]:
    """Offer each student a move. Returns the moves, their gain, and the distortion met on the way.

    `margins` gets roughly what each student's best move would cost.
    """
    cells, whole = clusters.cells, clusters.whole
    k, students = len(cells), len(points.rows)
    moves, gain, distortion = 0, 0.0, 0.0
    for tile in range(len(points.tiles)):
        start = tile * TILE
        homes = load(labels, (start,), TILE)
        own = leaving = rivals = filled(0.0, TILE)
        joining = filled(FAR, TILE)
        for first in range(0, k, 2):
            second = min(first + 1, k - 1)
            pair = tile_distances(points, tile, cells[first, _CENTRE], cells[second, _CENTRE])
            for cluster, distance in ((first, pair[0]), (second, pair[1])):
                own = if_equal(homes, cluster, distance, own)
                leaving = if_equal(homes, cluster, distance * whole[cluster, _LEAVE], leaving)
                cost = if_equal(homes, cluster, FAR, distance * whole[cluster, _JOIN])
                rivals = if_less(cost, joining, cluster, rivals)
                joining = if_less(cost, joining, cost, joining)
        lanes = min(TILE, students - start)
        if lanes == TILE:
            distortion += total(own)
        else:
            store(margins, (start,), own)
            for lane in range(lanes):
                distortion += margins[start + lane]
        store(margins, (start,), joining - leaving)

        candidates = negative_bits(joining - leaving) & ((1 << lanes) - 1)
        store(clusters.rivals, (0,), rivals)
        while candidates:
            lane = trailing_zeros(candidates)
            candidates &= candidates - 1
            saved = _offer_move(points, start + lane, _index(clusters.rivals[lane]), labels, clusters)
            moves += saved > 0
            gain += saved
    return moves, gain, distortion


@inner
def _offer_move(points: Points, student: int, rival: int, labels: Labels, clusters: Clusters) -> float:
    """Move a student if that lowers the distortion, and return the gain.

    With blanks the quick measure may have picked the wrong `rival`, so the others get their turn.
    """
    row, home, k = points.rows[student], _index(labels[student]), len(clusters.cells)
    if clusters.whole[home, _COUNT] <= 1:
        return 0.0
    leaving = _cost(row, points.cellwise, clusters, home, _index(_LEAVE))
    for _ in range(k if points.cellwise else 1):
        joining = _cost(row, points.cellwise, clusters, rival, _index(_JOIN))
        if rival != home and joining < leaving * _WORTHWHILE:
            labels[student] = rival
            for cluster, sign in ((home, -1.0), (rival, 1.0)):
                _count_in(row, points.cellwise, clusters, cluster, np.float32(sign))
                _refit(points.cellwise, clusters, cluster)
            return float(leaving - joining)
        rival = (rival + 1) % k
    return 0.0


@inner
def _cost(row: Floats32, cellwise: bool, clusters: Clusters, cluster: int, weights: int) -> float:
    """What a student adds to a cluster's distortion, by its _JOIN or its _LEAVE weights."""
    cells, running = clusters.cells, filled(0.0, STEP)
    for item in range(0, len(row), STEP):
        gap = load(row, (item,), STEP) - load(cells, (cluster, _CENTRE, item), STEP)
        if cellwise:
            running = add_unless_blank(running, gap * load(cells, (cluster, weights, item), STEP), gap)
        else:
            running = running + gap * gap
    return float(total(running) if cellwise else total(running) * clusters.whole[cluster, weights])


@inner
def _count_in(row: Floats32, cellwise: bool, clusters: Clusters, cluster: int, sign: np.float32) -> None:
    """Add a student's marks to a cluster's sums, or with a sign of -1 take them out."""
    cells = clusters.cells
    clusters.whole[cluster, _COUNT] += sign
    for item in range(0, len(row), STEP):
        values = load(row, (item,), STEP)
        sums, counts = (cluster, _SUM, item), (cluster, _COUNT, item)
        if cellwise:
            store(cells, counts, load(cells, counts, STEP) + if_equal(values, values, sign, 0.0))
            values = if_equal(values, values, values, 0.0)
        store(cells, sums, load(cells, sums, STEP) + values * sign)


@inner
def _refit(cellwise: bool, clusters: Clusters, cluster: int) -> None:
    """Bring a cluster's centre and weights in line with its sums."""
    cells, whole = clusters.cells, clusters.whole
    size, one = whole[cluster, _COUNT], np.float32(1.0)
    whole[cluster, _JOIN] = size / (size + one)
    whole[cluster, _LEAVE] = size / (size - one) if size > one else np.float32(0.0)
    share = one / max(size, one)
    for item in range(0, cells.shape[2], STEP):
        sums = load(cells, (cluster, _SUM, item), STEP)
        if cellwise:
            counts = load(cells, (cluster, _COUNT, item), STEP)
            store(cells, (cluster, _CENTRE, item), if_less(counts, 1.0, 0.0, sums / counts))
            store(cells, (cluster, _JOIN, item), counts / (counts + 1.0))
            store(cells, (cluster, _LEAVE, item), if_less(counts, 2.0, 0.0, counts / (counts - 1.0)))
        else:
            store(cells, (cluster, _CENTRE, item), sums * share)
