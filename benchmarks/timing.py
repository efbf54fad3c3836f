"""Timing, in this process or in another, and printing what was measured."""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from benchmarks.cases import SIZES

type Clock = Callable[[], float]

BUDGET = 0.15  # seconds of repeats for one figure
LONG_RUN = 0.7  # seconds, beside which a cold start is negligible


def median_seconds[Outcome](
    work: Callable[[], Outcome], budget: float = BUDGET, clock: Clock = time.perf_counter
) -> tuple[float, Outcome]:
    """The median of the runs that fit in `budget`, and the last outcome. A short first run only warms up."""
    times: list[float] = []
    while not times or (times[0] < LONG_RUN and sum(times[1:]) < budget):
        outcome = None  # or two would be in memory at once
        start = clock()
        outcome = work()
        times.append(clock() - start)
    return statistics.median(times[1:] or times), outcome


def peak_megabytes() -> float:
    """The whole process's, so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def in_new_process[Outcome](function: Callable[..., Outcome], *arguments: Any, how: str = "spawn") -> Outcome:
    with ProcessPoolExecutor(1, get_context(how)) as process:
        return process.submit(function, *arguments).result()


def parser_of(description: str | None, names: str, has_clock: bool = True) -> argparse.ArgumentParser:
    """With the flags that narrow any benchmark."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar=names)
    parser.add_argument("--sizes", nargs="+", default=SIZES, metavar="STUDENTSxITEMS")
    parser.add_argument("--seed", type=int, default=2029)
    if has_clock:
        parser.add_argument(
            "--cpu",
            action="store_const",
            const=time.process_time,
            default=time.perf_counter,
            dest="clock",
            help="count processor time, on a busy machine; a peer is still stopped by the clock",
        )
    return parser


def is_wanted(name: str, names: Sequence[str]) -> bool:
    """`gmm` stands for `gmm full` too."""
    return not names or name in names or name.split()[0].rstrip(",") in names


def print_head(*columns: str) -> None:
    """Begin a Markdown table."""
    print("\n|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Nothing, if there are no rows."""
    for number, row in enumerate(rows):
        if not number:
            print_head(*columns)
        print_row(*row)


def finish(misses: Sequence[str]) -> None:
    """List the targets that were missed, and exit with 1 if there are any."""
    print("\nMissed:" if misses else "\nEvery target is met.", *(f"- {miss}" for miss in misses), sep="\n")
    sys.exit(bool(misses))


def duration(seconds: float) -> str:
    """With two or three digits."""
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.{(ratio < 10) + (ratio < 0.3)}f}x"


def bold_if(missed: bool, text: str) -> str:
    return f"**{text}**" if missed else text
