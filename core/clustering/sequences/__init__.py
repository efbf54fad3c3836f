"""Mixtures of Markov chains, for activity logs."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from core.clustering.method import ClusteringMethod, ClusteringOptions, restarts_option
from core.gradebook.frames import from_frame
from core.gradebook.model import Events, Gradebook
from core.limits import MAX_K
from core.options import Weighting, option, unused_weighting
from core.progress import ignore

if TYPE_CHECKING:
    from core.gradebook.preparation import Prepared


class SequencesOptions(ClusteringOptions):
    """What counts as one state of a chain, and the restarts. A log has no marks to scale or guard."""

    check_restarts = 3

    states: Literal["auto", "activities", "kinds"] = option(
        "auto",
        "Steps between",
        "Activities, or their kinds, such as videos and quizzes. By default, kinds if there are many.",
        labels={"auto": "Whichever suits the log", "activities": "Activities", "kinds": "Kinds of activity"},
    )
    restarts: int = restarts_option(20)
    scale: Weighting = unused_weighting()
    factors: int = option(0, "Cluster on factors", "No effect on a log.", "hidden", ge=0, le=MAX_K)
    guards: bool = option(True, "Guard against gradebook accidents", "No effect on a log.", "hidden")


@dataclass(frozen=True, kw_only=True)
class _SequencesMethod(ClusteringMethod):
    def prepare(self, book: Gradebook, options: Any) -> Prepared:
        from core.clustering.sequences.steps import prepare_steps

        return prepare_steps(book, options)

    def rehearse(self) -> None:
        who, what = np.random.default_rng(0).integers(0, [[24], [4]], (2, 600), np.int32).copy()
        book = replace(from_frame(np.ones((24, 4))), make_events=lambda: Events(who, what))
        self.run(book, self.options(), ignore)


SEQUENCES = _SequencesMethod(
    name="sequences",
    title="Sequences of activity",
    summary="For activity logs: groups students by what they tend to do next, with a Markov chain a cluster.",
    options=SequencesOptions,
    plan="core.clustering.sequences.search:plan",
    version=3,
)
