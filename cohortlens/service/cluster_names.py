"""Carrying the names of clusters over an erasure.

A name is kept under a hash of who is in its cluster. That changes with the erased student, and perhaps with
a few others once the analysis is redone. So each name waits, with its members, for the new result.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from cohortlens.service.schema import Edit, Recipe
from core.clustering.method import ClusteringMethod
from core.clustering.result import Clustering
from core.gradebook.model import Gradebook
from core.registry import find_method
from core.results import Result

NAMES = "cluster-name"
WAITING = "waiting-cluster-name"
_LEAST_OVERLAP = 0.5


def named_clusters(
    recipe: Recipe, book: Gradebook, result: Result, names: Mapping[str, str]
) -> list[dict[str, Any]]:
    """The values of the `WAITING` edits for a result."""
    return [
        {"recipe": recipe.id, "k": k, "key": key, "name": names[key], "members": sorted(members)}
        for k, key, members in _clusters(book, result)
        if key in names
    ]


def restore_names(session: Session, recipe: Recipe, book: Gradebook, result: Result) -> None:
    """Give each waiting name to the cluster that is mostly the same students, if it has no other."""
    edits = session.scalars(
        select(Edit).where(Edit.class_id == recipe.class_id, Edit.kind.in_([NAMES, WAITING]))
    ).all()
    waiting = [edit for edit in edits if edit.kind == WAITING and edit.value["recipe"] == recipe.id]
    taken = {edit.target for edit in edits if edit.kind == NAMES}
    for k, key, members in _clusters(book, result) if waiting else ():
        for earlier in (edit.value for edit in waiting if edit.value["k"] == k):
            overlap = len(members.intersection(earlier["members"])) / len(members.union(earlier["members"]))
            if overlap > _LEAST_OVERLAP and key not in taken:
                taken.add(key)
                session.add(Edit(class_id=recipe.class_id, kind=NAMES, target=key, value=earlier["name"]))
    for edit in waiting:
        session.delete(edit)


def _clusters(book: Gradebook, result: Result) -> Iterator[tuple[int, str, set[str]]]:
    from core.clustering.exploration import Exploration

    if isinstance(result, Clustering) and isinstance(find_method(result.recipe.method), ClusteringMethod):
        keys, prepared = np.array(book.student_keys, dtype=object), None
        for solution in result.solutions:
            exploration = Exploration(book, result, solution.k, prepared)
            prepared = exploration.prepared
            for cluster, key in enumerate(exploration.cluster_keys):
                yield solution.k, key, set(keys[solution.labels == cluster])
