"""Carrying the names of clusters over an erasure, or to a new version of their method.

A name is kept under a hash of who is in its cluster. That changes with an erased student, and perhaps with
a few others whenever the analysis is redone. So each name waits, with its members, for the new result.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from cohortlens.service.schema import Analysis, Edit, Recipe, StoredResult, new_id
from core.clustering.result import Clustering, cluster_key
from core.registry import CLUSTERINGS
from core.results import Result

NAMES = "cluster-name"
WAITING = "waiting-cluster-name"
_LEAST_OVERLAP = 0.5


def keep_names(session: Session, class_id: str, *which: Any) -> None:
    """Before results are dropped, put their clusters' names in waiting. `which` narrows the analyses."""
    edits = session.scalars(select(Edit).filter_by(class_id=class_id, kind=NAMES))
    if not (names := {edit.target: edit.value for edit in edits}):
        return
    query = select(Recipe.id, StoredResult).where(
        Analysis.class_id == class_id,
        Recipe.id == Analysis.recipe_id,
        Recipe.method.in_([method.name for method in CLUSTERINGS]),
        StoredResult.analysis_id == Analysis.id,
        *which,
    )
    for recipe_id, stored in session.execute(query).all():
        try:
            result = Clustering.unpack(stored.summary, stored.arrays)
        except ValidationError:
            continue  # from a version with other fields: the names still follow clusters that stay the same
        for k, key, members in _clusters(result):
            if key in names:
                value = {
                    "recipe": recipe_id,
                    "k": k,
                    "key": key,
                    "name": names[key],
                    "members": sorted(members),
                }
                session.add(Edit(class_id=class_id, kind=WAITING, target=new_id(), value=value))


def restore_names(session: Session, recipe: Recipe, result: Result) -> None:
    """Give each waiting name to the cluster that is mostly the same students, if it has no other."""
    edits = session.scalars(
        select(Edit).where(Edit.class_id == recipe.class_id, Edit.kind.in_([NAMES, WAITING]))
    ).all()
    waiting = [edit for edit in edits if edit.kind == WAITING and edit.value["recipe"] == recipe.id]
    taken = {edit.target for edit in edits if edit.kind == NAMES}
    for k, key, members in _clusters(result) if waiting else ():
        for earlier in (edit.value for edit in waiting if edit.value["k"] == k):
            overlap = len(members.intersection(earlier["members"])) / len(members.union(earlier["members"]))
            if overlap > _LEAST_OVERLAP and key not in taken:
                taken.add(key)
                session.add(Edit(class_id=recipe.class_id, kind=NAMES, target=key, value=earlier["name"]))
    for edit in waiting:
        session.delete(edit)


def _clusters(result: Result) -> Iterator[tuple[int, str, set[str]]]:
    if isinstance(result, Clustering):
        for solution in result.solutions:
            for members in result.members(solution):
                yield solution.k, cluster_key(members), set(members)
