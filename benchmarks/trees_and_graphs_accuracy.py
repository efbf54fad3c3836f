"""How often the verdict is right for hierarchical, spectral and Markov clustering.

    python -m benchmarks.trees_and_graphs_accuracy [--first-seed N] [--repeats N] [METHOD ...]

A METHOD is spectral, markov or a linkage. Groups count as found if the verdict has their number and the
clusters shown match them (adjusted Rand index of 0.8). A headline is misleading if it presents as the groups
clusters that are far from them (under 0.5). Exits with 1 if groups are claimed in over 5% of the classes
without any. Seeds below 3000 were used in choosing the constants.
"""

import argparse
import sys
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from benchmarks.simulated_classes import SIZES, WITH_GROUPS, WITHOUT_GROUPS, SimulatedClass, simulate
from benchmarks.simulated_shapes import SHAPE_SIZES, SHAPES, simulate_shape
from core.agreement import adjusted_rand, crosstab
from core.clustering.method import ClusteringMethod
from core.gradebook.frames import from_frame
from core.gradebook.preparation import prepare
from core.progress import ignore
from core.registry import find_method
from core.threads import spread

FALSE_CLAIMS = 0.05
METHODS = ("spectral", "markov", "ward", "average", "complete", "single")


def outcome(name: str, made: SimulatedClass) -> tuple[bool, bool, bool, bool]:
    """Whether groups are claimed, their number is right, they are found, and the headline misleads."""
    method, options = (name, {}) if name in METHODS[:2] else ("hierarchical", {"linkage": name})
    # The verdict alone, without the resampling that would take most of the time.
    book, declared = from_frame(made.scores), cast(ClusteringMethod, find_method(method))
    settings = declared.options.parse({"checks": False, **options})
    result = declared.run(book, settings, ignore)
    plan = resolve_name(declared.plan)(book, prepare(book, settings), settings)
    verdict, k = plan.judge(plan.matrix, result.solutions, settings, ignore)
    match = adjusted_rand(crosstab(made.truth, result.solution(k).labels))
    claimed, right = verdict.kind == "groups", verdict.groups == made.groups
    presented = claimed and "not those groups" not in verdict.headline
    return claimed, right, right and match >= 0.8, presented and match < 0.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("methods", nargs="*", default=METHODS)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--repeats", type=int, default=1, help="classes of each kind and size")
    flags = parser.parse_args()
    seeds = range(flags.first_seed, flags.first_seed + flags.repeats)

    def classes(kinds: Any, make: Any = simulate, sizes: Any = SIZES) -> list[SimulatedClass]:
        return [make(kind, students, seed) for kind in kinds for students in sizes for seed in seeds]

    single, double = ([kind for kind in SHAPES if SHAPES[kind][1] == groups] for groups in (1, 2))
    sets = {
        "no groups": classes(WITHOUT_GROUPS),
        "one ring or arc": classes(single, simulate_shape, SHAPE_SIZES),
        "groups": classes(WITH_GROUPS),
        "two rings or half-moons": classes(double, simulate_shape, SHAPE_SIZES),
    }
    print(
        "| Method | Kind | Classes | Groups claimed | Right number | Found | Misleading |\n"
        + "| --- " * 7
        + "|"
    )
    worst = 0.0
    for name in flags.methods:
        for kind, made in sets.items():
            if made[0].groups == 1 and (name, kind) != ("ward", "one ring or arc") and name != "spectral":
                continue  # the others share spectral's criterion, or that of k-means
            shares = np.mean(spread(lambda each: outcome(name, each), made), axis=0)  # noqa: B023
            cells = [
                f"{share:.1%}" if made[0].groups > 1 or not at else "" for at, share in enumerate(shares)
            ]
            print(f"| {name} | {kind} | {len(made)} | {' | '.join(cells)} |", flush=True)
            worst = max(worst, shares[0] * (kind == "no groups"))
    return int(worst > FALSE_CLAIMS)


if __name__ == "__main__":
    sys.exit(main())
