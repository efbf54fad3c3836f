"""A fitting simulated class for each method, at the sizes at which everything is timed."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulated_logs import walk
from benchmarks.timing import simulated_marks

SIZES = ("30x12", "300x30", "5000x40", "50000x100")
_RIGHT_OR_WRONG = ("lca", "lcfa", "sia")


def case(method: str, size: str, seed: int, blanks: float = 0) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table, as a file would have it, and the options that the method cannot do without."""
    students, items = map(int, size.split("x"))
    generator = np.random.default_rng(seed)
    if method == "sequences":
        return _log(students, min(items, 80), generator), {}  # an event for each item, within the limit
    marks = simulated_marks(
        "continuum" if method in ("factors", "cfa", "items") else "groups", students, items, seed
    )
    if method in _RIGHT_OR_WRONG:
        marks = (marks > 62).astype(float)
    marks = marks.mask(generator.random(marks.shape) < blanks).rename_axis("Student ID")
    if method in ("guided", "kprototypes"):
        marks.insert(0, "Track", np.where(marks.iloc[:, :3].mean(axis=1) > 62, "Extended", "Core"))
    names = list(marks.columns)
    needs = {
        "cfa": {"model": [f"F{factor}={','.join(names[factor::3][:8])}" for factor in range(3)]},
        "guided": {"labels": "Track"},
    }
    return marks, needs.get(method, {})


def _log(students: int, steps: int, generator: np.random.Generator) -> pd.DataFrame:
    chains = generator.dirichlet(np.ones(10), (3, 10))[np.arange(students) % 3]
    times = pd.date_range("2026-09-01", periods=steps, freq="h").strftime("%Y-%m-%d %H:%M")
    events = {
        "Student ID": np.arange(students).repeat(steps),
        "Time": np.tile(times, students),
        "Activity": np.array([f"Page {name}" for name in "ABCDEFGHIJ"])[
            np.ravel(walk(generator, chains, np.full(students, steps)))
        ],
    }
    return pd.DataFrame(events).set_index("Student ID")
