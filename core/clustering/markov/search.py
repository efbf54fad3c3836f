"""An inflation for each k. Inflation only roughly orders the numbers of clusters, and skips some."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.graph.cuts import as_fit, between, suggested, tighten, whole_parts
from core.clustering.graph.neighbours import Graph, neighbour_graph
from core.clustering.markov import MarkovOptions
from core.clustering.markov.flow import settle
from core.clustering.markov.pooling import pools
from core.clustering.method import Fit, Plan
from core.clustering.pairs import bridged
from core.clustering.repeats import part_of
from core.clustering.verdict.by_links import judge_by_links
from core.errors import InputError
from core.gradebook.model import Gradebook, counted
from core.gradebook.preparation import Prepared
from core.limits import MAX_K
from core.progress import Report, ignore

_LADDER = tuple(round(1 + 2 ** (step / 2), 3) for step in range(-7, 9))  # 1.088 to 17
_USUAL = _LADDER.index(1.5)
_MOST_NODES, _QUICK_NODES = 400, 64  # a larger graph is pooled
_HALVINGS, _QUICK_HALVINGS = 4, 1  # of a step between two inflations, in search of a k that it skipped


def plan(book: Gradebook, prepared: Prepared, options: MarkovOptions) -> Plan:
    chooser = partial(suggested, merit=lambda solution: solution.facts["persistence"])
    judge = partial(judge_by_links, students=prepared.rows)
    return Plan(bridged(prepared.matrix), sweep, _quick, judge, chooser, compact=False)


def sweep(matrix: Floats, ks: Sequence[int], options: MarkovOptions, report: Report) -> list[Fit]:
    """A fit for each k, or the one fit of a fixed inflation.

    `inflations` has a row for each one tried, with its number of clusters. A fit's `inflation` is None if
    none gave its k. `persistence` is how many doublings of (inflation - 1) give it.
    """
    graph = neighbour_graph(matrix, options.neighbours, part_of(report, 0, 1, 2))
    runs = _Runs(graph, _MOST_NODES, part_of(report, 1, 1, 2))
    cautions: tuple[str, ...] = ()
    if options.inflation:
        if runs.parts > MAX_K or runs.count(options.inflation) > MAX_K:
            raise InputError(
                f"An inflation of {options.inflation:g} gives more clusters than the limit of {MAX_K}. "
                "Choose a lower one or more neighbours, or 0 to have an inflation sought for each k."
            )
        if (k := runs.count(options.inflation)) not in ks:
            cautions = (f"The fixed inflation decides k, and gives {counted(k, 'cluster')}.",)
        ks = [k]
    else:
        runs.search(ks, _HALVINGS)
    fits = [runs.fit(k) for k in ks]
    missed = [fit.k for fit in fits if fit.facts["inflation"] is None and fit.k > 1]
    tried = np.array(sorted(runs.counts.items()), float).reshape(-1, 2)
    cautions += (_no_inflation_gives(missed),) if missed else ()
    return [replace(fits[0], shared={"inflations": tried}, cautions=cautions), *fits[1:]]


def _quick(matrix: Floats, ks: Sequence[int], options: MarkovOptions) -> Labels:
    """A resample is compared at the same k, whichever inflation gives it that."""
    runs = _Runs(neighbour_graph(matrix, options.neighbours), _QUICK_NODES, ignore)
    runs.search(ks, _QUICK_HALVINGS)
    return np.array([runs.clusters(k)[runs.graph.nodes] for k in ks])


def _no_inflation_gives(ks: Sequence[int]) -> str:
    which = f"{', '.join(map(str, ks[:-1]))} or {ks[-1]} clusters" if ks[1:] else counted(ks[0], "cluster")
    return (
        f"No inflation that was tried gives {which}. For {'those' if ks[1:] else 'that'}, the nearest result "
        "with more clusters has had its closest ones joined."
    )


class _Runs:
    """MCL on one graph, at as many inflations as it takes."""

    def __init__(self, graph: Graph, most_nodes: int, report: Report) -> None:
        self.graph, self.report, self.parts = graph, report, int(graph.parts.max()) + 1
        self.labels: dict[float, Labels] = {}
        self.counts: dict[float, int] = {}
        if self.parts > MAX_K:
            return  # every k is made of whole parts
        self.pools = pools(graph, most_nodes)
        table = between(graph.links, self.pools, int(self.pools.max()) + 1)
        # Flow may stay where it is, as readily as it takes the strongest link.
        np.fill_diagonal(table, table.max(axis=1) + 1e-300)
        self.start = (table / table.sum(axis=1, keepdims=True)).astype(np.float32)

    def count(self, inflation: float) -> int:
        if inflation not in self.counts:
            self.report(1 - 0.9 ** len(self.counts))
            self.labels[inflation] = settle(self.start, inflation)
            self.counts[inflation] = int(self.labels[inflation].max()) + 1
        return self.counts[inflation]

    def search(self, ks: Sequence[int], halvings: int) -> None:
        """Climb down and up the ladder until the range is passed, then halve the steps that skip a k."""
        if self.parts > MAX_K:
            return
        for inflation in _LADDER[_USUAL::-1]:
            if self.count(inflation) < max(ks[0], self.parts + 1):
                break
        for inflation in _LADDER[_USUAL:]:
            if self.count(inflation) > ks[-1]:
                break
        for _ in range(halvings):
            missing = set(ks) - set(self.counts.values())
            for (low, one), (high, other) in pairwise(sorted(self.counts.items())):
                if any(min(one, other) < k < max(one, other) for k in missing):
                    self.count(round(1 + math.sqrt((low - 1) * (high - 1)), 3))

    def fit(self, k: int) -> Fit:
        facts = {"inflation": self._inflation(k), "persistence": self._persistence(k)}
        return as_fit(self.graph, self.clusters(k), k, **facts)

    def clusters(self, k: int) -> Labels:
        """Each node's."""
        labels = whole_parts(self.graph, k)
        if labels is None:
            inflation = self._inflation(k)
            labels = (self.labels[inflation] if inflation else self._joined(k))[self.pools]
            if len(self.start) < len(self.pools):  # a pool can straddle a border
                tighten(self.graph.links, self.graph.degrees, labels, k)
        return labels

    def _inflation(self, k: int) -> float | None:
        """Of the inflations that give k, the middle one."""
        giving = sorted(inflation for inflation, count in self.counts.items() if count == k)
        return giving[(len(giving) - 1) // 2] if giving else None

    def _persistence(self, k: int) -> float:
        """Each inflation stands for half the way to its neighbours. Whole parts last down to the lowest."""
        tried = sorted(self.counts)
        steps = np.diff(np.log2(np.array([min([_LADDER[0], *tried]), *tried, *tried[-1:]]) - 1))
        widths = (steps[:-1] + steps[1:]) / 2
        widths[:1] += steps[:1] / 2
        return float(widths[[self.counts[inflation] == k for inflation in tried]].sum())

    def _joined(self, k: int) -> Labels:
        """From the nearest run with more clusters, join the pairs that lower the normalised cut most."""
        finer = [(count, inflation) for inflation, count in self.counts.items() if count > k]
        labels = self.labels[min(finer)[1]] if finer else np.arange(len(self.start), dtype=np.int32)
        table = between(self.graph.links, labels[self.pools], int(labels.max()) + 1)
        while len(table) > k:
            inside, volumes = table.diagonal(), table.sum(axis=1)
            gains = (inside[:, None] + inside + 2 * table) / (volumes[:, None] + volumes)
            gains -= (inside / volumes)[:, None] + inside / volumes
            kept, gone = divmod(int(np.where(np.triu(table, 1) > 0, gains, -np.inf).argmax()), len(table))
            table[kept] += table[gone]
            table[:, kept] += table[:, gone]
            table = np.delete(np.delete(table, gone, 0), gone, 1)
            labels = np.where(labels == gone, kept, labels - (labels > gone))
        return labels
