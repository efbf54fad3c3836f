"""Bezdek's alternation of memberships and centres, over the cells that each student has."""

import numpy as np

from core.arrays import Floats, Floats32, Mask
from core.clustering.points import TILE, Points, tile_distances
from core.kernels import inner, kernel
from core.lanes import filled, if_equal, load, store, total

_ROUNDS = 1_000
_BLOCK = 16  # tiles, whose sums float32 can hold
_OVERSHOOT = 1.7  # each step is a short one downhill, so going further saves about half of the rounds


@kernel
def settle(
    points: Points, start: Floats32, exponent: float, tolerance: float, stop: Mask
) -> tuple[float, Floats32, Floats32]:
    """The objective, the centres and the memberships (a row a cluster) once no step exceeds `tolerance`."""
    k, items, tiles = len(start), points.tiles.shape[1] - 1, len(points.tiles)
    centres = start.copy()
    shares, weights = np.empty((k, tiles * TILE), np.float32), np.empty((k, _BLOCK * TILE), np.float32)
    scratch, sums = np.empty((k + 3, TILE), np.float32), np.empty((2, k, items))
    objective = before = np.inf
    for number in range(_ROUNDS):
        objective = 0.0
        sums.fill(0.0)
        for first in range(0, tiles, _BLOCK):
            last = min(first + _BLOCK, tiles)
            for tile in range(first, last):
                objective += _share_out(points, tile, centres, exponent, scratch, shares, weights)
            _add_up(points, first, last, weights, sums)
        furthest = 0.0
        for cluster in range(k):
            for item in range(items):
                mass = sums[1, cluster, item]
                step = sums[0, cluster, item] / mass - centres[cluster, item] if mass > 1e-30 else 0.0
                sums[0, cluster, item], furthest = step, max(furthest, abs(step))
        if furthest <= tolerance or stop[0] or number == _ROUNDS - 1:
            break
        stride = _OVERSHOOT if number > 2 and objective < before else 1.0
        for cluster in range(k):
            for item in range(items):
                centres[cluster, item] += stride * sums[0, cluster, item]
        before = objective
    return objective, centres, shares


@inner
def _share_out(
    points: Points,
    tile: int,
    centres: Floats32,
    exponent: float,
    scratch: Floats32,
    shares: Floats32,
    weights: Floats32,
) -> float:
    """Set a tile's memberships and their powers, and return its part of the objective."""
    k, power = len(centres), np.float32(1 / (exponent - 1))
    nearest, pull, cost = scratch[k], scratch[k + 1], scratch[k + 2]
    for first in range(0, k, 2):
        second = min(first + 1, k - 1)
        to_first, to_second = tile_distances(points, tile, centres[first], centres[second])
        store(scratch, (first, 0), to_first + 1e-20)
        store(scratch, (second, 0), to_second + 1e-20)
    for lane in range(TILE):
        nearest[lane], pull[lane], cost[lane] = 1e30, 0.0, 0.0
    for cluster in range(k):
        for lane in range(TILE):
            nearest[lane] = min(nearest[lane], scratch[cluster, lane])
    for cluster in range(k):
        share = shares[cluster, tile * TILE : (tile + 1) * TILE]
        for lane in range(TILE):
            share[lane] = nearest[lane] / scratch[cluster, lane]
        _raise(share, power)
        for lane in range(TILE):
            pull[lane] += share[lane]
    # u^m is u times u^(m-1), and that is (nearest / distance) / pull^(m-1): one power a student, not k.
    for lane in range(TILE):
        cost[lane] = np.float32(1) / pull[lane]
    _raise(cost, np.float32(exponent - 1))
    for lane in range(TILE):
        cost[lane] *= nearest[lane] if tile * TILE + lane < len(points.rows) else np.float32(0)
    for cluster in range(k):
        own = load(shares, (cluster, tile * TILE), TILE) / load(pull, (0,), TILE)
        store(shares, (cluster, tile * TILE), own)
        weight = own * (load(cost, (0,), TILE) / load(scratch, (cluster, 0), TILE))
        store(weights, (cluster, tile % _BLOCK * TILE), weight)
    return float(total(load(cost, (0,), TILE)))


@inner
def _raise(values: Floats32, power: np.float32) -> None:
    """The usual exponents need only squares and square roots, which are many times quicker than a power."""
    while power >= 2 and power % 2 == 0:
        power /= np.float32(2)
        for lane in range(TILE):
            values[lane] = values[lane] * values[lane] if values[lane] > 1e-9 else np.float32(0)
    while power <= 0.5 and (1 / power) % 2 == 0:
        power *= np.float32(2)
        for lane in range(TILE):
            values[lane] = np.sqrt(values[lane])
    if power != 1:
        for lane in range(TILE):
            values[lane] = values[lane] ** power


@inner
def _add_up(points: Points, first: int, last: int, weights: Floats32, sums: Floats) -> None:
    """Add some tiles' weighted marks to `sums[0]`, and the weights of the marks that exist to `sums[1]`."""
    for cluster in range(len(weights)):
        everyone = filled(0.0, TILE)
        for tile in range(last - first):
            everyone = everyone + load(weights, (cluster, tile * TILE), TILE)
        whole = total(everyone)
        for item in range(sums.shape[2]):
            marks = mass = filled(0.0, TILE)
            for tile in range(first, last):
                weight = load(weights, (cluster, (tile - first) * TILE), TILE)
                values = load(points.tiles, (tile, item, 0), TILE)
                if points.cellwise:
                    marks = if_equal(values, values, marks + weight * values, marks)
                    mass = if_equal(values, values, mass + weight, mass)
                else:
                    marks = marks + weight * values
            sums[0, cluster, item] += total(marks)
            sums[1, cluster, item] += total(mass) if points.cellwise else whole
