"""The groupings that can be compared, and how each is got.

A choice is `method/<name>`, `analysis/<id>`, `column/<heading>`, or `class/<id>` for the other side's
clustering, run on another class.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cohortlens.pages.clusters.views import open_view
from cohortlens.pages.compare.columns import (
    choice_groups,
    column_choices,
    usual_column,
    with_totals,
)
from cohortlens.pages.visit import Visit, options_in_sight, workspace
from cohortlens.service.analyses import Opened
from cohortlens.service.schema import Revision
from cohortlens.service.store import NotFoundError
from core.arrays import Ints
from core.classroom.groupings import Grouping, from_column, places_in
from core.classroom.guided.result import Guided
from core.classroom.recipes import described, fitted
from core.clustering.result import Clustering
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.registry import CLUSTERINGS, find_method

_CLUSTERINGS = {method.name: method for method in CLUSTERINGS}
_MOST_EARLIER = 30
_QUICK_TREE = 10_000  # students; the time of a dendrogram grows with their square
_CLASSES_LOOKED_AT = 3  # for the same students: each has to be read


@dataclass(frozen=True)
class Side:
    """`grouping` is None while its analysis, `opened`, has no result. It `takes_k` if k can be chosen."""

    grouping: Grouping | None
    opened: Opened | None = None
    takes_k: bool = True


def choices(visit: Visit) -> list[dict[str, Any]]:
    """Groups of choices for a `dmc.Select`."""
    space = workspace()
    earlier = [
        (
            f"analysis/{analysis.id}",
            (recipe.name or described(find_method(recipe.method), options_in_sight(recipe)))
            + (
                ""
                if analysis.revision_id == visit.revision.id
                else f" (data as of {analysis.created_at:%d %b})"
            ),
        )
        for analysis, recipe in space.analyses.listed(visit.group.id)
        if analysis.state == "done" and issubclass(find_method(recipe.method).result, Clustering)
    ]
    methods = {f"method/{name}": method.title for name, method in _CLUSTERINGS.items()}
    others = {
        f"class/{group.id}": group.name for group, _ in space.classes.listed() if group.id != visit.group.id
    }
    return [
        *choice_groups({"Clusters by a method": methods}),
        *column_choices(visit),
        *choice_groups(
            {"The same students in another class": others, "Earlier analyses": dict(earlier[:_MOST_EARLIER])}
        ),
    ]


def usual_first(visit: Visit) -> str:
    """What the Clusters page shows."""
    recipe = workspace().analyses.last_recipe(visit.group.id, _CLUSTERINGS)
    return f"method/{recipe.method if recipe else next(iter(_CLUSTERINGS))}"


def usual_second(visit: Visit, first: str) -> str:
    """Another upload of the same students, or else a column, or else another method."""
    classes = workspace().classes
    others = [(group, revision) for group, revision in classes.listed() if group.id != visit.group.id]
    for group, revision in others[:_CLASSES_LOOKED_AT]:
        book = classes.contents(revision).outcome
        simulated = group.example or visit.group.example
        if (
            isinstance(book, Gradebook)
            and not simulated
            and (_places(visit, revision, book) >= 0).mean() > 0.5
        ):
            return f"class/{group.id}"
    other = "method/hierarchical" if len(visit.contents.book.students) <= _QUICK_TREE else "method/gmm"
    return usual_column(visit) or ("method/kmeans" if first == other else other)


def both_sides(visit: Visit, picks: list[tuple[str, int | None]]) -> list[Side]:
    """From a choice and a k for each. Whatever has not been run yet is started."""
    here = {
        at: _side(visit, *pick, None) for at, pick in enumerate(picks) if not pick[0].startswith("class/")
    }
    return [here.get(at) or _side(visit, *pick, here.get(1 - at)) for at, pick in enumerate(picks)]


def start_usual(visit: Visit, method: str) -> str:
    """The analysis of a method with the settings that it last had in this class, under today's filter."""
    recipe = workspace().analyses.last_recipe(visit.group.id, [method])
    options, _ = fitted(recipe.options if recipe else {}, visit.contents.book)
    return _start(visit.revision, method, options | {"where": visit.where()})


def _side(visit: Visit, choice: str, k: int | None, beside: Side | None) -> Side:
    space, (kind, _, name) = workspace(), choice.partition("/")
    if kind == "column":
        grouping = from_column(with_totals(visit), name, k)
        return Side(grouping, takes_k=grouping.banded)
    if kind == "class":
        revision = space.classes.get(name)[1]
        usual = usual_first(visit).removeprefix("method/")
        model = beside.opened if beside and beside.opened else space.analyses.open(start_usual(visit, usual))
        options, _ = fitted(model.recipe.options, space.classes.contents(revision).book)
        analysis_id = _start(revision, model.recipe.method, options)
        k = k or (len(beside.grouping.names) if beside and beside.opened and beside.grouping else None)
    else:
        analysis_id = start_usual(visit, name) if kind == "method" and name in _CLUSTERINGS else name

    opened = space.analyses.open(analysis_id)
    method, options = opened.recipe.method, opened.recipe.options
    if not issubclass(find_method(method).result, Clustering):
        raise NotFoundError
    takes_k = method in _CLUSTERINGS
    if takes_k and k and k not in options["k"]:
        analysis_id = _start(opened.revision, method, options | {"k": k})
    opened = space.analyses.open(analysis_id, wait=True)
    return Side(_clusters(visit, opened, k), opened, takes_k)


def _start(revision: Revision, method: str, options: dict[str, Any]) -> str:
    """What is run only to be compared must not become what the Clusters page opens with."""
    return workspace().analyses.submit(
        revision, method, find_method(method).parse_known(options), remember=False
    )


def _clusters(visit: Visit, opened: Opened, k: int | None) -> Grouping | None:
    """Under the names that the teacher gave them, for the students of the class that is visited."""
    title = find_method(opened.recipe.method).title
    if isinstance(opened.result, Guided):
        solution, names = opened.result.solution(), opened.result.cluster_names
    elif view := open_view(opened.analysis.id, k, for_page=False):
        solution, names, title = view.exploration.solution, view.names, view.exploration.method.title
        if k and solution.k != k:
            raise InputError(f"{title} cannot make {k} clusters here. Choose another number of groups.")
    else:
        return None
    grouping = Grouping(title, solution.labels.astype(np.int64), names)
    if opened.revision.id == visit.revision.id:
        return grouping
    group, _ = workspace().classes.get(opened.analysis.class_id)
    source = "earlier data" if group.id == visit.group.id else group.name
    return replace(grouping.carried(_places(visit, opened.revision, opened.book)), title=f"{source}: {title}")


def _places(visit: Visit, revision: Revision, book: Gradebook) -> Ints:
    """For each student of the class that is visited, their row in another revision's `book`, or -1."""

    def find() -> Ints:
        if revision.class_id != visit.group.id:
            return places_in(book, visit.contents.book)
        rows = {key: row for row, key in enumerate(book.student_keys)}
        by_key = np.array([rows.get(key, -1) for key in visit.contents.book.student_keys])
        return by_key if by_key.max() >= 0 else places_in(book, visit.contents.book)

    return workspace().memory.get(("places", visit.revision.id, revision.id), find)
