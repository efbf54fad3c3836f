"""`inspect` and `run`. Neither touches the store."""

import argparse
import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import core
from cohortlens.cli.files import add_file_flags, read_files, read_recipe, write_file
from core.errors import InputError
from core.method import Method
from core.registry import METHODS, find_method
from core.results import Recipe


def inspect(arguments: list[str]) -> None:
    """Show how a file is read."""
    parser = argparse.ArgumentParser(prog="cohortlens inspect", description=inspect.__doc__)
    add_file_flags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    flags = parser.parse_args(arguments)
    book = read_files(flags)
    if flags.json:
        print(json.dumps(book.to_dict()))
    else:
        from cohortlens.report.text import reading_as_text

        print(reading_as_text(book))


def run(arguments: list[str]) -> None:
    """Run an analysis."""
    sources = argparse.ArgumentParser(prog="cohortlens run", add_help=False, allow_abbrev=False)
    sources.add_argument(
        "--recipe",
        type=Path,
        help="repeat the analysis of a recipe file, or of a result of --json; other flags overrule it",
    )
    source, arguments = sources.parse_known_args(arguments)
    recipe = (
        read_recipe(source.recipe) if source.recipe else Recipe(_asked_method(arguments, sources), {}, [])
    )
    method = find_method(recipe.method)
    if arguments[:1] == [method.name]:
        del arguments[0]
    elif arguments and arguments[0] in METHODS:
        raise InputError(f"The recipe is for “{method.name}”, not “{arguments[0]}”. Leave the method out.")

    parser = argparse.ArgumentParser(
        prog=f"cohortlens run {method.name}", description=method.summary, parents=[sources]
    )
    add_file_flags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON alone")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT", help="also write the tables to a .csv or .xlsx file"
    )
    _add_option_flags(parser, method)
    flags = parser.parse_args(arguments)
    options = {name: value for name, value in vars(flags).items() if name in method.options.model_fields}
    book = read_files(flags, recipe.reading)
    if method.name == "reteach":  # only the command line may take an option for the name of a file
        options = resolve_name("cohortlens.report.reteach:with_topic_file")(book, options)
    options = recipe.options | options
    method.options.parse(options)  # or a recipe could name a keyword of `analyse` itself
    result = core.analyse(book, method.name, **options)
    if flags.output or not flags.json:
        from cohortlens.report.presenting import present

        report = present(book, result)
        if flags.output:
            write_file(flags.output, report.file(flags.output.suffix.lstrip(".").lower()), flags.file)
    print(json.dumps(result.to_dict()) if flags.json else report.text())


def _asked_method(arguments: list[str], sources: argparse.ArgumentParser) -> str:
    chooser = argparse.ArgumentParser(
        prog="cohortlens run",
        usage="cohortlens run METHOD FILE [options]\n       cohortlens run --recipe RECIPE FILE [options]",
        description="`cohortlens run METHOD --help` lists a method's options.",
        epilog="methods:\n" + "\n".join(f"  {name:<15}{each.title}" for name, each in METHODS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[sources],
    )
    chooser.add_argument("method", help="one of the methods below")
    return str(chooser.parse_args(arguments[:1]).method)


def _add_option_flags(parser: argparse.ArgumentParser, method: Method) -> None:
    """Values stay text: the method's own declaration validates them, as it does for every caller."""
    for name, schema in method.options.model_json_schema()["properties"].items():
        flag: dict[str, Any] = {"default": argparse.SUPPRESS}
        default = schema.get("default")
        if schema.get("control") == "range":
            default = f"{default[0]}..{default[-1]}"
        elif schema.get("type") == "boolean":
            flag["action"] = argparse.BooleanOptionalAction
        elif "enum" in schema:
            flag["metavar"] = "|".join(schema["enum"])
        elif schema.get("control") == "pairs":
            flag |= {"action": "append", "nargs": 2, "metavar": "STUDENT"}
            default = None
        elif schema.get("control") not in (None, "prominent") and not _is_number(schema):
            flag |= {"action": "extend", "nargs": "+"}
            default = None
        flag["help"] = (schema["description"] + ("" if default is None else f" Default: {default}.")).replace(
            "%", "%%"
        )
        parser.add_argument("--" + name.replace("_", "-"), **flag)


def _is_number(schema: dict[str, Any]) -> bool:
    return any(each.get("type") in ("integer", "number") for each in schema.get("anyOf", [schema]))
