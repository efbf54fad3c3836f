"""The `cohortlens` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from core.errors import InputError
from core.version import __version__


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit code: 2 for bad input, whose message is printed alone."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # Analyses spread themselves over the cores, where the linear algebra's own threads only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # The flags of `run` depend on its method, so it has a parser of its own.
        if arguments[:1] == ["run"]:
            resolve_name("cohortlens.cli.commands:run")(arguments[1:])
        elif arguments[:1] == ["inspect"]:
            resolve_name("cohortlens.cli.commands:inspect")(arguments[1:])
        else:
            flags = _parser().parse_args(arguments)
            resolve_name("cohortlens.cli.serving:serve")(flags.port, not flags.no_browser)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None  # the reader has left, as `head` does, so there is nothing to flush
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cohortlens",
        description="Find the structure in a class. Without a command, serve the dashboard.",
        epilog="commands:\n"
        "  inspect FILE     show how a file is read\n"
        "  run METHOD FILE  run an analysis; `cohortlens run --help` lists the methods",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--port", type=int, metavar="N", help="the port (default: 8050, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="do not open the dashboard in a browser")
    parser.add_argument("--version", action="version", version=__version__)
    return parser
