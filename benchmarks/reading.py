"""Time and memory of reading large exports, beside a bare `pandas.read_csv` of the same file.

    python -m benchmarks.reading [CASE ...]

Each reader runs in a fresh process, with its imports done and a small file read first. Time is the best of
three reads; memory is how far the first raises the process's peak resident size. pandas 3.1 reads
a path on several threads and an open file on one, so both are timed. Exits with 1 if a full-size file takes
over twice the time or three times the memory of pandas given the path.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

TIME_LIMIT, MEMORY_LIMIT = 2.0, 3.0


def canvas_gradebook(students: int, random: np.random.Generator) -> dict[str, Any]:
    """100 assignments marked to two decimals, with blanks and excused cells."""
    spelt = np.array(
        [f"{mark / 100:.2f}" for mark in range(10_001)] + [""] * 400 + ["EX"] * 100, dtype=object
    )
    columns: dict[str, Any] = {
        "Student": ["    Points Possible", *(f"Family{n}, Given{n % 977}" for n in range(students))],
        "ID": ["", *range(10_000, 10_000 + students)],
        "SIS Login ID": ["", *(f"login{n}" for n in range(students))],
        "Section": ["", *(f"Section {n % 40}" for n in range(students))],
    }
    for item in range(100):
        columns[f"Quiz {item} ({48_000 + item})"] = ["100.00", *random.choice(spelt, students)]
    return columns


def plain_table(students: int, random: np.random.Generator) -> dict[str, Any]:
    """A name and 100 whole marks: the easiest case for pandas."""
    marks = {f"Q{item}": random.integers(0, 21, students) for item in range(100)}
    return {"Name": [f"Given{n % 977} Family{n}" for n in range(students)], **marks}


def response_log(rows: int, random: np.random.Generator) -> dict[str, Any]:
    """ASSISTments responses: 200 rows a student, on 500 problems."""
    problems = random.integers(0, 500, rows)
    return {
        "order_id": 33_000_000 + random.permutation(rows),
        "user_id": 70_000 + random.integers(0, max(rows // 200, 2), rows),
        "problem_id": 51_000 + problems,
        "correct": random.integers(0, 2, rows),
        "attempt_count": random.integers(1, 5, rows),
        "ms_first_response": random.integers(500, 90_000, rows),
        "skill_name": np.array([f"Skill {n % 30}" for n in range(500)], dtype=object)[problems],
    }


def moodle_log(rows: int, random: np.random.Generator) -> dict[str, Any]:
    """A term of visits to 60 activities. Rows are terse, so that two million fit in the limit of 200 MB."""
    users, pages = (
        random.integers(0, max(rows // 1000, 2), rows).tolist(),
        random.integers(0, 60, rows).tolist(),
    )
    moments = np.datetime64("2025-12-20T00:00:00") - np.sort(random.integers(0, 100 * 86_400, rows))
    return {
        "Time": [f"{t[8:10]}/{t[5:7]}/{t[2:4]} {t[11:]}" for t in np.datetime_as_string(moments).tolist()],
        "User full name": [f"Name {user}" for user in users],
        "Event context": [f"Page: {page}" for page in pages],
        "Description": [
            f"The user with id '{user}' viewed course module id '{page}'."
            for user, page in zip(users, pages, strict=True)
        ],
    }


CASES = {
    "canvas": (canvas_gradebook, 50_000),
    "table": (plain_table, 50_000),
    "responses": (response_log, 2_000_000),
    "moodle": (moodle_log, 2_000_000),
}


def write(case: str, rows: int, path: Path) -> None:
    import pandas as pd

    pd.DataFrame(CASES[case][0](rows, np.random.default_rng(0))).to_csv(path, index=False)


def measure(reader: str, path: Path, small: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    import warnings

    import pandas as pd

    from core.gradebook.reading import read_gradebook

    warnings.simplefilter("ignore", pd.errors.DtypeWarning)

    def read_open_file(path: Path) -> object:
        with path.open("rb") as file:
            return pd.read_csv(file)

    readers: dict[str, Callable[[Path], object]] = {
        "ours": read_gradebook,
        "path": pd.read_csv,
        "file": read_open_file,
    }
    read = readers[reader]
    read(small)
    peaks, seconds = [_peak_megabytes()], []
    for _ in range(3):
        start = time.perf_counter()
        read(path)
        seconds.append(time.perf_counter() - start)
        peaks.append(_peak_megabytes())
    return min(seconds), peaks[1] - peaks[0]


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; all by default")
    within_limits = True
    headings = ["Case", "Rows", "File MB", "ms", "pandas: path", "pandas: file", "Peak MB", "pandas: path"]
    print(f"| {' | '.join(headings)} |\n" + "| --- " * len(headings) + "|")
    for case in parser.parse_args().cases or CASES:
        full = CASES[case][1]
        with tempfile.TemporaryDirectory() as folder:
            small, path = Path(folder, "small.csv"), Path(folder, "large.csv")
            _in_fresh_process(write, case, 30, small)
            for rows in (full // 4, full):
                _in_fresh_process(write, case, rows, path)
                (seconds, memory), (bare, bare_memory), (serial, _) = (
                    _in_fresh_process(measure, reader, path, small) for reader in ("ours", "path", "file")
                )
                slower, larger = seconds / bare, memory / max(bare_memory, 1)
                within_limits &= rows < full or (slower <= TIME_LIMIT and larger <= MEMORY_LIMIT)
                print(
                    f"| {case} | {rows:,} | {path.stat().st_size / 1e6:.0f} | {seconds * 1e3:.0f} "
                    f"| {bare * 1e3:.0f} ({slower:.1f}x) | {serial * 1e3:.0f} ({seconds / serial:.1f}x) "
                    f"| {memory:.0f} | {bare_memory:.0f} ({larger:.1f}x) |",
                    flush=True,
                )
    return 0 if within_limits else 1


if __name__ == "__main__":
    sys.exit(main())
