"""A clustering laid flat: students and centres on a plane, with the centres' Voronoi cells."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Labels, Mask
from core.clustering.profiles import cluster_means
from core.gradebook.preparation import Prepared


@dataclass(frozen=True, eq=False)
class Plane:
    """`basis` is (items, 2), with orthonormal columns, or a zero column where there is one item.

    A point is drawn at `point * stretch + origin`, which puts two chosen items back in their own units.
    """

    basis: Floats
    stretch: Floats
    origin: Floats


@dataclass(frozen=True, eq=False)
class Picture:
    """Positions as they are drawn. A cell is a polygon, empty for a centre that another one hides.

    `outside` marks the students who lie in another cluster's cell, and `unseen` those who have no position.
    """

    points: Floats
    centres: Floats
    cells: tuple[Floats, ...]
    labels: Labels
    outside: Mask
    unseen: Mask
    box: Floats  # the lower corner and the upper one


def centres_of(matrix: Floats, labels: Labels, k: int) -> Floats:
    """Cluster means. On an item that none of its members has, a cluster takes the class's mean."""
    return np.nan_to_num(cluster_means(matrix, labels, k)[0])


def centre_plane(matrix: Floats, labels: Labels, k: int) -> Plane:
    """The plane that best fits the centres. It holds up to three of them, so that their cells are exact.

    A direction that the centres leave open goes to the students' largest remaining spread.
    """
    centres = centres_of(matrix, labels, k)
    directions = _leading_directions(centres - centres.mean(axis=0), 2)
    if len(directions) < 2:
        rest = np.nan_to_num(matrix[:: len(matrix) // 2000 + 1])
        rest -= rest @ directions.T @ directions
        directions = np.vstack([directions, _leading_directions(rest, 2 - len(directions))])
    basis = np.zeros((matrix.shape[1], 2))
    basis[:, : len(directions)] = directions.T
    # Higher marks lie to the right, and the same class always draws the same way up.
    basis[:, 0] *= 1 if basis[:, 0].sum() >= 0 else -1
    basis[:, 1] *= 1 if basis[np.abs(basis[:, 1]).round(6).argmax(), 1] >= 0 else -1
    return Plane(basis, np.ones(2), np.zeros(2))


def item_plane(prepared: Prepared, across: int, up: int) -> Plane:
    """The plane of two different columns of the prepared matrix."""
    basis = np.zeros((len(prepared.columns), 2))
    basis[across, 0] = basis[up, 1] = 1
    return Plane(basis, prepared.spread[[across, up]], prepared.centre[[across, up]])


def project(matrix: Floats, plane: Plane, centres: Floats, labels: Labels, fill_blanks: bool) -> Floats:
    """Students on the plane. With `fill_blanks` a blank is drawn at the mean of the student's cluster.

    That leaves their distance to it as it was and can only lengthen the others, so they stay in its cell.
    """
    used = plane.basis.any(axis=1)
    values = matrix[:, used]
    if fill_blanks:
        values = np.where(np.isnan(values), centres[:, used][labels], values)
    return values @ plane.basis[used]


def draw(plane: Plane, points: Floats, centres: Floats, labels: Labels) -> Picture:
    """The picture of projected `points` around `centres`, which are still in the prepared matrix's space."""
    sites = centres @ plane.basis
    unseen = np.isnan(points.sum(axis=1))
    everything = np.vstack([points[~unseen], sites])
    low, high = everything.min(axis=0), everything.max(axis=0)
    margin = np.where(high - low > 1e-9, 0.08 * (high - low), 1.0)
    box = np.array([low - margin, high + margin])

    squares = ((points[:, None] - sites) ** 2).sum(axis=2)
    own = squares[np.arange(len(points)), labels]
    outside = (labels >= 0) & (own > squares.min(axis=1) * (1 + 1e-4) + 1e-9)

    def drawn(values: Floats) -> Floats:
        return values * plane.stretch + plane.origin

    cells = tuple(drawn(cell) for cell in voronoi_cells(sites, box))
    return Picture(drawn(points), drawn(sites), cells, labels, outside, unseen, drawn(box))


def voronoi_cells(sites: Floats, box: Floats) -> list[Floats]:
    """Each site's cell within a box.

    SciPy's Voronoi leaves the outer cells open, and fails on two sites or on sites in a line: both are
    everyday cases here. Cutting the box by each bisector has no such cases.
    """
    (left, bottom), (right, top) = box
    cells = []
    for site in sites:
        cell = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        for other in sites:
            cell = _cut(cell, (cell - (site + other) / 2) @ (other - site))
        cells.append(cell)
    return cells


def _cut(polygon: Floats, excess: Floats) -> Floats:
    """The part of a convex polygon where a linear function, `excess` at its corners, is at most zero."""
    if (excess <= 0).all():
        return polygon
    corners = []
    for this in range(len(polygon)):
        before = this - 1
        if (excess[before] > 0) != (excess[this] > 0):
            share = excess[before] / (excess[before] - excess[this])
            corners.append(polygon[before] + share * (polygon[this] - polygon[before]))
        if excess[this] <= 0:
            corners.append(polygon[this])
    return np.array(corners).reshape(-1, 2)


def _leading_directions(values: Floats, most: int) -> Floats:
    _, strengths, directions = np.linalg.svd(values, full_matrices=False)
    return directions[strengths > max(strengths[0] * 1e-7, 1e-9)][:most]
