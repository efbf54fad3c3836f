"""What a user waits for on the command line, and in starting the dashboard.

    python -m benchmarks.commands [METHOD | report | starting ...] [--sizes SIZE ...] [--seed N]

Each command runs once, with the defaults, and prints its text. `run kmeans` should take half the time of a
script that does the bare sweep with pandas and scikit-learn. The dashboard should answer within 1.5 times the
bare import of what it depends on, and a first result with an empty kernel cache take at most 15 s.
"""

import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from benchmarks.browser import dashboard
from benchmarks.cases import case, spelt
from benchmarks.timing import bold_if, duration, finish, is_wanted, parser_of, print_head, print_row, times
from core.registry import METHODS

PEER_SCRIPT = """
import sys, pandas, sklearn.cluster
marks = pandas.read_csv(sys.argv[1], index_col=0)
scores = ((marks - marks.mean()) / marks.std()).to_numpy("float32")
for k in range(1, 9):
    sklearn.cluster.KMeans(k, n_init=20).fit(scores)
"""
DEPENDENCIES = (
    "import alembic.command, chardet, clevercsv, dash, dash_ag_grid, dash_mantine_components, numba, pandas, "
    "pyarrow.csv, pydantic_settings, sqlalchemy.orm, waitress, xlsxwriter"
)
SCRIPT_PATIENCE, START_LIMIT, COLD_SECONDS = 8, 1.5, 15
COHORTLENS = ("-m", "cohortlens")


def seconds_of(*arguments: Any, limit: float | None = None, **environment: str) -> float:
    """Of one run of Python, which is stopped at `limit`."""
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    try:
        subprocess.run(
            command, check=True, stdout=subprocess.PIPE, env=os.environ | environment, timeout=limit
        )
    except subprocess.TimeoutExpired as stop:
        return stop.timeout
    return time.perf_counter() - start


def written(method: str, size: str, seed: int, folder: Path) -> list[Any]:
    """Write a method's class, and return its file and flags."""
    (table, options), file = case(method, size, seed), folder / "marks.csv"
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table.reset_index()), file, plain)
    flags = (
        [f"--{name}", *([value] if isinstance(value, str) else value)] for name, value in options.items()
    )
    return [file, *(part for flag in flags for part in flag)]


def commands(names: Sequence[str], sizes: Sequence[str], seed: int, folder: Path) -> list[str]:
    misses = []
    print_head("Command", *map(spelt, sizes))
    for method in (method for method in METHODS if is_wanted(method, names)):
        ours = [
            seconds_of(*COHORTLENS, "run", method, *written(method, size, seed, folder)) for size in sizes
        ]
        print_row(f"`run {method}`", *map(duration, ours))
        if method == "kmeans":
            misses += beside_script(dict(zip(sizes, ours, strict=True)), seed, folder)
    if is_wanted("report", names):
        files = (written("kmeans", size, seed, folder)[0] for size in sizes)
        seconds = (seconds_of(*COHORTLENS, "report", file, "-o", folder / "report.html") for file in files)
        print_row("`report`", *map(duration, seconds))
    return misses


def beside_script(ours: dict[str, float], seed: int, folder: Path) -> list[str]:
    cells, misses = [], []
    for size, own in ours.items():
        limit = max(SCRIPT_PATIENCE, 2.1 * own)
        theirs = seconds_of("-c", PEER_SCRIPT, written("kmeans", size, seed, folder)[0], limit=limit)
        slow = theirs < 2 * own
        cells.append(
            f"{'over ' * (theirs == limit)}{duration(theirs)} ({bold_if(slow, times(theirs / own))})"
        )
        misses += [f"run kmeans, {spelt(size)}: {times(theirs / own)} the script, short of 2x"] * slow
    print_row("the same sweep in a scikit-learn script", *cells)
    return misses


def seconds_to_answer(folder: Path) -> float:
    start = time.perf_counter()
    with dashboard(folder) as link:
        urllib.request.urlopen(link.split("?")[0] + "healthz").close()
        return time.perf_counter() - start


def starting(seed: int, folder: Path) -> list[str]:
    """The quicker of two starts, and of two imports."""
    bare = min(seconds_of("-c", DEPENDENCIES) for _ in range(2))
    start = min(seconds_to_answer(folder) for _ in range(2))
    arguments = written("kmeans", "300x30", seed, folder)
    cold = seconds_of(*COHORTLENS, "run", "kmeans", *arguments, NUMBA_CACHE_DIR=str(folder / "empty"))
    rows = [
        ("`cohortlens --help`", duration(seconds_of(*COHORTLENS, "--help")), False),
        ("Importing the dependencies", duration(bare), False),
        ("The dashboard answers", f"{duration(start)} ({times(start / bare)})", start > START_LIMIT * bare),
        ("`run kmeans` with an empty kernel cache", duration(cold), cold > COLD_SECONDS),
    ]
    print_head("Starting", "Time")
    for what, figure, missed in rows:
        print_row(what, bold_if(missed, figure))
    return [f"{what}: {figure}" for what, figure, missed in rows if missed]


def main() -> None:
    flags = parser_of(__doc__, "METHOD", has_clock=False).parse_args()
    seconds_of(*COHORTLENS, "compile", *(name for name in flags.names if name in METHODS))
    with tempfile.TemporaryDirectory() as folder:
        misses = commands(flags.names, flags.sizes, flags.seed, Path(folder))
        if is_wanted("starting", flags.names):
            misses += starting(flags.seed, Path(folder))
    finish(misses)


if __name__ == "__main__":
    main()
