import numpy as np
import pytest

import core
from core.clustering.plane import centre_plane, centres_of, draw, item_plane, project, voronoi_cells
from core.gradebook.frames import from_frame
from core.gradebook.preparation import prepare
from core.options import Options


def clustered(seed, k, items=7, blanks=0.0):
    generator = np.random.default_rng(seed)
    scores = generator.normal(60, 12, size=(70, items))
    scores[generator.random(scores.shape) < blanks] = np.nan
    prepared = prepare(from_frame(scores), Options())
    labels = core.analyse(scores, "kmeans", k=k, checks=False).solution().labels[prepared.rows]
    return scores, prepared, labels, centres_of(prepared.matrix, labels, k)


def picture_of(seed, k, **shape):
    _, prepared, labels, centres = clustered(seed, k, **shape)
    plane = centre_plane(prepared.matrix, labels, k)
    return draw(plane, project(prepared.matrix, plane, centres, labels, fill_blanks=True), centres, labels)


def inside(polygon, point):
    edges, reaches = np.roll(polygon, -1, axis=0) - polygon, point - polygon
    return (edges[:, 0] * reaches[:, 1] - edges[:, 1] * reaches[:, 0] >= -1e-9).all()


@pytest.mark.parametrize("shape", [{}, {"blanks": 0.15}, {"items": 1}, {"items": 2}])
@pytest.mark.parametrize("k", [1, 2, 3])
def test_cells_are_exact_up_to_three_clusters(k, shape):
    picture = picture_of(k, k, **shape)
    assert not picture.outside.any()
    assert all(
        inside(picture.cells[c], point) for c, point in zip(picture.labels, picture.points, strict=True)
    )


def test_students_outside_their_cell_are_marked():
    picture = picture_of(0, 6)
    expected = [not inside(picture.cells[c], p) for c, p in zip(picture.labels, picture.points, strict=True)]
    assert any(expected)
    assert picture.outside.tolist() == expected


@pytest.mark.parametrize("in_line", [False, True])
@pytest.mark.parametrize("count", [2, 3, 9])
def test_a_cell_holds_the_places_nearest_its_site(count, in_line):
    generator = np.random.default_rng(count)
    sites = generator.random((count, 2)) * [1, not in_line]
    cells = voronoi_cells(sites, np.array([[-1.0, -1], [2, 2]]))
    for place in generator.uniform(-1, 2, (200, 2)):
        nearest = ((sites - place) ** 2).sum(axis=1).argmin()
        assert [inside(cell, place) for cell in cells] == [site == nearest for site in range(count)]


def test_two_items_are_drawn_in_their_own_units_and_a_blank_has_no_place():
    scores, prepared, labels, centres = clustered(0, 3, blanks=0.1)
    plane = item_plane(prepared, 4, 1)
    picture = draw(
        plane, project(prepared.matrix, plane, centres, labels, fill_blanks=False), centres, labels
    )
    marks = scores[prepared.rows][:, [4, 1]]
    assert picture.unseen.tolist() == np.isnan(marks).any(axis=1).tolist()
    assert picture.points[~picture.unseen] == pytest.approx(marks[~picture.unseen])
