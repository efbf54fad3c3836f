"""The files that commands read and write."""

import argparse
import json
from pathlib import Path

import core
from core.errors import InputError
from core.gradebook.choices import Choices
from core.gradebook.model import Gradebook


def add_file_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="+", type=Path, help="a gradebook or LMS export; several are joined")
    parser.add_argument(
        "--choose",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"overrule how files are read, as in sheet=Spring; one of {', '.join(Choices.model_fields)}",
    )


def read_files(flags: argparse.Namespace) -> Gradebook:
    from core.gradebook.joining import join

    changes = {}
    for choice in flags.choose:
        name, _, value = choice.partition("=")
        try:
            changes[name] = json.loads(value) if value.startswith("{") else value
        except ValueError:
            raise InputError(
                f'The value of “{name}” is not JSON. Write it as in {name}={{"key": value}}.'
            ) from None
    return join([core.read_gradebook(file, **changes) for file in flags.file])


def write_file(path: Path, data: bytes, inputs: list[Path]) -> None:
    try:
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"“{path}” is the gradebook itself. Choose another name for the output.")
        path.write_bytes(data)
    except OSError as error:
        raise InputError(f"“{path}” cannot be written: {error.strerror}. Choose another place.") from None
