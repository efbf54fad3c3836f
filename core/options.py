"""The options that methods share. A field's type, default and description make its control and its flag."""

import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from core.errors import InputError
from core.limits import MAX_K


def parse_ks(value: Any, limit: int = MAX_K) -> tuple[int, ...]:
    """From `3`, `range(2, 9)`, `[2, 4]`, `"2..8"` or `"2,4"`."""
    if isinstance(value, str):
        if span := re.fullmatch(r"\s*(\d{1,9})\s*(?:\.\.|-)\s*(\d{1,9})\s*", value):
            value = range(int(span[1]), int(span[2]) + 1)
        elif re.fullmatch(r"\s*\d{1,9}\s*(,\s*\d{1,9}\s*)*", value):
            value = [int(part) for part in value.split(",")]
    ks = set()
    for k in value if isinstance(value, Iterable) else [value]:
        if isinstance(k, bool) or not isinstance(k, Integral):
            raise ValueError("give a whole number such as 3, or a range such as 2..8")
        if not 1 <= int(k) <= limit:
            raise ValueError(f"choose numbers from 1 up to the limit of {limit}")
        ks.add(int(k))
    if not ks:
        raise ValueError("the range is empty, so put the smaller number first, as in 2..8")
    return tuple(sorted(ks))


def _parse_names(value: Any) -> list[str]:
    if not isinstance(value, Iterable):
        raise ValueError("give a list of names")
    return [value] if isinstance(value, str) else [str(name) for name in value]


def _parse_filter(value: Any) -> dict[str, list[str]]:
    """From `{"Section": ["A", "B"]}`, `{"Section": "A"}` or `["Section=A", "Section=B"]`."""
    if isinstance(value, Mapping):
        return {
            str(heading): _parse_names(values) if isinstance(values, Iterable) else [str(values)]
            for heading, values in value.items()
        }
    allowed: dict[str, list[str]] = {}
    for condition in _parse_names(value):
        heading, equals, wanted = condition.partition("=")
        if not equals:
            raise ValueError("write a heading and a value, as in Section=Morning")
        allowed.setdefault(heading.strip(), []).append(wanted.strip())
    return allowed


Weighting = Literal["zscore", "percent", "none"]
Ks = Annotated[tuple[int, ...], BeforeValidator(lambda value: parse_ks(value))]
Names = Annotated[tuple[str, ...], BeforeValidator(_parse_names)]
Filter = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_parse_filter)]


def option(default: Any, title: str, description: str, control: str | None = None, **limits: Any) -> Any:
    """Declare an option.

    `control` names a control that the type alone does not imply. `labels` gives words for a choice's values.
    """
    extra = {"control": control, "labels": limits.pop("labels", None)}
    return Field(default, title=title, description=description, json_schema_extra=extra, **limits)


class Options(BaseModel):
    """What every method takes. Options are stored in recipes: never rename one or change its meaning."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    items: Names | None = option(
        None, "Items", "The columns to use, by name or key. All of them by default.", control="items"
    )
    where: Filter = option(
        {}, "Students", "Only the students with these attributes, as in Section=Morning.", control="filter"
    )
    scale: Weighting = option(
        "zscore",
        "Weighting",
        "How marks on different scales are made comparable.",
        labels={
            "zscore": "Every item counts equally (z-scores)",
            "percent": "Percent of each item's maximum",
            "none": "Points as they are",
        },
    )
    guards: bool = option(
        True,
        "Guard against gradebook accidents",
        "Set aside items on which nearly everyone has the same mark, students who stopped, and zeros that "
        "stand for missing work.",
    )
    put_back: Names = option(
        (), "Put back", "Students or items, by name or key, that the guards must leave in.", control="hidden"
    )
    checks: bool = option(
        True, "Check the result", "Compare with chance, and measure how firm the result is."
    )
    seed: int = option(0, "Seed", "The same seed always gives the same result.", ge=0, lt=2**53)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user gave, or raise an `InputError` that names the option."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
        name = fault["loc"][0]
        if fault["type"] == "extra_forbidden":
            raise InputError(f"There is no option “{name}”. Choose from: {', '.join(cls.model_fields)}.")
        remedy = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InputError(f"The option “{name}” cannot be used: {remedy}.")


def unused_weighting(recorded: Weighting = "zscore") -> Any:
    """The option `scale`, for a method that it does not affect. Recipes still record it."""
    return option(recorded, "Weighting", "Has no effect on this method.", control="hidden")


class UnweightedOptions(Options):
    """For a method that the scale of the marks does not affect."""

    scale: Weighting = unused_weighting()
