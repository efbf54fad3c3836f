"""What a method brings to the Factors page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dash import Dash

from cohortlens.pages.visit import Visit
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened


@dataclass(frozen=True)
class Drawing:
    """`content` stands above the curves over k, and `details` below them.

    `k` is the one that is shown, for the address and the downloads. None for a method without one.
    """

    answer: list[Any]
    content: list[Any]
    cautions: Sequence[str]
    k: int | None = None
    details: Sequence[Any] = ()


@dataclass(frozen=True, kw_only=True)
class View:
    """`draw` and `sheets` are called only once there is a result. The k is None until one is picked."""

    draw: Callable[[Opened, int | None], Drawing]
    sheets: Callable[[Opened, Mapping[str, str]], Sheets]
    curves: Callable[[Any, Any], Any] = lambda *_: None
    controls: Callable[[Opened], Any] = lambda _: None
    register: Callable[[Dash], None] = lambda _: None
    given: Callable[[Visit], Mapping[str, Any]] = lambda _: {}
    invitation: Callable[[Visit], Any] = lambda _: None
