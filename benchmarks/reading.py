"""Reading every export format, beside a bare `pandas.read_csv` of the same path, which uses every core.

    python -m benchmarks.reading [FORMAT ...] [--sizes SIZE ...] [--seed N] [--cpu]

A format is named by its first word, as in `Moodle`. The targets hold at the largest size: twice the time of
pandas, and three times its rise in memory. A workbook is set beside `pandas.read_excel` with calamine.
"""

import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from multiprocessing import set_forkserver_preload
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.cases import SIZES, cells_of, shape_of, spelt
from benchmarks.exports import EXPORTS, as_workbook
from benchmarks.timing import (
    Clock,
    bold_if,
    duration,
    finish,
    in_new_process,
    is_wanted,
    median_seconds,
    parser_of,
    peak_megabytes,
    print_head,
    print_row,
    times,
)
from core.gradebook.reading import read_gradebook

TIME_LIMIT, MEMORY_LIMIT = 2, 3
WORKBOOK, MOST_WORKBOOK_CELLS = "XLSX", 1_000_000  # writing a larger one takes a minute
_BUDGET = 0.05

type Reader = Callable[[Path], Any]


def write(name: str, size: str, seed: int, folder: Path) -> Path:
    text = EXPORTS.get(name, EXPORTS["Table"]).text(*shape_of(size), seed)
    (path := folder / size).write_bytes(as_workbook(text) if name == WORKBOOK else text)
    return path


def peer_for(name: str) -> Reader:
    if name == WORKBOOK:
        return partial(pd.read_excel, engine="calamine")
    return partial(pd.read_csv, sep=EXPORTS[name].separator, encoding=EXPORTS[name].encoding)


def measure(read: Reader, paths: list[Path], clock: Clock) -> tuple[list[float], float]:
    """The seconds for each file, and how far they raise the peak of memory above that of the first."""
    warnings.simplefilter("ignore", pd.errors.DtypeWarning)
    read(paths[0])
    at_rest = peak_megabytes()
    seconds = [median_seconds(partial(read, path), _BUDGET, clock)[0] for path in paths[1:]]
    return seconds, peak_megabytes() - at_rest


def compare(name: str, sizes: list[str], seed: int, clock: Clock) -> list[str]:
    """Print a row, and return its misses."""
    held = [size for size in sizes if name != WORKBOOK or cells_of(size) <= MOST_WORKBOOK_CELLS]
    with tempfile.TemporaryDirectory() as folder:
        paths = [write(name, size, seed, Path(folder)) for size in (SIZES[0], *held)]
        book = read_gradebook(paths[0])
        if (book.source, book.scores.shape) != ("Table" if name == WORKBOOK else name, shape_of(SIZES[0])):
            return [f"{name} is read as {book.describe()}"]
        (ours, our_rise), (theirs, their_rise) = (
            in_new_process(measure, read, paths, clock, how="forkserver")
            for read in (read_gradebook, peer_for(name))
        )
    cells, memory, misses = dict.fromkeys(sizes, ""), "", []
    for size, own, other in zip(held, ours, theirs, strict=True):
        slow = size == SIZES[-1] and own > TIME_LIMIT * other
        cells[size] = f"{duration(own)} ({bold_if(slow, times(own / other))})"
        misses += [f"{name}, {spelt(size)}: {times(own / other)} the time of pandas"] * slow
    if SIZES[-1] in held:
        ratio = our_rise / their_rise
        memory = f"{our_rise:,.0f} MB ({bold_if(ratio > MEMORY_LIMIT, times(ratio))})"
        misses += [f"{name}: {times(ratio)} the memory of pandas"] * (ratio > MEMORY_LIMIT)
    print_row(name, *cells.values(), memory)
    return misses


def main() -> None:
    flags = parser_of(__doc__, "FORMAT").parse_args()
    set_forkserver_preload(["pandas", "core.gradebook.reading", "benchmarks.exports", "benchmarks.timing"])
    print_head("Format (against pandas)", *map(spelt, flags.sizes), "Memory")
    names = [name for name in (*EXPORTS, WORKBOOK) if is_wanted(name, flags.names)]
    finish([miss for name in names for miss in compare(name, flags.sizes, flags.seed, flags.clock)])


if __name__ == "__main__":
    main()
