"""The `cohortlens` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

from cohortlens.cli.quick_start import load_kernels_without_compiler
from core.errors import InputError
from core.version import __version__

# Each has a parser of its own, since the flags of `run` depend on its method.
_COMMANDS = {
    "inspect": ("commands:inspect", "FILE", "show how a file is read"),
    "run": ("commands:run", "METHOD FILE", "run an analysis; `cohortlens run --help` lists the methods"),
    "report": ("report:report", "FILE -o OUT", "write the findings as HTML or XLSX"),
    "compile": ("compiling:compile_kernels", "", "compile every method now, so that none waits later"),
    "migrate": ("campus:migrate", "", "campus: make or upgrade the database's tables"),
    "worker": ("campus:worker", "", "campus: run analyses as a Celery worker"),
    "audit": ("campus:audit", "", "campus: print the audit log"),
    "remove-teacher": ("campus:remove_teacher", "ID", "campus: delete all of a teacher's classes"),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit code: 2 for bad input, whose message is printed alone."""
    own_process, arguments = arguments is None, list(sys.argv[1:] if arguments is None else arguments)
    # Analyses spread themselves over the cores, where the linear algebra's own threads only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and little garbage: collecting as usual takes a quarter of a command's time.
    gc.set_threshold(200_000)
    if own_process and arguments[:1] in (["run"], ["report"]) and {"-h", "--help"}.isdisjoint(arguments):
        load_kernels_without_compiler()
    try:
        if arguments and arguments[0] in _COMMANDS:
            resolve_name(f"cohortlens.cli.{_COMMANDS[arguments[0]][0]}")(arguments[1:])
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
    gc.freeze()  # nor is anything worth collecting on the way out
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cohortlens",
        description="Find the structure in a class. Without a command, serve the dashboard.",
        epilog="commands:\n"
        + "\n".join(f"  {f'{name} {usage}':<20}{words}" for name, (_, usage, words) in _COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--port", type=int, metavar="N", help="the port (default: 8050, or any free one)")
    parser.add_argument("--no-browser", action="store_true", help="do not open the dashboard in a browser")
    parser.add_argument("--version", action="version", version=__version__)
    return parser
