"""Every method through `core.analyse`, with the defaults that users get, at four sizes.

    python -m benchmarks.methods [--seed N] [--sizes SIZE ...] [METHOD ...]

Each cell has the time, and in brackets how many times as long a tenth of blanks makes it. Peak memory is the
whole process's, after the largest size. The other benchmarks set the methods beside their peers.
"""

import argparse
import io
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import core
from benchmarks.cases import SIZES, case
from benchmarks.timing import duration, median_seconds, print_head, print_row
from core.registry import METHODS


def seconds_for(method: str, size: str, seed: int, blanks: float) -> float:
    table, options = case(method, size, seed, blanks)
    data = core.read_gradebook(io.BytesIO(table.to_csv().encode())) if method == "sequences" else table
    work = partial(core.analyse, data, method, **options)
    if len(table) < 1_000:
        work()
    return median_seconds(work, 0.3)[0]


def row_of(method: str, sizes: list[str], seed: int) -> list[str]:
    METHODS[method].rehearse()
    cells = []
    for size in sizes:
        try:
            whole = seconds_for(method, size, seed, 0)
            ratio = "" if method == "sequences" else f" ({seconds_for(method, size, seed, 0.1) / whole:.1f})"
            cells.append(duration(whole) + ratio)
        except core.InputError:
            cells.append("refused")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [f"`{method}`", *cells, f"{peak:,.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--seed", type=int, default=2028)
    flags = parser.parse_args()
    print_head("Method", *(size.replace("x", " x ") for size in flags.sizes), "Peak memory")
    for method in flags.methods:
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            print_row(*process.submit(row_of, method, flags.sizes, flags.seed).result())


if __name__ == "__main__":
    main()
