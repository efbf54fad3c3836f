"""Reteach lists."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator

from core.coclustering.reteach_result import Reteach
from core.coclustering.topics import MOST_TOPICS, topic_name
from core.gradebook.model import Gradebook
from core.gradebook.numbers import parse_number
from core.method import Method
from core.options import Options, Weighting, option, unused_weighting
from core.progress import Listener


def _parse_topics(value: Any) -> list[tuple[str, list[str]]]:
    """From `{"Algebra": ["Q1", "Q2"]}`, its pairs, or `["Algebra=Q1,Q2"]`."""
    advice = "give each topic with its items, as in Algebra=Q1,Q2"
    if not isinstance(value, Iterable):
        raise ValueError(advice)
    topics: dict[str, list[str]] = {}
    for entry in (
        value.items() if isinstance(value, Mapping) else [value] if isinstance(value, str) else value
    ):
        if isinstance(entry, str):
            name, _, listed = entry.partition("=")
            entry = name, [item.strip() for item in listed.split(",") if item.strip()]
        if not (isinstance(entry, tuple | list) and len(entry) == 2 and isinstance(entry[1], Iterable)):
            raise ValueError(advice)
        name, items = topic_name(str(entry[0])), [entry[1]] if isinstance(entry[1], str) else list(entry[1])
        if not name or not items:
            raise ValueError(advice)
        topics.setdefault(name, []).extend(map(str, items))
    if len(topics) > MOST_TOPICS:
        raise ValueError(f"the limit is {MOST_TOPICS} topics")
    return list(topics.items())


def _parse_mastery(value: Any) -> float:
    """From `0.7`, `70` or `"70%"`."""
    text = str(value).strip()
    number = parse_number(text.rstrip("% "))
    if number is None or not 0 < number <= 100:
        raise ValueError("give a percentage above 0 and up to 100, such as 70")
    return number / 100 if number > 1 or text.endswith("%") else number


class ReteachOptions(Options):
    """The topics and the mastery mark. Topics are stored as pairs, which keep their order in any database."""

    scale: Weighting = unused_weighting("none")
    checks: bool = option(
        True, "Suggest topics", "Look for topics in the marks, if the class is large enough."
    )
    topics: Annotated[tuple[tuple[str, tuple[str, ...]], ...], BeforeValidator(_parse_topics)] = option(
        (),
        "Topics",
        "Each topic with its items, as in Algebra=Q1,Q2, or on the command line a file of items by skills. "
        "By default the file's categories, or else topics from the marks or the names, or one for each item.",
        control="hidden",
    )
    mastery: Annotated[float, BeforeValidator(_parse_mastery)] = option(
        0.7, "Mastery mark", "The share of a topic's points that shows mastery, as 0.7 or as 70."
    )


@dataclass(frozen=True, kw_only=True)
class _Reteach(Method):
    def run(self, book: Gradebook, options: Any, progress: Listener) -> Reteach:
        from core.coclustering.mastery import reteach

        return reteach(book, options, self.recipe(book, options), progress)

    def rehearse(self) -> None:
        """Co-clustering's rehearsal readies the same kernels."""


RETEACH = _Reteach(
    name="reteach",
    title="Reteach lists",
    summary="Lists the students who are below a mastery mark in each topic, and suggests topics.",
    options=ReteachOptions,
    result=Reteach,
    version=3,
)
