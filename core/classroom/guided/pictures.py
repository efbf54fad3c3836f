"""A guided clustering laid flat, before and after the stretch."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.classroom.guided import GuidedOptions
from core.classroom.guided.analysis import labelled_marks
from core.classroom.guided.result import Guided
from core.classroom.guided.stretch import stretched
from core.clustering.plane import Picture, centre_plane, centres_of, draw
from core.filling import filled
from core.gradebook.model import Gradebook
from core.sampling import sample_rows

MOST_POINTS = 1_500


@dataclass(frozen=True, eq=False)
class Pictures:
    """Of the students in `rows` of the gradebook, a sample in a large class.

    `marks` are theirs, scaled, in `columns` of the gradebook.
    """

    rows: Ints
    before: Picture
    after: Picture
    columns: Ints
    marks: Floats

    def leading(self, picture: Picture) -> list[tuple[int, bool]]:
        """For each axis, the column that follows it most closely, and whether it rises along it."""
        marks, points = self.marks - self.marks.mean(axis=0), picture.points - picture.points.mean(axis=0)
        ties = points.T @ marks / (np.linalg.norm(marks, axis=0) + 1e-12)
        return [
            (int(self.columns[at]), bool(ties[way, at] > 0)) for way, at in enumerate(abs(ties).argmax(1))
        ]


def pictures(book: Gradebook, result: Guided) -> Pictures:
    """Each on the plane that best fits its clusters' centres."""
    _, prepared = labelled_marks(book, GuidedOptions.parse(result.recipe.options))
    whole, drawn = filled(prepared.matrix), sample_rows(len(prepared.rows), MOST_POINTS)

    def picture(matrix: Floats, labels: Ints) -> Picture:
        clusters = labels[prepared.rows].astype(np.int32)
        plane, centres = centre_plane(matrix, clusters, result.k), centres_of(matrix, clusters, result.k)
        return draw(plane, matrix[drawn] @ plane.basis, centres, clusters[drawn])

    before = picture(whole, result.plain_labels)
    after = picture(stretched(whole, whole, result.stretch), result.solution().labels)
    return Pictures(prepared.rows[drawn], before, after, prepared.columns, whole[drawn])
