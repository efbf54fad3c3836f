"""The result of a guided clustering."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from core.arrays import Ints
from core.clustering.result import Clustering
from core.gradebook.model import counted
from core.results import Array, plain

Outcome = Literal["helped", "no_gain", "not_needed", "too_few"]

_FINDINGS: dict[Outcome, str] = {
    "helped": "The marks bear out your labels, and guidance brings the clusters closer to them.",
    "no_gain": "The guidance did not help: there is no clear gain on held-out students.",
    "not_needed": "Plain k-means already follows your labels, so the guidance adds little.",
    "too_few": "Too few students have a label to tell whether the guidance helps.",
}


@dataclass(frozen=True)
class HeldOut:
    """Of the students `tried` with their label hidden, how many landed with it: guided, and unguided."""

    tried: int
    guided: int
    plain: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Guided(Clustering):
    """The verdict is about the marks as they are, never the stretched ones. VI is in bits.

    `given`, `plain_labels` and `held_out_labels` have an entry for each student, -1 for none: the label as an
    index into `label_names`, the cluster without guidance, and the label that they got with theirs hidden.
    `matches` is each cluster's label, or -1. `stretch` is V in the metric I + V V', with a row an item.
    `vi_trace` starts before any stretch, and has an entry for each step that was kept.
    """

    label_names: tuple[str, ...]
    given: Array
    plain_labels: Array
    held_out_labels: Array
    matches: tuple[int, ...]
    stretch: Array
    vi_before: float
    vi_after: float
    vi_held_out: float | None
    vi_trace: tuple[float, ...]
    held_out: HeldOut | None
    outcome: Outcome

    @property
    def suggested(self) -> Ints:
        """The label of each student's cluster, or -1."""
        return np.asarray(np.array([*self.matches, -1])[self.solution().labels])

    @property
    def disagreeing(self) -> Ints:
        """The rows of the students whose cluster is not that of their label."""
        return np.flatnonzero(
            (self.given >= 0) & (self.solution().labels >= 0) & (self.suggested != self.given)
        )

    @property
    def weights(self) -> Array:
        """Each item's share of the stretch. All are 0 where there is none."""
        squares = (self.stretch**2).sum(axis=1)
        return np.asarray(squares / (squares.sum() or 1))

    @property
    def cluster_names(self) -> tuple[str, ...]:
        return tuple(
            f"Like “{self.label_names[label]}”" if label >= 0 else f"Cluster {cluster + 1}"
            for cluster, label in enumerate(self.matches)
        )

    @property
    def other_cautions(self) -> tuple[str, ...]:
        """For where the finding is shown already."""
        return tuple(caution for caution in self.cautions if caution != self.finding())

    def finding(self) -> str:
        """One sentence."""
        return _FINDINGS[self.outcome]

    def explanation(self) -> str:
        fitted = "With enough items almost any labels can be fitted, so a close fit alone shows nothing."
        if self.held_out is None:
            return f"Label at least three students with each of two labels, and more if you can. {fitted}"
        text = (
            f"With their own label hidden, {self.held_out.guided:,} of "
            f"{counted(self.held_out.tried, 'student')} landed in that label's cluster. Without guidance, "
            f"{self.held_out.plain:,} did."
        )
        return f"{text} {fitted}" if self.outcome == "no_gain" else text

    def findings(self) -> dict[str, Any]:
        return super().findings() | {
            "vi_before": self.vi_before,
            "vi_after": self.vi_after,
            "vi_held_out": self.vi_held_out,
            "vi_trace": list(self.vi_trace),
            "helped": self.outcome == "helped",
            "outcome": self.outcome,
            "held_out": asdict(self.held_out) if self.held_out else None,
            "cluster_labels": [self.label_names[label] if label >= 0 else None for label in self.matches],
            "weights": plain(self.weights),
            "stretch": plain(self.stretch),
            "disagreeing": [self.student_keys[row] for row in self.disagreeing.tolist()],
        }
