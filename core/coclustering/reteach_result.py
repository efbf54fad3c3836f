"""Who needs which topic again."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.gradebook.model import counted
from core.gradebook.text import quoted
from core.results import Array, Keys, Result, SetAside, plain

Origin = Literal["given", "categories", "suggested", "names", "items"]

_ROUNDING = 1e-9  # 0.7 of 10 points must reach 70%


@dataclass(frozen=True)
class Suggestion:
    """Topics that the marks support, each with its items' keys, and why, or why there are none."""

    topics: dict[str, list[str]] = field(default_factory=dict)
    reason: str = ""


@dataclass(frozen=True)
class Topic:
    """The items that count, by key and by name."""

    name: str
    item_keys: tuple[str, ...]
    items: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Reteach(Result):
    """Students by topics. The students are those within the filter, who stand at `rows` of the gradebook.

    `earned` and `possible` are points on the `marked` items, those that are not blank. `doubtful` students
    have zeros that may be missing work. `suggestion` is None if none was sought.
    """

    mastery: float
    topics: tuple[Topic, ...]
    origin: Origin
    rows: Array
    students: Keys
    earned: Array
    possible: Array
    marked: Array
    doubtful: Array
    set_aside: tuple[SetAside, ...]
    suggestion: Suggestion | None = None

    def at(self, mastery: float) -> Reteach:
        """The same marks against another mastery mark."""
        recipe = replace(self.recipe, options=self.recipe.options | {"mastery": mastery})
        return replace(self, mastery=mastery, recipe=recipe)

    @property
    def nbytes(self) -> int:
        return int(3 * self.earned.nbytes)

    @cached_property
    def shares(self) -> Floats:
        """NaN where a student has no mark in a topic."""
        return np.asarray(self.earned / np.where(self.possible > 0, self.possible, np.nan))

    @cached_property
    def needs(self) -> Mask:
        """Below the mastery mark. A student without marks is neither below it nor above."""
        return self.shares < self.mastery - _ROUNDING

    @cached_property
    def assessed(self) -> Ints:
        """For each topic, how many students have a mark."""
        return np.asarray((self.possible > 0).sum(axis=0))

    @cached_property
    def needing(self) -> Ints:
        """For each topic, how many students are below the mark."""
        return np.asarray(self.needs.sum(axis=0))

    @cached_property
    def needs_one(self) -> Mask:
        """Students who need exactly one topic."""
        return np.asarray(self.needs.sum(axis=1) == 1)

    @cached_property
    def whole_class(self) -> Mask:
        """Topics that more than half of the class needs, counting those who have a mark in any topic."""
        return np.asarray(2 * self.needing > np.count_nonzero(self.possible.any(axis=1)))

    @cached_property
    def by_need(self) -> list[int]:
        """The topics, the most needed first."""
        return list(np.argsort(-self.needing, kind="stable").tolist())

    def listed(self, topic: int) -> Ints:
        """The students who need a topic, the lowest first."""
        places = np.flatnonzero(self.needs[:, topic])
        return places.take(np.argsort(self.shares[places, topic], kind="stable"))

    @property
    def mark(self) -> str:
        """The mastery mark as it is shown."""
        return f"{100 * self.mastery:g}%"

    @property
    def noun(self) -> str:
        """What a list is about."""
        return "item" if self.origin == "items" else "topic"

    @property
    def headline(self) -> str:
        """The finding, in one sentence."""
        names = [self.topics[topic].name for topic in self.by_need if self.whole_class[topic]]
        if not self.assessed.any():
            return f"Nobody has a mark in these {self.noun}s yet"
        if not self.needing.any():
            return f"Everyone with marks has reached {self.mark} in every {self.noun}"
        first = self.by_need[0]
        who = "Most of the class" if names else counted(self.needing[first], "student")
        one = bool(names) or self.needing[first] == 1
        which = quoted(names or [self.topics[first].name], 3 if len("".join(names[:3])) < 60 else 1)
        if self.origin == "items":  # nobody needs a midterm again
            return f"{who} {'is' if one else 'are'} below {self.mark} on {which}"
        return f"{who} {'needs' if one else 'need'} {which} again"

    @property
    def explanation(self) -> str:
        """The class in numbers."""
        some, one = int(self.needs.any(axis=1).sum()), int(self.needs_one.sum())
        text = (
            f"{some:,} of {counted(len(self.rows), 'student')} {'is' if some == 1 else 'are'} below "
            f"{self.mark} in at least one {self.noun}"
        )
        if one and len(self.topics) > 1:
            text += f", {one:,} of them in only one"
        return f"{text}. " * bool(some) + "Blanks are left out, not counted as zero."

    def findings(self) -> dict[str, Any]:
        def names(places: Any) -> list[str]:
            return [self.students[place] for place in places.tolist()]

        return {
            "finding": self.headline,
            "mastery": self.mastery,
            "topics_from": self.origin,
            "topics": [
                {
                    "name": topic.name,
                    "items": list(topic.items),
                    "item_keys": list(topic.item_keys),
                    "whole_class": bool(self.whole_class[at]),
                    "reteach": names(listed := self.listed(at)),
                    "only_this": names(listed[self.needs_one[listed]]),
                    "no_marks": names(np.flatnonzero(self.possible[:, at] == 0)),
                }
                for at, topic in enumerate(self.topics)
            ],
            "students": list(self.students),
            "rows": self.rows.tolist(),
            "earned": plain(np.where(self.possible > 0, self.earned, np.nan)),
            "possible": plain(self.possible),
            "suggestion": asdict(self.suggestion) if self.suggestion else None,
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }
