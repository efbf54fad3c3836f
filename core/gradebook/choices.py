"""What a teacher can overrule in the reading of one file, and the error that asks them to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from core.errors import InputError
from core.gradebook.model import ItemKind, Reading, Role


class Choices(BaseModel):
    """Every default means "as detected". Keys that the file does not have are passed over.

    These are stored with a class: add fields freely, but never rename one or change its meaning.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    sheet: str | None = Field(default=None, description="The name of the sheet to read.")
    heading_row: int | None = Field(
        default=None, ge=0, description="The row of headings, from 1; 0 for none."
    )
    swapped: bool | None = Field(default=None, description="Whether students run across the top.")
    layout: Literal["wide", "long"] | None = Field(
        default=None, description="A row for each student (wide), or for each student and item (long)."
    )
    roles: dict[str, Role] = Field(default={}, description="Column or item key -> its role.")
    max_points: dict[str, Annotated[float, Field(gt=0)] | None] = Field(
        default={}, description="Item key -> its maximum, or None for unknown."
    )
    kinds: dict[str, ItemKind] = Field(default={}, description="Item key -> its kind.")
    students: dict[str, bool] = Field(
        default={}, description="Student or row key -> whether it is in the class."
    )
    repeats: Literal["best", "separate"] | None = Field(
        default=None, description="Rows of the same student: keep the best, or take each as its own student."
    )
    word_values: dict[str, float | None] = Field(
        default={}, description="Letter or word, in any case -> what it is worth, or None for a blank."
    )
    blanks: Literal["not_assessed", "zero"] = Field(
        default="not_assessed", description="Whether empty cells and absences count as 0."
    )
    decimal_mark: Literal[".", ","] | None = Field(default=None, description="Settles numbers such as 1,250.")
    day_first: bool | None = Field(default=None, description="Settles dates such as 01/02/2025.")

    def changes(self) -> dict[str, Any]:
        """What differs from "as detected", as plain JSON values."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def changed(self, **changes: Any) -> Choices:
        """A validated copy with these fields replaced."""
        try:
            return Choices.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"The reading choice “{fault['loc'][0]}” cannot be used: {fault['msg'].lower()}."
            ) from None


@dataclass(frozen=True)
class Option:
    """An answer to offer, and the complete choices with which to read the file again."""

    label: str
    choices: Choices


class ChoiceNeededError(InputError):
    """The file can be read once the teacher has settled something.

    `options` are ready answers. `reading` holds the sheets and columns, where the answer is to change those.
    """

    def __init__(self, message: str, options: Sequence[Option] = (), reading: Reading | None = None) -> None:
        super().__init__(message)
        self.options = tuple(options)
        self.reading = reading


class NoMarksError(ChoiceNeededError):
    """A sheet holds no students or no marks, as it was read."""
