"""The result of any clustering of students."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from core.results import Array, Keys, Result, SetAside, plain

# Criterion -> whether a higher value is better.
CRITERIA = {"bic": False, "aic": False, "silhouette": True}
_CURVE = ("k", "distortion", "log_likelihood", "bic", "aic", "silhouette", "baseline")
# A student whose firmness is below this is borderline.
BORDERLINE = 0.7
# What a verdict rests on: the spread within clusters, or the links of the neighbour graph between them.
Criterion = Literal["spread", "links"]


@dataclass(frozen=True)
class Comparison:
    """The share of the spread that k clusters account for, in the class and in its look-alikes.

    By the criterion of links, it is the share by which the k-th eigenvalue falls short of the next.
    Nine in ten look-alikes, of the kind that is harder to beat, lie between `low` and `high`.
    """

    k: int
    explained: float
    low: float
    typical: float
    high: float


@dataclass(frozen=True)
class Verdict:
    """Whether the class has distinct groups, by comparison with simulated classes that have none.

    It is about the class, whichever k was asked for. `groups` is how many were found, or 0.
    `comparison` runs from k = 1 to at least 8 where the class allows, and is empty if it was too small.
    """

    kind: Literal["groups", "no_sign", "too_few"]
    headline: str
    explanation: str
    look_alikes: int
    comparison: tuple[Comparison, ...]
    groups: int = 0
    criterion: Criterion = "spread"


@dataclass(frozen=True, eq=False)
class Solution:
    """The clusters for one k, numbered from the highest mean score down.

    `labels` has an entry for each student of the gradebook, -1 for one who was not placed.
    `baseline` is the distortion of k centres put on random students and never moved.
    `restarts` is how far each restart ended above the best one, as a share of it.
    `stability` is each cluster's mean best Jaccard overlap with the clusters of resampled classes, and
    `firmness` the share of those in which a student stayed with their cluster, NaN if not placed.
    `memberships`, `by_cluster` and `facts` are those of `method.Fit`, under the final numbers.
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
    stability: tuple[float, ...] = ()
    firmness: Array | None = None
    memberships: Array | None = None
    by_cluster: dict[str, Array] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)

    def steadiness(self) -> dict[str, Any]:
        """Stability and firmness as plain JSON values."""
        shares = None if self.firmness is None else self.firmness.tolist()
        return {
            "stability": list(self.stability),
            "firmness": shares and [None if math.isnan(share) else round(share, 3) for share in shares],
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering(Result):
    """A solution for each k that was tried. `k` is the suggested one.

    `split_by` is an attribute whose values had different work, so that each is best analysed alone.
    `method` is the one that did the work, and `reason` says why if it was picked automatically.
    `shared` holds its own arrays about all values of k.
    """

    method: str
    student_keys: Keys
    item_keys: tuple[str, ...]
    solutions: tuple[Solution, ...]
    k: int
    distinct_groups: bool | None = None
    verdict: Verdict | None = None
    set_aside: tuple[SetAside, ...] = ()
    split_by: str | None = None
    reason: str | None = None
    shared: dict[str, Array] = field(default_factory=dict)

    def members(self, solution: Solution) -> list[list[str]]:
        """The keys of each cluster's students."""
        keys = np.array(self.student_keys, dtype=object)
        return [keys[solution.labels == cluster].tolist() for cluster in range(solution.k)]

    def solution(self, k: int | None = None) -> Solution:
        """The solution for this k if it was tried, and otherwise the suggested one."""
        by_k = {solution.k: solution for solution in self.solutions}
        return by_k.get(k or self.k, by_k[self.k])

    def findings(self) -> dict[str, Any]:
        suggested, verdict = self.solution(), None
        if self.verdict:
            verdict = asdict(self.verdict) | {"comparison": list(map(asdict, self.verdict.comparison))}
        return {
            **{name: plain(values) for name, values in (self.shared | suggested.by_cluster).items()},
            "memberships": plain(suggested.memberships),
            "method": self.method,
            "reason": self.reason,
            "k": self.k,
            "labels": suggested.labels.tolist(),
            "sizes": list(suggested.sizes),
            "distinct_groups": self.distinct_groups,
            "verdict": verdict,
            **suggested.steadiness(),
            "curve": [
                {name: getattr(solution, name) for name in _CURVE} | solution.steadiness() | solution.facts
                for solution in self.solutions
            ],
            "best_k": {name: best_k(self.solutions, name) for name in CRITERIA},
            "student_keys": list(self.student_keys),
            "item_keys": list(self.item_keys),
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
            "split_by": self.split_by,
        }


def cluster_key(members: list[str]) -> str:
    """It depends only on who is in a cluster, so that its name can follow it."""
    return hashlib.sha256("\n".join(sorted(members)).encode()).hexdigest()[:24]


def best_k(solutions: Sequence[Solution], criterion: str) -> int | None:
    """The k that a criterion prefers, the smallest on a tie."""
    sign = -1 if CRITERIA[criterion] else 1
    values = ((getattr(solution, criterion), solution.k) for solution in solutions)
    return min(((sign * value, k) for value, k in values if value is not None), default=(0, None))[1]
