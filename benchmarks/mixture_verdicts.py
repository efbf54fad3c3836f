"""How often the mixtures' verdicts are right, beside that of k-means.

    python -m benchmarks.mixture_verdicts gmm | lca | sequences [--first-seed N] [--repeats N]

Exits with 1 if groups are claimed in over 5% of the classes without any, or the right k is found in under 90%
of those with some. Seeds below 2000 were used in choosing the constants.
"""

import argparse
import sys
from typing import Any

import numpy as np

import core
from benchmarks.simulated_classes import WITH_GROUPS, WITHOUT_GROUPS, simulate
from benchmarks.simulated_logs import LOGS_WITH_GROUPS, LOGS_WITHOUT_GROUPS, simulate_log
from benchmarks.verdict_accuracy import FALSE_CLAIMS, RIGHT_K, claimed, show, tabulate
from core.clustering.result import best_k


def rates(method: str, seeds: range) -> bool:
    def outcome(kind: str, students: int, seed: int) -> dict[str, float]:
        data: Any
        if method == "sequences":
            data, truth = simulate_log(kind, students, seed)
        else:
            made = simulate(kind, students, seed)
            data, truth = made.scores, made.truth
        result, groups = core.analyse(data, method), np.max(truth) + 1
        ks = {"Verdict": claimed(result), "BIC": best_k(result.solutions, "bic") or 1}
        if method != "sequences":
            ks["k-means's verdict"] = claimed(core.analyse(data, "kmeans"))
        return {name: k == groups if groups > 1 else k > 1 for name, k in ks.items()}

    kinds = (
        (LOGS_WITHOUT_GROUPS, LOGS_WITH_GROUPS) if method == "sequences" else (WITHOUT_GROUPS, WITH_GROUPS)
    )
    false, right = (
        tabulate(outcome, [kind for kind in each if method != "lca" or "right/wrong" in kind], seeds)
        for each in kinds
    )
    show("Groups claimed, where there are none", false)
    show("Right k, where there are groups", right)
    return bool(false["Verdict"].mean() <= FALSE_CLAIMS and right["Verdict"].mean() >= RIGHT_K)


def main() -> int:
    repeats = {"gmm": 1, "lca": 8, "sequences": 2}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("method", choices=repeats)
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--repeats", type=int, help="classes of each kind and size")
    flags = parser.parse_args()
    seeds = range(flags.first_seed, flags.first_seed + (flags.repeats or repeats[flags.method]))
    return 0 if rates(flags.method, seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
