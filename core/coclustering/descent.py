"""The alternation of Dhillon, Mallela and Modha (2003), as kernels.

Rows and columns are treated alike, each as a `_Side` whose members are *points*. Counts have one channel.
Scores have two, earned and lost. A side keeps each point's mass in each cluster of the other side, and a
move corrects those sums, so a round costs little once few points move.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels, Mask
from core.coclustering.cells import Lines
from core.kernels import inner, kernel

_CHUNK = 256  # points whose fits stay in the first cache
_TINY = 1e-100
_SETTLED = 1e-5  # a round's gain, as a share of the information kept
_STAY = 1 - 1e-12  # breaks a tie in favour of a point's own cluster


class _Side(NamedTuple):
    starts: Ints
    others: NDArray[np.uint32]
    values: Floats
    labels: Labels  # -1 until a point is placed
    sizes: Ints
    sums: Floats  # (channel, the other side's cluster, point)
    blocks: Floats  # (channel, own cluster, the other side's cluster)
    logs: Floats  # scratch, shaped like `blocks`
    bends: Floats  # likewise
    worths: Floats  # scratch, one a cluster
    fits: Floats  # scratch, (3, _CHUNK)


@kernel
def descend(
    by_row: Lines,
    by_column: Lines,
    channels: int,
    shape: tuple[int, int],
    row_labels: Labels,
    column_labels: Labels,
    seed: int,
    rounds: tuple[int, int],
    stop: Mask,
) -> float:
    """Improve the labels in place, and return the bits that their blocks keep.

    `shape` is the two numbers of clusters. A label of -1 is placed in the first round, and a cluster without
    members is filled. `rounds` limits the batch rounds, and then the rounds of single, exact moves.
    """
    np.random.seed(seed)
    rows = _side(by_row, channels, shape[0], shape[1])
    columns = _side(by_column, channels, shape[1], shape[0])
    for turn in range(2):
        own, other, given = (columns, rows, column_labels) if turn else (rows, columns, row_labels)
        for point in range(len(given)):
            if given[point] >= 0:
                _move(own, other, point, given[point])

    kept = 0.0
    for exact in range(2):
        gain = 0.0
        for number in range(rounds[exact]):
            moves = 0
            for turn in range(2):
                own, other = (columns, rows) if turn else (rows, columns)
                moves += _move_singly(own, other) if exact else _reassign(own, other) + _refill(own, other)
            before, kept = kept, _information(rows, columns)
            # Just after a split the gains are small, but growing.
            settled = (exact or number > 1) and kept - before <= _SETTLED * kept
            if not moves or stop[0] or (settled and (exact or kept - before <= gain)):
                break
            gain = kept - before

    for point in range(len(row_labels)):
        row_labels[point] = rows.labels[point]
    for point in range(len(column_labels)):
        column_labels[point] = columns.labels[point]
    return kept


@kernel
def _side(lines: Lines, channels: int, clusters: int, across: int) -> _Side:
    points = len(lines[0]) - 1
    labels = np.empty(points, np.int32)
    for point in range(points):
        labels[point] = -1
    return _Side(
        lines[0],
        lines[1],
        lines[2],
        labels,
        np.zeros(clusters, np.int64),
        np.zeros((channels, across, points)),
        np.zeros((channels, clusters, across)),
        np.zeros((channels, clusters, across)),
        np.zeros((channels, clusters, across)),
        np.empty(clusters),
        np.empty((3, _CHUNK)),
    )


@inner
def _move(own: _Side, other: _Side, point: int, to: int) -> None:
    old = own.labels[point]
    own.labels[point] = to
    if old >= 0:
        _add(own, other, point, old, -1)
    _add(own, other, point, to, 1)


@inner
def _add(own: _Side, other: _Side, point: int, cluster: int, sign: int) -> None:
    own.sizes[cluster] += sign
    first, last = own.starts[point], own.starts[point + 1]
    others, values = own.others[first:last], own.values[first:last]
    for channel in range(len(own.sums)):
        for across in range(own.sums.shape[1]):
            mass = own.blocks[channel, cluster, across] + sign * own.sums[channel, across, point]
            own.blocks[channel, cluster, across] = other.blocks[channel, across, cluster] = mass
        # What was lost is 1 less what was earned.
        sums, base, slope = other.sums[channel, cluster], sign * channel, sign * (1 - 2 * channel)
        for cell in range(len(others)):
            sums[others[cell]] += base + slope * values[cell]


@inner
def _take_logs(own: _Side, cluster: int) -> None:
    """Of each block's share of the cluster's counts, or of the two outcomes' shares of each block."""
    channels, _, width = own.blocks.shape
    total = 0.0
    for across in range(width):
        total += own.blocks[0, cluster, across]
    for across in range(width):
        if channels == 2:
            total = max(own.blocks[0, cluster, across], _TINY) + max(own.blocks[1, cluster, across], _TINY)
        for channel in range(channels):
            mass = max(own.blocks[channel, cluster, across], _TINY)
            own.logs[channel, cluster, across] = np.log(mass / max(total, _TINY))
            own.bends[channel, cluster, across] = 0.5 / mass


