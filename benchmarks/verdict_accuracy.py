"""How often the verdict is right on simulated classes, beside BIC and the silhouette.

    python -m benchmarks.verdict_accuracy [classes | seeds | guards] [--first-seed N] [--repeats N]

`classes` exits with 1 if groups are claimed in over 5% of the classes without any, or the right k is found in
under 90% of those with some. Seeds below 2000 were used in choosing the verdict's constants.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score  # type: ignore[import-untyped,unused-ignore]

import core
from benchmarks.simulated_classes import (
    ACCIDENTS,
    SIZES,
    WITH_GROUPS,
    WITHOUT_GROUPS,
    in_two_sections,
    simulate,
)
from core.clustering.result import Clustering, best_k
from core.threads import spread

FALSE_CLAIMS, RIGHT_K = 0.05, 0.9
SMALL = 40  # students


def cluster(data: Any, **options: Any) -> Clustering:
    return cast(Clustering, core.analyse(data, "kmeans", **options))


def claimed(result: Clustering) -> int:
    """The verdict's k, and 1 where it finds no groups."""
    return result.k if result.distinct_groups else 1


def tabulate(
    outcome: Callable[[str, int, int], dict[str, float]], kinds: Sequence[str], seeds: range
) -> pd.DataFrame:
    """A row for each simulated class."""
    cases = [(kind, students, seed) for kind in kinds for students in SIZES for seed in seeds]
    index = pd.MultiIndex.from_tuples(cases, names=["kind", "students", "seed"])
    return pd.DataFrame(spread(lambda case: outcome(*case), cases), index)


def show(title: str, table: pd.DataFrame) -> None:
    small = table.index.get_level_values("students") <= SMALL
    parts = {str(kind): part for kind, part in table.groupby("kind", sort=False)}
    parts |= {f"Up to {SMALL} students": table[small], f"Over {SMALL} students": table[~small], "All": table}
    print(f"\n| {title} | Classes | {' | '.join(table.columns)} |\n|{' --- |' * (len(table.columns) + 2)}")
    for name, part in parts.items():
        print(f"| {name} | {len(part)} | {' | '.join(f'{share:.1%}' for share in part.mean())} |")


def classes(seeds: range) -> bool:
    def outcome(kind: str, students: int, seed: int) -> dict[str, float]:
        made = simulate(kind, students, seed)
        result = cluster(made.scores)
        ks = {name: best_k(result.solutions, name.lower()) or 1 for name in ("BIC", "Silhouette")}
        ks = {"Verdict": claimed(result)} | ks
        return {name: k == made.groups if made.groups > 1 else k > 1 for name, k in ks.items()}

    false, right = (tabulate(outcome, list(kinds), seeds) for kinds in (WITHOUT_GROUPS, WITH_GROUPS))
    show("Groups claimed, where there are none", false)
    show("Right k, where there are groups", right)
    return bool(false["Verdict"].mean() <= FALSE_CLAIMS and right["Verdict"].mean() >= RIGHT_K)


def other_seeds(seeds: range) -> bool:
    def outcome(kind: str, students: int, seed: int) -> dict[str, float]:
        scores = simulate(kind, students, seed).scores
        first, second = cluster(scores, seed=0), cluster(scores, seed=seed + 1)
        return {
            "Groups or none": first.distinct_groups != second.distinct_groups,
            "That, or their number": claimed(first) != claimed(second),
            "The k shown, bands too": first.k != second.k,
        }

    show("Changed by another seed", tabulate(outcome, [*WITHOUT_GROUPS, *WITH_GROUPS], seeds))
    return True


def guards(seeds: range) -> bool:
    def outcome(kind: str, students: int, seed: int) -> dict[str, float]:
        made = simulate(kind, students, seed)

        def labels(data: Any) -> Any:
            return cluster(data, k=max(made.groups, 2), checks=False).solution().labels[:students]

        clean, random = labels(made.scores), np.random.default_rng([seed, students])
        same = {
            name: np.array_equal(clean, labels(add(random, made.scores))) for name, add in ACCIDENTS.items()
        }
        scores, sections = in_two_sections(made.scores, made.scores.shape[1] // 2, 0)
        found = labels(pd.DataFrame(scores).assign(Section=sections))
        return {**same, "clusters do not follow sections": adjusted_rand_score(sections, found) < 0.3}

    show("Every other student's cluster as it was", tabulate(outcome, [*WITHOUT_GROUPS, *WITH_GROUPS], seeds))
    return True


def main() -> int:
    tables = {"classes": classes, "seeds": other_seeds, "guards": guards}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", nargs="?", choices=tables, default="classes")
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5, help="classes of each kind and size")
    arguments = parser.parse_args()
    return (
        0
        if tables[arguments.table](range(arguments.first_seed, arguments.first_seed + arguments.repeats))
        else 1
    )


if __name__ == "__main__":
    sys.exit(main())
