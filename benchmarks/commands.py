"""What a user waits for on the command line, and in starting the dashboard.

    python -m benchmarks.commands [SIZE ...]

`run kmeans` is set beside a script that does the bare sweep with pandas and scikit-learn, and the dashboard's
start beside the bare import of what it depends on.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.browser import dashboard
from benchmarks.cases import case
from benchmarks.timing import duration, median_seconds, print_head, print_row
from core.registry import METHODS

PEER_SCRIPT = """
import sys, pandas, sklearn.cluster
marks = pandas.read_csv(sys.argv[1], index_col=0)
for k in range(1, 9):
    sklearn.cluster.KMeans(k, n_init=20).fit((marks - marks.mean()) / marks.std())
"""
DEPENDENCIES = (
    "import alembic.command, chardet, clevercsv, dash, dash_ag_grid, dash_mantine_components, numba, pandas, "
    "pyarrow.csv, pydantic_settings, sqlalchemy.orm, waitress, xlsxwriter"
)


def seconds_of(*arguments: Any, budget: float = 0.5, **environment: str) -> float:
    command = [sys.executable, *map(str, arguments)]
    run = partial(subprocess.run, command, check=True, capture_output=True, env=os.environ | environment)
    return median_seconds(run, budget)[0]


def seconds_to_answer(folder: Path) -> float:
    start = time.perf_counter()
    with dashboard(folder) as link:
        urllib.request.urlopen(link.split("?")[0] + "healthz").close()
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=["300x30", "5000x40"])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name), Path(name) / "marks.csv"

        def run(method: str, size: str, **environment: str) -> float:
            table, options = case(method, size, seed=12)
            table.to_csv(file)
            flags = [
                part
                for key, value in options.items()
                for part in (f"--{key}", *([value] if isinstance(value, str) else value))
            ]
            return seconds_of("-m", "cohortlens", "run", method, file, "--json", *flags, **environment)

        def on_marks(size: str, *arguments: Any) -> str:
            case("kmeans", size, seed=12)[0].to_csv(file)
            return duration(seconds_of(*arguments))

        seconds_of("-m", "cohortlens", "compile")
        print_head("Command", *(size.replace("x", " x ") for size in sizes))
        print_row("scikit-learn script", *(on_marks(size, "-c", PEER_SCRIPT, file) for size in sizes))
        for method in METHODS:
            print_row(f"`run {method}`", *(duration(run(method, size)) for size in sizes))
        report = ("-m", "cohortlens", "report", file, "-o", folder / "report.html")
        print_row("`report`", *(on_marks(size, *report) for size in sizes))

        bare = seconds_of("-c", DEPENDENCIES, budget=3)
        start = sorted(seconds_to_answer(folder) for _ in range(3))[1]
        print_head("Starting", "Time")
        print_row("`cohortlens --help`", duration(seconds_of("-m", "cohortlens", "--help")))
        print_row("Importing the dependencies", duration(bare))
        print_row("The dashboard answers", f"{duration(start)} ({start / bare:.1f}x)")
        cold = run("kmeans", "300x30", NUMBA_CACHE_DIR=str(folder / "empty"))
        print_row("`run kmeans` with an empty kernel cache", duration(cold))
    sys.exit(start > 1.5 * bare)


if __name__ == "__main__":
    main()
