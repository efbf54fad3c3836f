"""How often CFA, LCFA and EPCA say the right thing about simulated classes.

python -m benchmarks.factor_models_accuracy
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.special import expit

import core
from core.arrays import Floats

SIZES = (25, 60, 250)
ITEMS = 12
MOST_FALSE_ALARMS = 0.12
type Simulation = Callable[[np.random.Generator, int], bool]


def marks(generator: np.random.Generator, students: int, loading: float, blanks: float = 0) -> Floats:
    """Six items on each of two factors that correlate at 0.3."""
    factors = generator.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], students).repeat(ITEMS // 2, axis=1)
    values = loading * factors + generator.normal(0, (1 - loading**2) ** 0.5, factors.shape)
    return np.where(generator.random(values.shape) < blanks, np.nan, values)


def rejected(blanks: float, measure: str = "corrected_p_value", wrong: bool = False) -> Simulation:
    """The wrong model deals the items out alternately."""
    names = [f"Item {number + 1}" for number in range(ITEMS)]
    model = {"A": names[::2], "B": names[1::2]} if wrong else {"A": names[:6], "B": names[6:]}

    def simulate(generator: np.random.Generator, students: int) -> bool:
        result = core.analyse(marks(generator, students, 0.7, blanks), "cfa", model=model, checks=False)
        p_value = result.to_dict()["fit"][measure]
        return p_value is not None and p_value < 0.05

    return simulate


def found(method: str, loading: float) -> Simulation:
    """Right/wrong items of varied difficulty. For EPCA, a third each are marks and counts instead."""

    def simulate(generator: np.random.Generator, students: int) -> bool:
        values = marks(generator, students, loading)
        table = (values > generator.uniform(-1, 1, ITEMS)) * 1.0
        if method == "epca":
            table[:, ::3], table[:, 1::3] = (
                values[:, ::3],
                generator.poisson(4 * expit(2 * values[:, 1::3] - 2)),
            )
        options = {"k": 1, "restarts": 4} if method == "lcfa" else {"k": "1..2"}
        return bool(core.analyse(table, method, **options).to_dict()["beyond_chance"])

    return simulate


# What is counted, how, in how many classes of each size, and whether it is a false alarm.
ROWS: list[tuple[str, Simulation, int, bool]] = [
    ("CFA rejects a true model, by plain chi-square", rejected(0, "p_value"), 100, False),
    ("CFA rejects a true model, allowing for class size", rejected(0), 100, True),
    ("The same, with 5% blanks", rejected(0.05), 60, True),
    ("CFA rejects a wrong model", rejected(0, wrong=True), 40, False),
    ("LCFA finds factors in noise", found("lcfa", 0), 60, True),
    ("LCFA finds real factors", found("lcfa", 0.7), 30, False),
    ("EPCA finds a pattern in noise", found("epca", 0), 60, True),
    ("EPCA finds a real pattern", found("epca", 0.7), 30, False),
]


def main() -> bool:
    met = True
    print(f"| | {' | '.join(f'{size} students' for size in SIZES)} |\n" + "| --- " * (len(SIZES) + 1) + "|")
    for name, simulate, runs, false_alarm in ROWS:
        counts = [
            sum(simulate(np.random.default_rng([size, run]), size) for run in range(runs)) for size in SIZES
        ]
        met &= not false_alarm or max(counts) <= MOST_FALSE_ALARMS * runs
        print(f"| {name} | {' | '.join(f'{count} of {runs}' for count in counts)} |", flush=True)
    return met


if __name__ == "__main__":
    sys.exit(not main())
