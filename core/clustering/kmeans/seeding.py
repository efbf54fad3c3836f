"""Starting centres by greedy k-means++ (Arthur and Vassilvitskii 2007)."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32
from core.clustering.points import TILE, Points, tile_distances
from core.kernels import inner, kernel
from core.lanes import if_less, load, store, total

TRIALS = 4  # candidates for each centre, of which the best is kept


class _Scratch(NamedTuple):
    candidates: Floats32
    outcomes: Floats32  # for each candidate, everyone's distance to the nearest centre if it were chosen
    running: Floats


@kernel
def choose_starts(points: Points, k: int, draws: Floats) -> Floats32:
    """Centres of shape (restarts, k, width), from uniform `draws` of shape (restarts, k or more, TRIALS).

    The first j centres are the start for j clusters, so one call serves a whole range of k.
    """
    students, width = points.rows.shape
    starts = np.empty((len(draws), k, width), np.float32)
    nearest = np.empty(len(points.tiles) * TILE, np.float32)
    scratch = _Scratch(
        np.empty((TRIALS, width), np.float32),
        np.empty((TRIALS, len(nearest)), np.float32),
        np.empty(len(points.tiles)),
    )
    for restart in range(len(draws)):
        for student in range(len(nearest)):
            nearest[student] = 1e30 if student < students else 0.0
        for centre in range(k):
            trials = TRIALS if centre else 1
            _place_centre(points, nearest, draws[restart, centre], trials, starts[restart, centre], scratch)
    return starts


@inner
def _place_centre(
    points: Points, nearest: Floats32, draws: Floats, trials: int, centre: Floats32, scratch: _Scratch
) -> None:
    """Put `centre` on a student drawn in proportion to their squared distance to the `nearest` centre."""
    candidates, outcomes, running = scratch
    so_far = 0.0
    for tile in range(len(running)):
        so_far += total(load(nearest, (tile * TILE,), TILE))
        running[tile] = so_far
    for trial in range(TRIALS):
        row = points.rows[min(_draw(nearest, running, draws[trial]), len(points.rows) - 1)]
        for item in range(len(row)):
            candidates[trial, item] = 0.0 if np.isnan(row[item]) else row[item]  # 0 is the item's mean

    best, least = 0, np.inf
    for trial in range(0, trials, 2):
        first_sum = second_sum = 0.0
        for tile in range(len(running)):
            before = load(nearest, (tile * TILE,), TILE)
            first, second = tile_distances(points, tile, candidates[trial], candidates[trial + 1])
            first, second = if_less(first, before, first, before), if_less(second, before, second, before)
            store(outcomes, (trial, tile * TILE), first)
            store(outcomes, (trial + 1, tile * TILE), second)
            first_sum += total(first)
            second_sum += total(second)
        if first_sum < least:
            best, least = trial, first_sum
        if trials > 1 and second_sum < least:
            best, least = trial + 1, second_sum

    for item in range(len(centre)):
        centre[item] = candidates[best, item]
    for student in range(len(nearest)):
        nearest[student] = outcomes[best, student]


@inner
def _draw(weights: Floats32, running: Floats, uniform: float) -> int:
    """An index in proportion to `weights`, whose running sums by tile are `running`."""
    target = uniform * running[-1]
    tile = 0
    while tile < len(running) - 1 and running[tile] <= target:
        tile += 1
    if tile:
        target -= running[tile - 1]
    for index in range(tile * TILE, (tile + 1) * TILE):
        target -= weights[index]
        if target < 0:
            return index
    return tile * TILE
