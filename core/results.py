"""What every result has, and its stored form: a small JSON summary plus arrays, with nothing pickled."""

import io
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import PlainSerializer, PlainValidator, SerializationInfo, TypeAdapter, ValidationInfo

from core.version import __version__


def _stash(value: Any, info: SerializationInfo) -> str:
    arrays: Any = info.context
    name = f"a{len(arrays)}"
    arrays[name] = np.asarray(value)
    return name


def _fetch(name: str, info: ValidationInfo) -> Any:
    arrays: Any = info.context
    return arrays[name]


# Fields of these types grow with the class, so they are stored apart from the summary.
Array = Annotated[NDArray[Any], PlainValidator(_fetch), PlainSerializer(_stash)]
Keys = Annotated[
    tuple[str, ...],
    PlainValidator(lambda name, info: tuple(_fetch(name, info).tolist())),
    PlainSerializer(_stash),
]


def plain(values: NDArray[Any] | None) -> Any:
    """An array as nested lists of JSON values, with None for whatever is not finite."""
    if values is None or values.dtype.kind != "f":
        return None if values is None else values.tolist()
    return np.where(np.isfinite(values), values, None).tolist()  # type: ignore[call-overload]


@dataclass(frozen=True)
class Recipe:
    """All that it takes to get the same result from the same file: `options` include the seed."""

    method: str
    options: dict[str, Any]
    reading: list[dict[str, Any]]  # the choices made in reading each file


@dataclass(frozen=True)
class SetAside:
    """What took no part in an analysis, by key, and why.

    "marks" are single marks of the student with this key, who is placed as if they were blanks.
    `reversible` is True where the key, given to the option `put_back`, undoes it.
    """

    what: Literal["student", "item", "marks"]
    key: str
    reason: str
    reversible: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Result(ABC):
    """The frozen outcome of an analysis. `cautions` are sentences for a teacher."""

    recipe: Recipe
    cautions: tuple[str, ...] = ()
    version: str = __version__

    @abstractmethod
    def findings(self) -> dict[str, Any]:
        """The method's own part of `to_dict`."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        common = {"cautions": list(self.cautions), "recipe": dict(vars(self.recipe)), "version": self.version}
        return self.findings() | common

    def pack(self) -> tuple[dict[str, Any], bytes]:
        """The summary, and the arrays as an NPZ file."""
        arrays: dict[str, Any] = {}
        summary = _adapter(type(self)).dump_python(self, mode="json", context=arrays)
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        return summary, file.getvalue()

    @classmethod
    def unpack(cls, summary: dict[str, Any], arrays: bytes) -> Self:
        """The result that `pack` was called on."""
        with np.load(io.BytesIO(arrays), allow_pickle=False) as stored:
            result: Self = _adapter(cls).validate_python(summary, context=stored)
        return result


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
