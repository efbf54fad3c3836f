"""Timing, and the simulated classes that are timed."""

import statistics
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

Outcome = TypeVar("Outcome")


def median_seconds(work: Callable[[], Outcome], budget: float = 1.5) -> tuple[float, Outcome]:
    """The median of as many runs as fit in `budget` seconds, and the last run's outcome."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), outcome


def simulated_marks(kind: str, students: int, items: int, seed: int) -> pd.DataFrame:
    """Whole marks out of 100: five overlapping `groups`, or a `continuum` of ability with two side skills."""
    generator = np.random.default_rng(seed)
    if kind == "groups":
        signal = generator.normal(0, 0.8, (5, items))[
            generator.choice(5, students, p=[0.3, 0.25, 0.2, 0.15, 0.1])
        ]
    else:
        loadings = np.vstack([generator.uniform(0.6, 1.2, items), generator.normal(0, 0.35, (2, items))])
        signal = generator.normal(size=(students, 3)) @ loadings
    marks = np.clip(62 + 12 * (signal + generator.normal(size=signal.shape)), 0, 100).round()
    return pd.DataFrame(marks, columns=[f"Q{item + 1}" for item in range(items)])


def print_head(*columns: str) -> None:
    """Begin a Markdown table."""
    print("\n|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def duration(seconds: float) -> str:
    """With two or three digits."""
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
