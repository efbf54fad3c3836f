"""The result of any clustering of students."""

from dataclasses import dataclass
from typing import Any

from core.results import Array, Keys, Result, SetAside

# Criterion -> whether a higher value is better.
CRITERIA = {"bic": False, "aic": False, "silhouette": True}
_CURVE = ("k", "distortion", "log_likelihood", "bic", "aic", "silhouette", "baseline")


@dataclass(frozen=True, eq=False)
class Solution:
    """The clusters for one k, numbered from the highest mean score down.

    `labels` has an entry for each student of the gradebook, -1 for one who was not placed.
    `baseline` is the distortion of k centres put on random students and never moved.
    `restarts` is how far each restart ended above the best one, as a share of it.
    A statistic that does not apply, or cannot be computed, is None.
    """

    k: int
    labels: Array
    sizes: tuple[int, ...]
    distortion: float | None = None
    log_likelihood: float | None = None
    bic: float | None = None
    aic: float | None = None
    silhouette: float | None = None
    baseline: float | None = None
    restarts: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering(Result):
    """A solution for each k that was tried. `k` is the suggested one."""

    student_keys: Keys
    item_keys: tuple[str, ...]
    solutions: tuple[Solution, ...]
    k: int
    distinct_groups: bool | None = None
    set_aside: tuple[SetAside, ...] = ()

    def solution(self, k: int | None = None) -> Solution:
        """The solution for this k if it was tried, and otherwise the suggested one."""
        by_k = {solution.k: solution for solution in self.solutions}
        return by_k.get(k or self.k, by_k[self.k])

    def findings(self) -> dict[str, Any]:
        suggested = self.solution()
        return {
            "k": self.k,
            "labels": suggested.labels.tolist(),
            "sizes": list(suggested.sizes),
            "distinct_groups": self.distinct_groups,
            "curve": [{name: getattr(solution, name) for name in _CURVE} for solution in self.solutions],
            "best_k": {name: best_k(self.solutions, name) for name in CRITERIA},
            "student_keys": list(self.student_keys),
            "item_keys": list(self.item_keys),
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }


def best_k(solutions: tuple[Solution, ...], criterion: str) -> int | None:
    """The k that a criterion prefers, the smallest on a tie."""
    sign = -1 if CRITERIA[criterion] else 1
    values = ((getattr(solution, criterion), solution.k) for solution in solutions)
    return min(((sign * value, k) for value, k in values if value is not None), default=(0, None))[1]
