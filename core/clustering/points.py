"""Students as points, laid out for fast squared distances over the cells that each one has."""

from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats, Floats32, Ints
from core.kernels import inner, kernel
from core.lanes import filled, if_less, load, store, total
from core.threads import over_rows

TILE = 32  # students measured at once
STEP = 8  # items handled at once along a row
FAR = np.float32(3e38)


class Points(NamedTuple):
    """The same values twice, with NaN for a blank.

    `rows` is (students, items padded with zeros to a multiple of STEP).
    `tiles` is (tiles, items + 1, TILE): TILE students side by side, then their squared lengths. The last
    tile's spare lanes repeat the last student.
    `cellwise` measures cell by cell, as blanks need. Otherwise distances come from dot products, which is
    twice as fast but resolves only about a millionth of a point's squared length.
    """

    rows: Floats32
    tiles: Floats32
    cellwise: bool


def as_points(matrix: Floats) -> Points:
    """Lay out a prepared matrix. Its columns are centred, which is what lets float32 hold it."""
    students, items = matrix.shape
    width, tiles = -(-items // STEP) * STEP, -(-students // TILE)
    # NumPy gets large blocks several times faster than Numba, but does not align them for vector loads.
    in_tiles = tiles * (items + 1) * TILE
    block = np.empty(in_tiles + students * width + 16, np.float32)
    block = block[-block.ctypes.data % 64 // 4 :]
    rows = block[in_tiles : in_tiles + students * width].reshape(students, width)
    points = Points(rows, block[:in_tiles].reshape(tiles, items + 1, TILE), False)
    blanks = over_rows(lambda start, end: _fill(matrix, points, start, end), *matrix.shape)
    return Points(points.rows, points.tiles, any(blanks))


@kernel
def _fill(matrix: Floats, points: Points, start: int, end: int) -> int:
    """Copy some rows, and count their blanks."""
    blanks = 0
    for student in range(start, end):
        source, row = matrix[student], points.rows[student]
        store(row, (len(row) - STEP,), filled(0.0, STEP))
        for item in range(len(source)):
            row[item] = source[item]
            blanks += np.isnan(source[item])
        _finish_row(points, student)
    return blanks


@kernel
def subset(points: Points, members: Ints) -> Points:
    """A compact copy of some of the points."""
    rows = np.empty((len(members), points.rows.shape[1]), np.float32)
    tiles = np.empty((-(-len(members) // TILE), points.tiles.shape[1], TILE), np.float32)
    copy = Points(rows, tiles, points.cellwise)
    for place in range(len(members)):
        for item in range(0, points.rows.shape[1], STEP):
            store(copy.rows, (place, item), load(points.rows, (members[place], item), STEP))
        _finish_row(copy, place)
    return copy


@kernel
def distances(points: Points, centres: Floats32) -> Floats32:
    """Squared distances, a row a centre and a column a student. Centres are as wide as `points.rows`."""
    table = np.empty((len(centres), len(points.tiles) * TILE), np.float32)
    for tile in range(len(points.tiles)):
        for first in range(0, len(centres), 2):
            second = min(first + 1, len(centres) - 1)
            to_first, to_second = tile_distances(points, tile, centres[first], centres[second])
            store(table, (first, tile * TILE), to_first)
            store(table, (second, tile * TILE), to_second)
    return table[:, : len(points.rows)]


@inner
def _finish_row(points: Points, student: int) -> None:
    """Copy a row into its tile."""
    row, tile = points.rows[student], points.tiles[student // TILE]
    length, items = _squared_length(row), len(tile) - 1
    for lane in range(student % TILE, TILE if student == len(points.rows) - 1 else student % TILE + 1):
        for item in range(items):
            tile[item, lane] = row[item]
        tile[items, lane] = length


@inner
def _squared_length(row: Floats32) -> Any:
    running = filled(0.0, STEP)
    for item in range(0, len(row), STEP):
        values = load(row, (item,), STEP)
        running = running + values * values
    return total(running)


@inner
def tile_distances(points: Points, tile: int, first: Floats32, second: Floats32) -> tuple[Any, Any]:
    """Squared distances from a tile's students to two centres: two fill the processor's registers."""
    tiles, items = points.tiles, points.tiles.shape[1] - 1
    to_first = to_second = filled(0.0, TILE)
    if points.cellwise:
        for item in range(items):
            values = load(tiles, (tile, item, 0), TILE)
            to_first = add_unless_blank(to_first, values - first[item], values - first[item])
            to_second = add_unless_blank(to_second, values - second[item], values - second[item])
        return to_first, to_second

    for item in range(items):
        values = load(tiles, (tile, item, 0), TILE)
        to_first = to_first + values * first[item]
        to_second = to_second + values * second[item]
    lengths = load(tiles, (tile, items, 0), TILE)
    to_first = lengths + _squared_length(first) - to_first * 2.0
    to_second = lengths + _squared_length(second) - to_second * 2.0
    return if_less(to_first, 0.0, 0.0, to_first), if_less(to_second, 0.0, 0.0, to_second)


@inner
def tile_nearest(points: Points, tile: int, centres: Floats32, k: int) -> Any:
    """The nearest of the first k centres to each student of a tile."""
    least, nearest = filled(FAR, TILE), filled(0.0, TILE)
    for first in range(0, k, 2):
        second = min(first + 1, k - 1)
        to_first, to_second = tile_distances(points, tile, centres[first], centres[second])
        nearest = if_less(to_first, least, first, nearest)
        least = if_less(to_first, least, to_first, least)
        nearest = if_less(to_second, least, second, nearest)
        least = if_less(to_second, least, to_second, least)
    return nearest


@inner
def add_unless_blank(running: Any, left: Any, right: Any) -> Any:
    """Add a product that is never negative. A blank makes it NaN, which loses the comparison."""
    grown = running + left * right
    return if_less(running, grown, grown, running)
