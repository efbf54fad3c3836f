"""What a comparison declares, and the usual ways of scoring one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.arrays import Floats

CLASS = 300  # students, up to whom the target is ten times the peer rather than twice


@dataclass(frozen=True)
class InR:
    """An expression in R that gives numbers, from the data frame `x` and the options as variables."""

    packages: tuple[str, ...]
    code: str


@dataclass(frozen=True)
class Peer:
    """`work` takes the table, and as keywords the options that Cohortlens got.

    `targets` overrules the usual ratio at some sizes, and None means that there is none.
    """

    name: str
    work: Callable[..., Any] | InR
    targets: Mapping[str, float] | None = field(default_factory=dict)
    most_students: float = np.inf


class Answers(NamedTuple):
    table: Any
    ours: Any
    theirs: Any
    seed: int


class Quality(NamedTuple):
    """`shortfall` is in units of what is allowed, so above 1 is a miss."""

    text: str
    shortfall: float


@dataclass(frozen=True)
class Contest:
    """The first word of `name` is the method. It runs at the usual sizes unless it has `sizes` of its own.

    `table`, a function of (students, items, seed), replaces the method's usual class, and `ours` replaces
    `core.analyse`. `options` may be a function of the table. `told` gives what a peer needs to know of our
    result to do the same work, beyond the values of k that could be fitted.
    """

    name: str
    peers: tuple[Peer, ...]
    quality: Callable[[Answers], Quality]
    options: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] = field(default_factory=dict)
    table: Callable[[int, int, int], Any] | None = None
    ours: Callable[..., Any] | None = None
    told: Callable[[Any], Mapping[str, Any]] | None = None
    sizes: tuple[str, ...] = ()


def z_scores(marks: pd.DataFrame) -> Floats:
    """With the mean for a blank."""
    scores = np.array(marks.to_numpy(), order="C")
    if (blank := np.isnan(scores)).any():
        np.copyto(scores, np.nanmean(scores, axis=0), where=blank)
    scores -= scores.mean(axis=0)
    scores /= np.sqrt(np.einsum("ij,ij->j", scores, scores) / (len(scores) - 1))
    return scores


def lower_is_better(what: str, ours: Any, theirs: Any, allowed: float = 1e-3) -> Quality:
    """On average over k, where both have a value. Each side depends on its random starts, hence `allowed`."""
    excess = (np.asarray(ours, float) - theirs) / np.abs(theirs)
    if not np.isfinite(excess).any():
        return Quality("not comparable", -np.inf)
    mean = float(np.nanmean(excess))
    return Quality(f"{what} {abs(mean):.2%} {'worse' if mean > 0 else 'better'}", mean / allowed)


def higher_is_better(what: str, ours: Any, theirs: Any, allowed: float = 1e-3) -> Quality:
    return lower_is_better(what, -np.asarray(ours, float), -np.asarray(theirs, float), allowed)


def alike(what: str, ours: Any, theirs: Any, allowed: float) -> Quality:
    gap = float(np.abs(np.asarray(ours, float) - theirs).max())
    return Quality(f"{what} within {gap:.1g}" if gap else f"the same {what}", gap / allowed)


def recovery(ours: float, theirs: float, allowed: float = 0.05) -> Quality:
    """Of planted groups, by the adjusted Rand index."""
    return Quality(f"adjusted Rand {ours:.2f} against {theirs:.2f}", (theirs - ours) / allowed)
