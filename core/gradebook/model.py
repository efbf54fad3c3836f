"""The one table that every reader produces and every method consumes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats

ItemKind = Literal["marks", "binary", "ordinal", "counts", "categories"]


class Blank(IntEnum):
    """Why a cell has no mark."""

    NOT_BLANK = 0
    EMPTY = 1
    EXCUSED = 2
    UNGRADED = 3


@dataclass(frozen=True)
class Item:
    """A column of marks. `key` is unique and stable; `name` may repeat."""

    key: str
    name: str
    max_points: float | None = None
    kind: ItemKind = "marks"


@dataclass(frozen=True)
class LeftOut:
    """A row or column of the file that is neither a student nor an item, and why."""

    what: Literal["row", "column"]
    name: str
    reason: str


@dataclass(frozen=True, eq=False)
class Gradebook:
    """Students by items, in the file's own units, with NaN for a blank.

    Everything about students is stored by column, an entry a student, so that a large class stays cheap.
    """

    student_keys: tuple[str, ...]
    students: tuple[str, ...]
    items: tuple[Item, ...]
    scores: Floats
    blanks: NDArray[np.uint8]
    identifiers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    source: str = "Table"
    left_out: tuple[LeftOut, ...] = ()
    cautions: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {
            "source": self.source,
            "students": list(self.students),
            "student_keys": list(self.student_keys),
            "items": [item.name for item in self.items],
            "item_keys": [item.key for item in self.items],
            "max_points": [item.max_points for item in self.items],
            "scores": np.where(np.isnan(self.scores), None, self.scores).tolist(),  # type: ignore[call-overload]
            "left_out": [vars(entry) for entry in self.left_out],
            "cautions": list(self.cautions),
        }
