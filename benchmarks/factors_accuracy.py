"""How often the number of factors, the items to look at again and the gaps are right in simulated classes.

    python -m benchmarks.factors_accuracy [--classes N] [--seed N] [count] [items]

Every class has 15 items with loadings from 0.55 to 0.8, and 3% blanks. Marks are out of 20 with a ceiling.
Right/wrong items are passed by 16% to 93% of students.
"""

import argparse
import sys
from typing import Any

import numpy as np
import pandas as pd

import core
from core.arrays import Floats
from core.factors.correlations import correlate, moments, mostly_coarse
from core.factors.exploratory.count import count_factors
from core.progress import ignore

ITEMS, SIZES, KINDS = 15, (25, 60, 150, 300), ("marks", "right/wrong")
# A name -> the number of factors, and their correlation.
STRUCTURES = {
    "Noise": (0, 0.0),
    "One factor": (1, 0.0),
    "Three, r = 0.3": (3, 0.3),
    "Three, r = 0.6": (3, 0.6),
}


def abilities(
    generator: np.random.Generator, students: int, factors: int, between: float, ahead: Any = 0
) -> Floats:
    """What lies behind each mark, as a z-score."""
    noise = generator.normal(size=(students, ITEMS))
    if not factors:
        return noise
    general, own = generator.normal(size=(students, 1)), generator.normal(size=(students, factors))
    skills, loadings = (
        between**0.5 * general + (1 - between) ** 0.5 * own,
        generator.uniform(0.55, 0.8, ITEMS),
    )
    return (skills + ahead)[:, np.arange(ITEMS) % factors] * loadings + noise * np.sqrt(1 - loadings**2)


def as_marks(generator: np.random.Generator, behind: Floats, kind: str) -> Floats:
    ease = generator.uniform(-1, 1.5, ITEMS)
    marks = (
        np.clip(13 + 2 * ease + 3.5 * behind, 0, 20).round() if kind == "marks" else 1.0 * (behind > -ease)
    )
    return np.where(generator.random(marks.shape) < 0.03, np.nan, marks)


def counts(generator: np.random.Generator, classes: int) -> bool:
    """Whether a factor was seldom claimed that is not there."""
    print("Right count (too many), and after the slash parallel analysis alone.\n")
    print("| Class |", " | ".join(STRUCTURES), "|\n" + "| --- " * (len(STRUCTURES) + 1) + "|")
    excess = []
    for kind in KINDS:
        for students in SIZES:
            cells = []
            for factors, between in STRUCTURES.values():
                found = []
                for _ in range(classes):
                    marks = as_marks(generator, abilities(generator, students, factors, between), kind)
                    marks = marks.compress(moments(marks)[1] > 0, axis=1)
                    correlations = correlate(marks, mostly_coarse(marks))
                    count = count_factors(marks, correlations, 0, ignore)
                    found.append((count.factors, count.parallel))
                (right, alone), over = (
                    (np.array(found) == factors).mean(0),
                    (np.array(found) > factors).mean(0)[0],
                )
                cells.append(f"{right:.0%} ({over:.0%}) / {alone:.0%}")
                excess.append(over)
            print(f"| {students}, {kind} |", " | ".join(cells), "|", flush=True)
    return bool(np.mean(excess) <= 0.05)


def _review(generator: np.random.Generator, behind: Floats, kind: str) -> Any:
    marks = pd.DataFrame(as_marks(generator, behind, kind)).assign(Section=np.resize(["A", "B"], len(behind)))
    return core.analyse(marks, "items").review


def reviews(generator: np.random.Generator, classes: int) -> bool:
    """Whether sound tests were seldom doubted. Section B is always half a deviation ahead overall."""
    columns = ["Sound test: an item doubted", "By the rule of 0.2", "A false gap on an item"]
    columns += ["Reversed item found", "Unrelated item found", "Gap of one deviation found"]
    print("| Class |", " | ".join(columns), "|\n" + "| --- " * (len(columns) + 1) + "|")
    alarms = []
    for kind in KINDS:
        for students in SIZES:
            found, ahead = [], np.resize([-0.5, 0.5], students)[:, None]
            for _ in range(classes):
                behind = abilities(generator, students, 1, 0, ahead / 2)
                sound = _review(generator, behind, kind)
                faults = {flag.fault for flag in sound.flags}
                low = any(
                    item.discrimination is not None and item.discrimination < 0.2 for item in sound.items
                )
                found.append([bool(faults & {"backwards", "unrelated"}), low, "gap" in faults])
                for first, wanted in (
                    (-behind[:, :1], {"backwards", "unrelated"}),
                    (generator.normal(size=(students, 1)), {"backwards", "unrelated"}),
                    (behind[:, :1] + ahead, {"gap"}),
                ):
                    flags = _review(generator, np.hstack([first, behind[:, 1:]]), kind).flags
                    found[-1].append(any(flag.key == "0" and flag.fault in wanted for flag in flags))
            shares = np.mean(found, axis=0)
            alarms += [shares[0], shares[2]]
            print(f"| {students}, {kind} |", " | ".join(f"{share:.0%}" for share in shares), "|", flush=True)
    return bool(np.mean(alarms) <= 0.05)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["count", "items"])
    parser.add_argument("--classes", type=int, default=20)
    parser.add_argument("--seed", type=int, default=2027)
    flags = parser.parse_args()
    generator, met = np.random.default_rng(flags.seed), []
    for part in flags.parts:
        met.append({"count": counts, "items": reviews}[part](generator, flags.classes))
        print()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
