"""A fitting simulated class for each method, at the sizes at which everything is timed."""

import math
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.simulated_logs import as_log, walk
from core.arrays import Floats, Ints
from core.gradebook.model import Gradebook

SIZES = ("30x12", "300x30", "5000x40", "50000x100")
# Settings that have kernels of their own. The first word is the method.
VARIANTS: dict[str, dict[str, Any]] = {
    "gmm diag": {"covariance": "diag"},
    "gmm full": {"covariance": "full"},
    "factors polychoric": {"correlation": "polychoric"},
    "teams alike": {"mode": "alike"},
}
_RIGHT_OR_WRONG = ("lca", "lcfa", "sia")
_MOST_STEPS = 80  # for each student, so that the largest log is within the limit


def shape_of(size: str) -> tuple[int, int]:
    students, items = map(int, size.split("x"))
    return students, items


def cells_of(size: str) -> int:
    return math.prod(shape_of(size))


def spelt(size: str) -> str:
    return "{:,} x {:,}".format(*shape_of(size))


def case(name: str, size: str, seed: int, blanks: float = 0) -> tuple[pd.DataFrame, dict[str, Any]]:
    """For a method or a variant, the table as a file would have it, and the options that it needs."""
    method, (students, items) = name.split()[0], shape_of(size)
    if method == "sequences":
        return _as_events(_paths(students, items, seed)), {}
    if name in ("cfa", "factors polychoric"):
        marks = ratings(students, items, 3, seed)
    else:
        kind = "continuum" if method in ("factors", "items", "teams", "conversations") else "groups"
        marks = simulated_marks(kind, students, items, seed)
    if method in _RIGHT_OR_WRONG:
        marks = right_or_wrong(marks)
    marks = with_blanks(marks, blanks, seed).rename_axis("Student ID")
    names = list(marks.columns)
    if method in ("guided", "kprototypes"):
        marks.insert(0, "Track", np.where(marks.iloc[:, :3].mean(axis=1) > 62, "Extended", "Core"))
    needs = {
        "cfa": {"model": [f"F{factor}={','.join(names[factor::3][:8])}" for factor in range(3)]},
        "guided": {"labels": "Track"},
    }
    return marks, needs.get(method, {}) | VARIANTS.get(name, {})


def case_in_python(
    name: str, size: str, seed: int, blanks: float = 0
) -> tuple[pd.DataFrame | Gradebook, dict[str, Any]]:
    """The same for `core.analyse`, which takes a log only once it has been read."""
    if name == "sequences":
        return as_log(_paths(*shape_of(size), seed)), {}
    return case(name, size, seed, blanks)


def simulated_marks(kind: str, students: int, items: int, seed: int) -> pd.DataFrame:
    """Whole marks out of 100: five overlapping `groups`, or a `continuum` of ability with two side skills."""
    generator = np.random.default_rng(seed)
    if kind == "groups":
        centres, groups = _groups(generator, students, items)
        marks = centres[groups]
    else:
        loadings = np.vstack([generator.uniform(0.6, 1.2, items), generator.normal(0, 0.35, (2, items))])
        marks = generator.normal(size=(students, 3)) @ loadings
    # In place, so that making the class does not set the peak of memory.
    marks += generator.normal(size=marks.shape)
    marks *= 12
    marks += 62
    return _named(marks.clip(0, 100, out=marks).round(out=marks))


def planted_groups(students: int, items: int, seed: int) -> Ints:
    """Those of `simulated_marks("groups", ...)`."""
    return _groups(np.random.default_rng(seed), students, items)[1]


def ratings(students: int, items: int, factors: int, seed: int) -> pd.DataFrame:
    """Six-point answers, whose items take turns to follow each of some related factors."""
    generator = np.random.default_rng(seed)
    traits = 0.87 * generator.normal(size=(students, factors)) + 0.5 * generator.normal(size=(students, 1))
    answers = np.empty((students, items))
    for item, loading in enumerate(generator.uniform(0.55, 0.85, items)):
        noise = generator.normal(generator.normal(0, 0.4), np.sqrt(1 - loading**2), students)
        answers[:, item] = np.digitize(
            loading * traits[:, item % factors] + noise, [-1.5, -0.8, -0.2, 0.4, 1.1]
        )
    return _named(answers + 1)


def right_or_wrong(marks: pd.DataFrame) -> pd.DataFrame:
    """The items grow harder from left to right."""
    return (marks > np.linspace(54, 70, marks.shape[1])).astype(float)


def with_blanks(marks: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    if not share:
        return marks
    return marks.mask(np.random.default_rng([seed, 1]).random(marks.shape, np.float32) < share)


def _groups(generator: np.random.Generator, students: int, items: int) -> tuple[Floats, Ints]:
    return generator.normal(0, 0.8, (5, items)), generator.choice(5, students, p=[0.3, 0.25, 0.2, 0.15, 0.1])


def _named(marks: Floats) -> pd.DataFrame:
    return pd.DataFrame(marks, columns=[f"Q{item + 1}" for item in range(marks.shape[1])])


def _paths(students: int, steps: int, seed: int) -> list[Ints]:
    """Three habits of moving between ten activities."""
    generator = np.random.default_rng(seed)
    chains = generator.dirichlet(np.ones(10), (3, 10))[np.arange(students) % 3]
    return walk(generator, chains, np.full(students, min(steps, _MOST_STEPS)))


def _as_events(paths: list[Ints]) -> pd.DataFrame:
    students, steps = len(paths), len(paths[0])
    times = pd.date_range("2026-09-01", periods=steps, freq="h").strftime("%Y-%m-%d %H:%M")
    events = {
        "Student ID": np.arange(students).repeat(steps),
        "Time": times[np.tile(np.arange(steps), students)],
        "Activity": pd.Index([f"Page {name}" for name in "ABCDEFGHIJ"])[np.ravel(paths)],
    }
    return pd.DataFrame(events).set_index("Student ID")
