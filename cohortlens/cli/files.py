"""The files that commands read and write."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

import core
from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.model import Gradebook, counted
from core.results import Recipe


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="+", type=Path, help="a gradebook or LMS export; several are joined")
    parser.add_argument(
        "--choose",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"overrule how files are read, as in sheet=Spring; one of {', '.join(Choices.model_fields)}",
    )


def read_files(flags: argparse.Namespace, reading: Sequence[Mapping[str, Any]] = ()) -> Gradebook:
    """`reading` holds a recipe's choices for each file, which `--choose` overrules."""
    from core.gradebook.joining import join
    from core.gradebook.sheet import keep_arrow_from_pandas

    if any(reading) and len(reading) != len(flags.file):
        raise InputError(
            f"The recipe says how to read {counted(len(reading), 'file')}. Give as many, in the same order."
        )
    keep_arrow_from_pandas()
    changes = {}
    for choice in flags.choose:
        name, _, value = choice.partition("=")
        try:
            changes[name] = json.loads(value) if value.startswith("{") else value
        except ValueError:
            raise InputError(
                f'The value of “{name}” is not JSON. Write it as in {name}={{"key": value}}.'
            ) from None
    reading = reading if any(reading) else [{}] * len(flags.file)
    if unknown := {name for each in (*reading, changes) for name in each} - Choices.model_fields.keys():
        raise InputError(
            f"There is no reading choice “{min(unknown)}”. Choose from: {', '.join(Choices.model_fields)}."
        )
    files = zip(flags.file, reading, strict=True)
    return join([core.read_gradebook(file, **{**choices, **changes}) for file, choices in files])


def read_recipe(path: Path) -> Recipe:
    """From a recipe file, or from a result that `--json` printed."""
    try:
        # As bytes, so that the UTF-16 of a redirect in PowerShell is recognised.
        content = json.loads(path.read_bytes())
        return TypeAdapter(Recipe).validate_python(
            {"options": {}, "reading": [], **content.get("recipe", content)}
        )
    except OSError as error:
        raise InputError(f"“{path}” cannot be read: {error.strerror}.") from None
    except ValueError, TypeError, AttributeError, RecursionError:
        raise InputError(
            f"“{path}” is not a recipe. Give one that a page downloaded, or what `run --json` printed."
        ) from None


def write_file(path: Path, data: bytes, inputs: list[Path]) -> None:
    try:
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"“{path}” is the gradebook itself. Choose another name for the output.")
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"“{path}” cannot be written: {error.strerror}. Choose another place.") from None
