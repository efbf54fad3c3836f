"""Co-clustering a sparse table of CLASSIC3's size and density, beside the same algorithm in plain SciPy.

    python -m benchmarks.coclustering [--seed N]

Both make 10 restarts with 3 row clusters. The target is for the search, where both start from the table's
non-zero cells. The second pair of times starts from a dense DataFrame, which both must first go through.
"""

import argparse
import sys
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

import core
from benchmarks.timing import median_seconds
from core.agreement import crosstab
from core.arrays import Floats
from core.coclustering.search import search
from core.coclustering.table import Table

DOCUMENTS, TERMS, WORDS = 3_891, 4_303, 256_000
RESTARTS, TARGET = 10, 10


def simulated_counts(seed: int) -> tuple[Any, Any]:
    """Three collections that share a long-tailed vocabulary and favour different parts of it."""
    generator = np.random.default_rng(seed)
    collections = generator.integers(0, 3, DOCUMENTS)
    usage = generator.gamma(0.5, 1, (3, TERMS)) / (np.arange(TERMS) + 60)
    usage /= usage.sum(axis=1, keepdims=True)
    lengths = generator.gamma(4, 0.25 * 190_000 / DOCUMENTS, (DOCUMENTS, 1)) + 3
    counts = sparse.coo_array(generator.poisson(lengths * usage[collections]).astype(float))
    counts.data *= generator.geometric(190_000 / WORDS, counts.nnz)  # a word that is used tends to come again
    counts = counts.tocsr()
    return counts[:, counts.sum(axis=0) > 0], collections


def bits(blocks: Floats) -> float:
    joint = blocks / blocks.sum()
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    return float(
        (xlogy(joint, joint).sum() - xlogy(rows, rows).sum() - xlogy(columns, columns).sum()) / np.log(2)
    )


def with_scipy(counts: Any, shape: tuple[int, int]) -> tuple[float, Any]:
    """The paper's alternation, with the same rule for stopping."""
    generator, by_row = np.random.default_rng(0), sparse.csr_array(counts)
    tables, best = (by_row, by_row.T.tocsr()), (0.0, None)

    def indicator(labels: Any, clusters: int) -> Any:
        return sparse.csr_array(
            (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), (len(labels), clusters)
        )

    for _ in range(RESTARTS):
        labels = [generator.integers(0, k, size) for k, size in zip(shape, by_row.shape, strict=True)]
        kept = 0.0
        for _ in range(100):
            for own, other in ((0, 1), (1, 0)):
                sums = (tables[own] @ indicator(labels[other], shape[other])).toarray()
                blocks = indicator(labels[own], shape[own]).T @ sums + 1e-100
                labels[own] = (sums @ np.log(blocks / blocks.sum(axis=1, keepdims=True)).T).argmax(axis=1)
            before, kept = kept, bits(indicator(labels[1], shape[1]).T @ sums)
            if kept - before <= 1e-5 * kept:
                break
        best = max(best, (kept, labels[0]), key=lambda found: found[0])
    return best


def with_kernels(cells: Any, shape: tuple[int, int]) -> tuple[float, Any]:
    lines = cells.indptr.astype(np.int64), cells.indices.astype(np.uint32), cells.data
    table = Table(lines, cells.shape, scores=False)
    fit = search(table, [shape], RESTARTS, 0)[shape]
    return fit.kept, fit.rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    counts, collections = simulated_counts(parser.parse_args().seed)
    frame = pd.DataFrame(counts.toarray())
    print(f"{counts.shape[0]:,} x {counts.shape[1]:,}, with {counts.nnz:,} counts above zero.\n")
    print("| Column clusters | Search | SciPy | Times faster | From a frame | SciPy | Bits | Rows right |")
    print("| --- " * 8 + "|")
    with_kernels(counts, (3, 3))
    converting, _ = median_seconds(lambda: sparse.csr_array(frame.to_numpy()), 0.5)
    missed = False
    for columns in (3, 20, 200):
        ours, (kept, rows) = median_seconds(partial(with_kernels, counts, (3, columns)), 1)
        theirs, (their_kept, their_rows) = median_seconds(partial(with_scipy, counts, (3, columns)), 1)
        whole, _ = median_seconds(
            partial(core.analyse, frame, "cocluster", k=3, column_k=columns, checks=False), 1
        )
        right = (crosstab(each, collections).max(axis=1).sum() / DOCUMENTS for each in (rows, their_rows))
        print(
            f"| {columns} | {ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f} | {whole:.2f} s | "
            f"{converting + theirs:.2f} s | {kept:.4f} against {their_kept:.4f} | "
            + " against ".join(f"{share:.1%}" for share in right),
            "|",
            flush=True,
        )
        missed |= theirs / ours < TARGET or kept < 0.999 * their_kept
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
