"""The automatic choice of a clustering method, from the kinds of column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import Floats
from core.clustering.kmeans import KMEANS
from core.clustering.kprototypes import KPROTOTYPES
from core.clustering.lca import LCA
from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.clustering.result import Clustering
from core.clustering.sequences import SEQUENCES
from core.gradebook.model import Gradebook
from core.method import Method
from core.progress import Listener, Progress
from core.sampling import sample_rows
from core.two_marks import two_marks

_USUAL_RESTARTS = 20
_FEW_STUDENTS = 8
_EVENTS_FOR_ORDER = 8  # for each student, on average
_STUDENTS_FOR_CODES = 100
_CODES = np.arange(1, 8)


class AutoOptions(ClusteringOptions):
    """The chosen method keeps its own defaults for all else."""

    restarts: int = restarts_option(_USUAL_RESTARTS)


@dataclass(frozen=True, kw_only=True)
class AutomaticMethod(Method):
    """Runs the method that fits. The result names it, and says why."""

    def run(self, book: Gradebook, options: AutoOptions, progress: Listener) -> Clustering:
        method, reason = choose(book, options)
        recipe = self.recipe(book, options)

        def signed(result: Clustering) -> Clustering:
            return replace(result, recipe=recipe, reason=reason)

        def relay(update: Progress) -> None:
            partial = update.partial
            progress(replace(update, partial=signed(partial)) if isinstance(partial, Clustering) else update)

        return signed(method.run(book, _handed_on(method, recipe.options), relay))


def options_used(method: Method, result: Clustering) -> Any:
    """The options with which `method` made a result, whether it was asked for or picked."""
    values = result.recipe.options
    return _handed_on(method, values) if result.reason else method.parse_known(values)


def _handed_on(method: Method, values: Mapping[str, Any]) -> Any:
    """Attributes such as gender never form clusters unasked."""
    kept = {name: value for name, value in values.items() if (name, value) != ("restarts", _USUAL_RESTARTS)}
    return method.parse_known(kept | {"attributes": []})


def choose(book: Gradebook, options: ClusteringOptions) -> tuple[ClusteringMethod, str]:
    """A method, and the reason for it."""
    from core.gradebook.preparation import chosen_columns

    if options.factors:
        return KMEANS, "Factor scores lie on a scale, which k-means compares directly."
    columns = chosen_columns(book.items, options.items)
    kinds = np.array([book.items[column].kind for column in columns])
    events = book.events if len(columns) > 1 and (kinds == "counts").all() else None
    if events and events.marks is None and len(events.students) >= _EVENTS_FOR_ORDER * len(book.students):
        return (
            SEQUENCES,
            "This is an activity log, so students are grouped by the order of what they do.",
        )
    categories = kinds == "categories"
    marks = book.scores[np.ix_(sample_rows(len(book.students), 500), columns[~categories])]
    # With a handful of students, any marks have only two values.
    two_valued = len(marks) >= _FEW_STUDENTS and two_marks(marks).all()
    if len(columns) > 2 and (two_valued or (categories | (kinds == "binary")).all()):
        what = "holds categories" if categories.any() else "has two outcomes, such as right and wrong"
        return LCA, f"Every item {what}, which is what latent classes are made for."
    # A maximum, or words on a scale, state that the numbers are in order.
    bare = (kinds == "marks").all() and not any(book.items[column].max_points for column in columns)
    if bare and _codes_in_no_order(marks):
        return LCA, "The items' numbers behave like codes in no order, which latent classes can compare."
    if categories.any():
        return KPROTOTYPES, "Some items hold categories, which k-prototypes can set beside marks."
    return KMEANS, "The items are marks on a scale, which k-means compares directly."


def _codes_in_no_order(marks: Floats) -> bool:
    """Whether every item is a few numbers from 1 up, whose order says little about the other items.

    With marks or ratings, a straight line accounts for nearly all that one item's value says about another.
    """
    students, items = marks.shape
    if students < _STUDENTS_FOR_CODES or items < 3 or not (np.isin(marks, _CODES) | np.isnan(marks)).all():
        return False
    scores = np.ma.masked_invalid(marks).anom(axis=0).filled(0)
    scores /= np.maximum(scores.std(axis=0), 1e-9)
    straight = bent = chance = 0.0
    for item in np.flatnonzero(scores.any(axis=0)).tolist():
        given = marks[:, item, None] == _CODES
        others, counts = np.delete(scores, item, axis=1), given.sum(axis=0)
        along = ((scores[:, item] @ others) ** 2).sum() / students
        straight += along
        bent += ((given.T @ others) ** 2 / np.maximum(counts, 1)[:, None]).sum() - along
        chance += (np.count_nonzero(counts) - 2) * (items - 1)
    return bool(bent - chance > max(straight / 2, chance, items))


AUTO = AutomaticMethod(
    name="auto",
    title="Automatic",
    summary="Picks the clustering method that fits the kinds of column, and says why.",
    options=AutoOptions,
    result=Clustering,
    version=1 + sum(method.version for method in (KMEANS, KPROTOTYPES, LCA, SEQUENCES)),
)
