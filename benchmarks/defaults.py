"""Every method with the defaults that users get: its time, the cost of blanks, its memory and its growth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import core
from benchmarks.cases import SIZES, VARIANTS, case_in_python, cells_of, spelt
from benchmarks.timing import (
    Clock,
    bold_if,
    duration,
    in_new_process,
    is_wanted,
    median_seconds,
    peak_megabytes,
    times,
)
from core.registry import METHODS

BLANKS, BLANKS_LIMIT = 0.1, 2
LARGEST, TENTH, GROWTH_LIMIT = SIZES[-1], "5000x100", 12
QUADRATIC = ("hierarchical", "spectral", "markov")  # they look for each student's nearest among all
WARD_SIZE, WARD_MEGABYTES = "50000x40", 500


@dataclass
class Row:
    """`growth` is in time and in memory, for ten times the students."""

    name: str
    cells: list[str] = field(default_factory=list)
    peak: float = 0
    growth: str = ""
    misses: list[str] = field(default_factory=list)


def measure_all(names: Sequence[str], sizes: Sequence[str], seed: int, clock: Clock) -> list[Row]:
    """Each method has a process of its own, whose peak of memory is then the method's."""
    every = [name for method in METHODS for name in (method, *VARIANTS) if name.split()[0] == method]
    return [in_new_process(_measure, name, sizes, seed, clock) for name in every if is_wanted(name, names)]


def ward_megabytes(seed: int) -> float:
    table, _ = case_in_python("hierarchical", WARD_SIZE, seed)
    core.analyse(table, "hierarchical", checks=False)
    return peak_megabytes()


def _measure(name: str, sizes: Sequence[str], seed: int, clock: Clock) -> Row:
    row, method = Row(name), name.split()[0]

    def seconds_for(size: str, blanks: float = 0) -> float:
        data, options = case_in_python(name, size, seed, blanks)
        return median_seconds(partial(core.analyse, data, method, **options), clock=clock)[0]

    # Loading a kernel can take as long as a large run, which is then not repeated.
    METHODS[method].rehearse()
    for blanks in (0, BLANKS):
        data, options = case_in_python(name, "300x12", seed + 1, blanks)
        core.analyse(data, method, **options)
    at_rest = peak_megabytes()
    for size in sizes:
        try:
            if size == LARGEST:
                tenth = seconds_for(TENTH), peak_megabytes() - at_rest
            whole = seconds_for(size)
            if size == LARGEST:
                _note_growth(
                    row, whole / tenth[0], (peak_megabytes() - at_rest) / max(tenth[1], _least_rise())
                )
            row.cells.append(duration(whole))
            if method != "sequences":  # a log has no blanks
                _note_blanks(row, size, seconds_for(size, BLANKS) / whole)
        except core.InputError:
            row.cells.append("refused")
        row.peak = peak_megabytes()
        print(f"{name}, {spelt(size)}: {row.cells[-1]}, {row.peak:,.0f} MB", flush=True)
    return row


def _least_rise() -> float:
    """The table and one copy. A smaller rise only shows that freed memory was used again."""
    return 2 * 8 * cells_of(TENTH) / 1e6


def _note_blanks(row: Row, size: str, ratio: float) -> None:
    row.cells[-1] += f" ({bold_if(ratio > BLANKS_LIMIT, f'{ratio:.1f}')})"
    if ratio > BLANKS_LIMIT:
        row.misses.append(f"{row.name}, {spelt(size)}: blanks take {times(ratio)} as long")


def _note_growth(row: Row, time: float, memory: float) -> None:
    over = {"time": time > GROWTH_LIMIT and row.name not in QUADRATIC, "memory": memory > GROWTH_LIMIT}
    ratios = {"time": times(time), "memory": times(memory)}
    row.growth = ", ".join(bold_if(over[what], ratio) for what, ratio in ratios.items())
    row.misses += [
        f"{row.name}: ten times the students take {ratios[what]} the {what}" for what in over if over[what]
    ]
