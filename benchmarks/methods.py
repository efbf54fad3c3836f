"""Every method through `core.analyse`: with users' defaults, and without the checks beside its peers.

    python -m benchmarks.methods [METHOD ...] [--sizes SIZE ...] [--seed N] [--only defaults|peers] [--cpu]

The peers, and what each side must do, are declared in benchmarks/peers. Exits with 1 if a target is missed.
"""

import traceback
from collections.abc import Sequence
from itertools import groupby

from benchmarks import defaults
from benchmarks.cases import spelt
from benchmarks.timing import Clock, bold_if, finish, in_new_process, is_wanted, parser_of, print_table

type Table = tuple[list[str], list[list[str]]]


def with_defaults(
    names: Sequence[str], sizes: Sequence[str], seed: int, clock: Clock
) -> tuple[list[Table], list[str]]:
    rows = defaults.measure_all(names, sizes, seed, clock)
    head = ["Method", *map(spelt, sizes), "Peak memory", "10x students: time, memory"]
    tables = [(head, [[f"`{row.name}`", *row.cells, f"{row.peak:,.0f} MB", row.growth] for row in rows])]
    misses = [miss for row in rows for miss in row.misses]
    if defaults.LARGEST in sizes and is_wanted("hierarchical", names):
        peak, limit = in_new_process(defaults.ward_megabytes, seed), defaults.WARD_MEGABYTES
        title, cell = f"Ward, {spelt(defaults.WARD_SIZE)}", bold_if(peak > limit, f"{peak:,.0f} MB")
        tables.append((["Without checks", "Peak memory", "Limit"], [[title, cell, f"{limit} MB"]]))
        misses += [f"{title}: {peak:,.0f} MB, over {limit}"] * (peak > limit)
    return tables, misses


def beside_peers(
    names: Sequence[str], sizes: Sequence[str], seed: int, clock: Clock
) -> tuple[list[Table], list[str]]:
    # Only now, so that the peers' libraries have no part in the figures for memory.
    from benchmarks.peers import CONTESTS
    from benchmarks.peers.harness import hold, summary

    results, failures = [], []
    for contest in (each for each in CONTESTS if is_wanted(each.name, names)):
        try:
            results += hold(contest, sizes, seed, clock)
        except Exception as error:  # the other contests are still worth having
            traceback.print_exc()
            failures.append(f"{contest.name}: {error!r}")
    usual = groupby((each for each in results if not each.contest.sizes), lambda each: each.contest.name)
    special = (each for each in results if each.contest.sizes)
    tables = [
        (
            ["Method", "Peer", *map(spelt, sizes), "Quality, at its worst"],
            [[f"`{name}`", *summary(list(own), sizes)] for name, own in usual],
        ),
        (
            ["Task", "Class", "Peer", "Cohortlens", "Faster", "Target", "Quality"],
            [each.cells() for each in special],
        ),
    ]
    return tables, [miss for each in results for miss in each.misses()] + failures


def main() -> None:
    parts = {"defaults": with_defaults, "peers": beside_peers}
    parser = parser_of(__doc__, "METHOD")
    parser.add_argument("--only", choices=parts)
    flags = parser.parse_args()
    found = [
        part(flags.names, flags.sizes, flags.seed, flags.clock)
        for name, part in parts.items()
        if flags.only in (name, None)
    ]
    for tables, _ in found:
        for table in tables:
            print_table(*table)
    finish([miss for _, misses in found for miss in misses])


if __name__ == "__main__":
    main()
