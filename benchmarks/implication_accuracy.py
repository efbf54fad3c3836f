"""How often rules are wrongly said to go beyond ability, and how often a real prerequisite is found.

python -m benchmarks.implication_accuracy [CLASSES IN EACH CELL]
"""

import sys

import numpy as np

import core
from core.arrays import Floats

SIZES = (25, 100, 500, 2_000)
KINDS = ("right/wrong", "skewed ability", "two ability groups", "guessing", "15% blanks", "marks out of 20")
ITEMS = 16
MOST_FALSE = 0.05


def one_ability(kind: str, students: int, generator: np.random.Generator) -> Floats:
    """Marks that depend on nothing but each student's level."""
    ability = generator.normal(size=(students, 1))
    if kind == "skewed ability":
        ability = 1.4 - generator.gamma(2, 0.7, (students, 1))
    elif kind == "two ability groups":
        ability = 0.45 * ability + generator.choice([-0.9, 0.9], (students, 1))
    lead = generator.uniform(0.8, 2.4, ITEMS) * (ability - generator.uniform(-1.4, 1.2, ITEMS))
    if kind == "marks out of 20":
        return np.clip(13 + 1.5 * lead + generator.normal(0, 2, lead.shape), 1, 20).round()
    right = lead + generator.logistic(size=lead.shape) > 0
    if kind == "guessing":
        right |= generator.random(lead.shape) < 0.25
    return np.where(generator.random(lead.shape) < 0.15 * (kind == "15% blanks"), np.nan, right)


def main() -> int:
    classes = int(sys.argv[1]) if sys.argv[1:] else 20
    generator, wrong = np.random.default_rng(0), 0
    print("Classes with any rule beyond ability (rules found / rules put down to ability, on average)\n")
    print(f"| Class | {' | '.join(f'{size:,} students' for size in SIZES)} |\n{'| --- ' * (len(SIZES) + 1)}|")
    for kind in (*KINDS, "one real prerequisite"):
        cells = []
        for size in SIZES:
            flagged = found = expected = 0.0
            for _ in range(classes):
                marks = one_ability(kind, size, generator)
                if kind not in KINDS:
                    # Two items of middling difficulty: the second needs the first.
                    first, second = np.argsort(-marks.mean(axis=0))[[ITEMS // 2, ITEMS // 4]]
                    marks[:, second] *= np.maximum(marks[:, first], generator.random(size) < 0.05)
                result = core.analyse(marks, "sia")
                rules = result.rules()
                flagged += rules.beyond.any()
                found += len(rules) / classes
                expected += result.checks.one_ability.rules(result.sieve) / classes
            wrong += flagged * (kind in KINDS)
            cells.append(f"{flagged:.0f} of {classes} ({found:.0f} / {expected:.0f})")
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)
    return int(wrong > MOST_FALSE * classes * len(SIZES) * len(KINDS))


if __name__ == "__main__":
    sys.exit(main())
