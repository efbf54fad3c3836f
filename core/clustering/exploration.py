"""One solution of a clustering, with all that is cheap to work out again and so is not stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.auto import options_used
from core.clustering.method import ClusteringMethod
from core.clustering.plane import Picture, Plane, centre_plane, centres_of, draw, item_plane, project
from core.clustering.profiles import Profiles, cluster_profiles
from core.clustering.result import Clustering, cluster_key
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared, filter_rows
from core.registry import find_method


@dataclass(frozen=True, eq=False)
class Step:
    """A moment in a method's run. `moved` counts the students who changed cluster in it."""

    centres: Floats
    labels: Labels
    moved: int


class Exploration:
    """The solution for `k`, or the suggested one, of a result that was made from `book`.

    `prepared` is the same for every k, so another exploration of the result can lend its own.
    """

    def __init__(
        self, book: Gradebook, result: Clustering, k: int | None = None, prepared: Prepared | None = None
    ) -> None:
        method = find_method(result.method)
        assert isinstance(method, ClusteringMethod)
        self.result, self.method = result, method
        self.options = options_used(method, result)
        self.solution = result.solution(k)
        self.prepared = prepared or method.prepare(book, self.options)
        self.book = self.prepared.book or book
        self.labels: Labels = self.solution.labels[self.prepared.rows]
        self.rows_in_filter = filter_rows(book, self.options.where)
        self.nbytes = self.prepared.matrix.nbytes

    @cached_property
    def profiles(self) -> Profiles:
        return cluster_profiles(self.book, self.prepared, self.solution)

    @cached_property
    def cluster_keys(self) -> tuple[str, ...]:
        return tuple(map(cluster_key, self.result.members(self.solution)))

    @property
    def noun(self) -> str:
        """A split of a class without distinct groups is into bands, not into kinds of learner."""
        return "Band" if self.result.distinct_groups is False and self.solution.k > 1 else "Cluster"

    @property
    def default_names(self) -> tuple[str, ...]:
        return tuple(f"{self.noun} {cluster + 1}" for cluster in range(self.solution.k))

    def axes(self, across: str | None, up: str | None) -> tuple[int, int] | None:
        """Columns of the prepared matrix for two item keys. If one is given, its neighbour is the other."""
        keys = self.result.item_keys
        if len(keys) < 2 or (across not in keys and up not in keys):
            return None
        first = keys.index(across) if across in keys else keys.index(up) - 1
        second = keys.index(up) if up in keys and up != across else first + 1
        return first % len(keys), second % len(keys)

    def picture(self, axes: tuple[int, int] | None = None, step: int | None = None) -> Picture:
        """On the best plane or on two columns of the prepared matrix; at the end or at one of `steps`."""
        matrix = self.prepared.matrix
        plane = item_plane(self.prepared, *axes) if axes else self.plane
        points = project(matrix, plane, self._centres, self.labels, fill_blanks=axes is None)
        if step is None:
            return draw(plane, points, self._centres, self.labels)
        moment = self.step(step)
        picture = draw(plane, points, moment.centres, moment.labels)
        return replace(picture, outside=np.zeros_like(picture.outside))

    @property
    def steps(self) -> int:
        """The start, and then an assignment and a refit for each round."""
        return 1 + 2 * len(self._run[1])

    def step(self, number: int) -> Step:
        start, rounds = self._run
        assigned, refitted = (number + 1) // 2, number // 2
        labels = rounds[assigned - 1] if assigned else np.full_like(self.labels, -1)
        centres = centres_of(self.prepared.matrix, rounds[refitted - 1], len(start)) if refitted else start
        moved = int((labels != rounds[assigned - 2]).sum()) if assigned > max(refitted, 1) else 0
        return Step(centres, labels, moved)

    @cached_property
    def _centres(self) -> Floats:
        return centres_of(self.prepared.matrix, self.labels, self.solution.k)

    @cached_property
    def plane(self) -> Plane:
        return centre_plane(self.prepared.matrix, self.labels, self.solution.k)

    @cached_property
    def _run(self) -> tuple[Floats, Labels]:
        """The method's replay, with its clusters numbered as in the solution."""
        assert self.method.replay
        start, rounds = resolve_name(self.method.replay)(self.prepared.matrix, self.solution.k, self.options)
        numbers = np.empty(self.solution.k, np.int32)
        numbers[rounds[-1]] = self.labels
        return start[np.argsort(numbers)].astype(float), numbers[rounds]