@inner
def _reassign(own: _Side, other: _Side) -> int:
    """Move every point to the cluster that is nearest to it in Kullback-Leibler divergence."""
    channels, clusters, width = own.blocks.shape
    for cluster in range(clusters):
        _take_logs(own, cluster)

    moves = 0
    fits, best, choice = own.fits[0], own.fits[1], own.fits[2]
    for start in range(0, len(own.labels), _CHUNK):
        labels = own.labels[start : start + _CHUNK]
        for at in range(len(labels)):
            best[at], choice[at], fits[at] = -np.inf, 0, 0.0
        for cluster in range(clusters):
            if not own.sizes[cluster]:
                continue
            for channel in range(channels):
                for across in range(width):
                    weight, sums = own.logs[channel, cluster, across], own.sums[channel, across, start:]
                    for at in range(len(labels)):
                        fits[at] += weight * sums[at]
            for at in range(len(labels)):
                fit = fits[at] * (_STAY if labels[at] == cluster else 1.0)
                choice[at] = cluster if fit > best[at] else choice[at]
                best[at], fits[at] = (fit if fit > best[at] else best[at]), 0.0
        for at in range(len(labels)):
            if labels[at] != choice[at]:
                _move(own, other, start + at, int(choice[at]))
                moves += 1
    return moves


@inner
def _refill(own: _Side, other: _Side) -> int:
    """Give each empty cluster a random half of another. Splitting a cluster never loses information."""
    moves, points = 0, len(own.labels)
    for empty in range(len(own.sizes)):
        while not own.sizes[empty]:
            donor = own.labels[int(np.random.random() * points)]
            for point in range(points):
                if own.labels[point] == donor and own.sizes[donor] > 1 and np.random.random() < 0.5:
                    _move(own, other, point, empty)
                    moves += 1
    return moves


@inner
def _move_singly(own: _Side, other: _Side) -> int:
    """Move one point at a time by its exact gain, which also sees past a block that is all zeros."""
    moves, worths = 0, own.worths
    for cluster in range(len(worths)):
        worths[cluster] = _worth(own, cluster, 0, 0)
        _take_logs(own, cluster)
    for point in range(len(own.labels)):
        old = own.labels[point]
        if own.sizes[old] < 2:
            continue
        without = _worth(own, old, point, -1)
        best, most, reached = old, worths[old] - without + 1e-11 * abs(worths[old]), 0.0
        for cluster in range(len(worths)):
            if cluster != old and _most_to_gain(own, cluster, point) > most:
                joined = _worth(own, cluster, point, 1)
                if joined - worths[cluster] > most:
                    best, most, reached = cluster, joined - worths[cluster], joined
        if best != old:
            _move(own, other, point, best)
            worths[old], worths[best] = without, reached
            for turn in range(2):
                _take_logs(own, best if turn else old)
            moves += 1
    return moves


@inner
def _most_to_gain(own: _Side, cluster: int, point: int) -> float:
    """A second-order bound on what the point adds to a cluster's worth. It spares most of the logarithms."""
    bound = 0.0
    for channel in range(len(own.blocks)):
        for across in range(own.blocks.shape[2]):
            mass = own.sums[channel, across, point]
            bound += mass * (own.logs[channel, cluster, across] + mass * own.bends[channel, cluster, across])
    return bound


@inner
def _worth(own: _Side, cluster: int, point: int, sign: int) -> float:
    """A cluster's log-likelihood, with the point added (1), taken out (-1) or neither (0)."""
    worth = total = 0.0
    for across in range(own.blocks.shape[2]):
        mass = own.blocks[0, cluster, across] + sign * own.sums[0, across, point]
        worth += _xlogx(mass)
        if len(own.blocks) == 2:
            lost = own.blocks[1, cluster, across] + sign * own.sums[1, across, point]
            worth += _xlogx(lost) - _xlogx(mass + lost)
        else:
            total += mass
    return worth - _xlogx(total)


@inner
def _information(rows: _Side, columns: _Side) -> float:
    """Between row and column clusters for counts, and between the block and the outcome for scores."""
    channels, clusters, width = rows.blocks.shape
    nats = whole = 0.0
    for cluster in range(clusters):
        nats += _worth(rows, cluster, 0, 0)
    for channel in range(channels):
        outcome = 0.0
        for across in range(width):
            margin = 0.0
            for cluster in range(clusters):
                margin += columns.blocks[channel, across, cluster]
            outcome += margin
            nats -= _xlogx(margin) if channels == 1 else 0.0
        nats -= _xlogx(outcome) if channels == 2 else 0.0
        whole += outcome
    return float(max(nats + _xlogx(whole), 0.0) / whole / np.log(2))


@inner
def _xlogx(mass: float) -> float:
    return float(mass * np.log(mass)) if mass > 0 else 0.0
