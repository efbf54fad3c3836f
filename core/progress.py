"""How a running analysis reports."""

from collections.abc import Callable
from dataclasses import dataclass

from core.results import Result


@dataclass(frozen=True)
class Progress:
    """`fraction` runs from 0 to 1. `partial` is a result that can be shown while the rest is worked out."""

    fraction: float
    stage: str
    partial: Result | None = None


type Listener = Callable[[Progress], None]
type Report = Callable[[float], None]


def ignore(_: object) -> None:
    """The listener of an analysis that nobody watches."""


def stage(listener: Listener, name: str, start: float, end: float) -> Report:
    """Announce a stage, and return a function that reports the share of it that is done."""
    listener(Progress(start, name))
    return lambda share: listener(Progress(start + share * (end - start), name))
