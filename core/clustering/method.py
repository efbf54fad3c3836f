"""What a clustering method declares. The k range, curves, profiles and downloads are then shared."""

from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Protocol, Self

from core.arrays import Floats, Labels
from core.clustering.result import Clustering
from core.gradebook.model import Gradebook
from core.method import Method
from core.options import Ks, Options, option
from core.progress import Listener, Report
from core.results import Result


class ClusteringOptions(Options):
    """What every clustering of students takes."""

    k: Ks = option(
        tuple(range(1, 9)),
        "Numbers of clusters",
        "A number, or a range to try, such as 2..8.",
        control="range",
    )

    def for_checks(self, seed: int) -> Self:
        """The options of the many repeat runs that the checks make. A method may lower its effort here."""
        return self.model_copy(update={"seed": seed})


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's answer for one k. Labels run from 0 to k - 1 in any order, with -1 for an outlier.

    `restarts` is how far each restart ended above the best one, as a share of it.
    """

    k: int
    labels: Labels
    distortion: float | None = None
    log_likelihood: float | None = None
    parameters: int = 0
    restarts: tuple[float, ...] = ()


class Sweep(Protocol):
    """Fits each k to a prepared matrix: centred columns, NaN for a blank, at least max(ks) distinct rows."""

    def __call__(self, matrix: Floats, ks: Sequence[int], options: Any, report: Report) -> list[Fit]: ...


@dataclass(frozen=True, kw_only=True)
class ClusteringMethod(Method):
    """`sweep` names a `Sweep` as "module:function".

    `replay`, for a method that can be stepped through, names a function of (matrix, k, options) that
    returns the starting centres and the labels after each round.
    """

    sweep: str
    replay: str | None = None
    result: type[Result] = Clustering

    def run(self, book: Gradebook, options: Any, progress: Listener) -> Clustering:
        from core.clustering.pipeline import cluster_students

        return cluster_students(self.recipe(book, options), resolve_name(self.sweep), book, options, progress)
