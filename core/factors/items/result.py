"""The result of an item analysis."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any, Literal

from core.factors.consistency import Consistency
from core.gradebook.model import counted
from core.gradebook.text import quoted
from core.results import Result, SetAside

Fault = Literal["backwards", "hard", "unrelated", "gap", "repeats", "same"]  # the most pressing first
FEWEST_JUDGED = 8  # students, for an item to be set against the others
_MOST_NAMED = 8


@dataclass(frozen=True)
class ItemFigures:
    """`difficulty` is the mean as a share of `out_of`, so higher is easier.

    `discrimination` is the correlation with the rest of the items, or in a survey with the rest of its
    scale, and `interval` its 95% limits.
    """

    key: str
    name: str
    students: int
    mean: float
    out_of: float
    difficulty: float | None
    discrimination: float | None = None
    interval: tuple[float, float] | None = None
    alpha_if_dropped: float | None = None


@dataclass(frozen=True)
class Flag:
    """A reason to look at an item again."""

    key: str
    name: str
    fault: Fault
    reason: str


@dataclass(frozen=True)
class Gap:
    """One group against the rest of the class, as a share of full marks.

    With an item's `key` it is what remains among students of the same overall level; without, it is over all
    items. `p` has paid for every comparison that was made.
    """

    attribute: str
    value: str
    key: str | None
    size: float
    p: float
    sentence: str


@dataclass(frozen=True)
class Group:
    """The students with one value of an attribute, and each item's difficulty among them."""

    attribute: str
    value: str
    students: int
    difficulties: tuple[float | None, ...]


@dataclass(frozen=True)
class RatingScale:
    """The keys of ratings that add up to one score, once the `reversed` ones are turned round."""

    items: tuple[str, ...]
    reversed: tuple[str, ...]
    consistency: Consistency


@dataclass(frozen=True)
class Review:
    """Every item, in the file's order. `flags` and `gaps` have the most pressing first.

    With `several_sets`, the items measure several things, and each was judged within its own set.
    Only a survey has `scales`. `consistency` is always that of all items together, with none reversed.
    """

    students: int
    items: tuple[ItemFigures, ...]
    consistency: Consistency
    flags: tuple[Flag, ...]
    groups: tuple[Group, ...] = ()
    gaps: tuple[Gap, ...] = ()
    several_sets: bool = False
    scales: tuple[RatingScale, ...] = ()

    def names(self, keys: Collection[str]) -> list[str]:
        """In the file's order."""
        return [item.name for item in self.items if item.key in keys]

    @property
    def reversed(self) -> set[str]:
        return {key for scale in self.scales for key in scale.reversed}

    @property
    def reversal(self) -> str:
        """A sentence on the ratings that were turned round, if there are any."""
        if not (names := self.names(self.reversed)):
            return ""
        verb, were = ("seems", "was") if len(names) == 1 else ("seem", "were")
        return f"{quoted(names, _MOST_NAMED)} {verb} to be worded in reverse, and {were} turned round."

    @property
    def flagged(self) -> dict[str, list[Flag]]:
        """The flags by item key."""
        by_key: dict[str, list[Flag]] = {}
        for flag in self.flags:
            by_key.setdefault(flag.key, []).append(flag)
        return by_key

    @property
    def headline(self) -> str:
        """The finding in one sentence."""
        names = [flags[0].name for flags in self.flagged.values()]
        if not names and self.students < FEWEST_JUDGED:
            return "Too few students to tell which items need another look"
        if not names:
            return "No item stands out as needing another look"
        if len(names) <= 2:
            return f"Look again at {quoted(names)}"
        return f"{counted(len(names), 'item')} are worth another look, starting with {quoted(names[:1])}"


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemAnalysis(Result):
    """A review of the items."""

    review: Review
    set_aside: tuple[SetAside, ...] = ()

    @property
    def headline(self) -> str:
        """The finding in one sentence."""
        return self.review.headline

    @property
    def explanation(self) -> str:
        review, scales = self.review, self.review.scales
        if not scales:
            whole = f"Taken as one test, the items are {review.consistency.in_words()}."
            sets = " They measure more than one thing, so each was judged beside the items that go with it."
            return whole + sets * review.several_sets
        if len(scales) == 1:
            whole = f"Taken as one scale, the ratings are {scales[0].consistency.in_words()}."
        else:
            whole = f"The ratings form {len(scales)} scales, and each item was judged within its own."
        return f"{whole} {review.reversal}".rstrip()

    def findings(self) -> dict[str, Any]:
        review, flagged = self.review, self.review.flagged
        return {
            "headline": self.headline,
            **review.consistency.summary(),
            "students": review.students,
            "items": [
                asdict(item)
                | {"interval": item.interval and list(item.interval)}
                | {"flags": [flag.fault for flag in flagged.get(item.key, ())]}
                for item in review.items
            ],
            "scales": [
                {"items": list(scale.items), "reversed": list(scale.reversed), **scale.consistency.summary()}
                for scale in review.scales
            ],
            "look_again": list(map(asdict, review.flags)),
            "groups": [asdict(group) | {"difficulties": list(group.difficulties)} for group in review.groups],
            "gaps": list(map(asdict, review.gaps)),
            "set_aside": list(map(asdict, self.set_aside)),
        }
