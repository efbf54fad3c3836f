"""What a clustering method declares. The k range, curves, profiles and downloads are then shared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from numpy.typing import NDArray

from core.arrays import Floats, Labels
from core.clustering.result import Clustering, Solution, Verdict
from core.gradebook.model import Gradebook
from core.limits import MAX_K
from core.method import Method
from core.options import Ks, Options, option
from core.progress import Listener, Report
from core.results import Result

if TYPE_CHECKING:
    from core.gradebook.preparation import Prepared


def restarts_option(usual: int) -> Any:
    """The option `restarts`, with a method's own default."""
    return option(usual, "Restarts", "How many random starts to try. The best is kept.", ge=1, le=1000)


class ClusteringOptions(Options):
    """What every clustering of students takes."""

    check_restarts: ClassVar[int] = 4  # in each of the many repeat runs that the checks make

    k: Ks = option(
        tuple(range(1, 9)),
        "Numbers of clusters",
        "A number, or a range to try, such as 2..8.",
        control="range",
    )
    factors: int = option(
        0,
        "Cluster on factors",
        "Use this many factor scores in place of the marks. 0 uses the marks.",
        ge=0,
        le=MAX_K,
    )
    restarts: int = option(
        1, "Restarts", "No effect: this method has no random start.", "hidden", ge=1, le=1000
    )

    def for_checks(self, seed: int) -> Self:
        """The options of one of the checks' repeat runs."""
        return self.model_copy(update={"seed": seed, "restarts": self.check_restarts})


@dataclass(frozen=True, eq=False)
class Fit:
    """A method's answer for one k. Labels run from 0 to k - 1 in any order, with -1 for an outlier.

    `restarts` is how far each restart ended above the best one, as a share of it.
    `memberships` has a row a student and a column a cluster. Each array of `by_cluster` has a row a cluster.
    `facts` are plain JSON values that join this k's point of the curve. `shared` arrays and `cautions` are
    about the whole sweep, and any of its fits may carry them.
    """

    k: int
    labels: Labels
    distortion: float | None = None
    log_likelihood: float | None = None
    parameters: int = 0
    restarts: tuple[float, ...] = ()
    memberships: NDArray[Any] | None = None
    by_cluster: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    shared: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    cautions: tuple[str, ...] = ()


class Sweep(Protocol):
    """Fits each k to a prepared matrix: centred columns, NaN for a blank, at least max(ks) distinct rows."""

    def __call__(self, matrix: Floats, ks: Sequence[int], options: Any, report: Report) -> list[Fit]: ...


class Quick(Protocol):
    """A row of labels for each k and nothing else, for a resampled or simulated class of a few thousand."""

    def __call__(self, matrix: Floats, ks: Sequence[int], options: Any) -> Labels: ...


class Judge(Protocol):
    """Gives the verdict on a plan's matrix, and the k to show among those of its solutions."""

    def __call__(
        self, matrix: Floats, solutions: Sequence[Solution], options: Any, report: Report
    ) -> tuple[Verdict, int]: ...


class Chooser(Protocol):
    """Suggests a k cheaply, before or without the checks."""

    def __call__(self, solutions: Sequence[Solution]) -> int: ...


@dataclass(frozen=True, eq=False)
class Plan:
    """How a method clusters one class. `matrix` has a row for each prepared student.

    Without a `judge`, k-means probes the prepared marks for groups. Without a `chooser`, BIC suggests k.
    Clusters are `compact` if a student who was left out of a run belongs with its nearest centre.
    """

    matrix: Floats
    sweep: Sweep
    quick: Quick
    judge: Judge | None = None
    chooser: Chooser | None = None
    compact: bool = True


@dataclass(frozen=True, kw_only=True)
class ClusteringMethod(Method):
    """`plan` names, as "module:function", a function of (book, prepared, options) that returns a `Plan`.

    With `categories`, items that hold categories are prepared too.

    `replay`, for a method that can be stepped through, names a function of (matrix, k, options) that
    returns the starting centres and the labels after each round.
    """

    plan: str
    categories: bool = False
    replay: str | None = None
    result: type[Result] = Clustering

    def prepare(self, book: Gradebook, options: Any) -> Prepared:
        """The students and the matrix that the plan, the profiles and the map start from."""
        from core.gradebook.preparation import prepare

        if not options.factors:
            return prepare(book, options, self.categories)
        from core.clustering.on_factors import on_factors

        return on_factors(book, prepare(book, options), options.factors, options.seed)

    def run(self, book: Gradebook, options: Any, progress: Listener) -> Clustering:
        from core.clustering.pipeline import cluster_students

        return cluster_students(self, book, options, progress)
