"""Co-clustering and reteach lists, beside the same algorithms in plain NumPy and SciPy."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

from benchmarks.peers.contest import Answers, Contest, Peer, Quality, alike, higher_is_better
from core.arrays import Floats, Ints
from core.coclustering.search import search
from core.coclustering.table import Table

CLASSIC3, WORDS_EACH, DISTINCT_EACH = "3891x4303", 66, 49


def simulated_counts(documents: int, terms: int, seed: int) -> Any:
    """Three collections that share a long-tailed vocabulary and favour different parts of it."""
    generator = np.random.default_rng(seed)
    collections = generator.integers(0, 3, documents)
    usage = generator.gamma(0.5, 1, (3, terms)) / (np.arange(terms) + 60)
    usage /= usage.sum(axis=1, keepdims=True)
    lengths = generator.gamma(4, DISTINCT_EACH / 4, (documents, 1)) + 3
    counts = sparse.coo_array(generator.poisson(lengths * usage[collections]).astype(float))
    counts.data *= generator.geometric(DISTINCT_EACH / WORDS_EACH, counts.nnz)  # a word tends to come again
    counts = counts.tocsr()
    return counts[:, counts.sum(axis=0) > 0]


def bits(blocks: Floats) -> float:
    joint = blocks / blocks.sum()
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    return float(
        (xlogy(joint, joint).sum() - xlogy(rows, rows).sum() - xlogy(columns, columns).sum()) / np.log(2)
    )


def with_scipy(counts: Any, /, k: int, column_k: int, restarts: int, **_: Any) -> float:
    """The paper's alternation, with the same rule for stopping."""
    by_row = sparse.csr_array(counts.to_numpy() if isinstance(counts, pd.DataFrame) else counts)
    generator, shape, tables, best = np.random.default_rng(0), (k, column_k), (by_row, by_row.T.tocsr()), 0.0

    def indicator(labels: Any, clusters: int) -> Any:
        return sparse.csr_array(
            (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), (len(labels), clusters)
        )

    for _start in range(restarts):
        labels = [generator.integers(0, count, size) for count, size in zip(shape, by_row.shape, strict=True)]
        kept = 0.0
        for _round in range(100):
            for own, other in ((0, 1), (1, 0)):
                sums = (tables[own] @ indicator(labels[other], shape[other])).toarray()
                blocks = indicator(labels[own], shape[own]).T @ sums + 1e-100
                labels[own] = (sums @ np.log(blocks / blocks.sum(axis=1, keepdims=True)).T).argmax(axis=1)
            before, kept = kept, bits(indicator(labels[1], shape[1]).T @ sums)
            if kept - before <= 1e-5 * kept:
                break
        best = max(best, kept)
    return best


def search_alone(counts: Any, k: int, column_k: int, restarts: int) -> float:
    by_row = counts.indptr.astype(np.int64), counts.indices.astype(np.uint32), counts.data
    shape = k, min(column_k, counts.shape[1])
    return search(Table(by_row, counts.shape, scores=False), [shape], restarts, 0)[shape].kept


def bits_of_scores(earned: Floats, cells: Floats) -> float:
    """What a block tells about whether a point was earned."""
    return bits(np.array([earned.ravel(), (cells - earned).ravel()]))


def shares_of(marks: pd.DataFrame) -> Floats:
    scores = marks.to_numpy()
    return scores / scores.max(axis=0)


def with_numpy(marks: pd.DataFrame, k: int, column_k: int, restarts: int) -> list[Ints]:
    """The same alternation on a full table of scores."""
    shares, generator, shape = shares_of(marks), np.random.default_rng(0), (k, column_k)
    tables, found = (shares, shares.T), []
    for _ in range(restarts):
        labels = [
            generator.permutation(size) % count for count, size in zip(shape, shares.shape, strict=True)
        ]
        kept = 0.0
        for _ in range(100):
            for own, other in ((0, 1), (1, 0)):
                groups, sets = np.eye(shape[own])[labels[own]], np.eye(shape[other])[labels[other]]
                sums, sizes = tables[own] @ sets, sets.sum(axis=0)
                earned, cells = groups.T @ sums, np.outer(groups.sum(axis=0), sizes)
                means = (earned + 1e-9) / (cells + 2e-9)
                labels[own] = (sums @ np.log(means / (1 - means)).T + np.log(1 - means) @ sizes).argmax(
                    axis=1
                )
            before, kept = kept, bits_of_scores(earned, cells)
            if kept - before <= 1e-5 * kept:
                break
        found.append((kept, labels))
    return max(found, key=lambda each: each[0])[1]


def information_kept(answers: Answers) -> Quality:
    def measured(rows: Any, columns: Any) -> float:
        groups, sets = (np.eye(max(labels) + 1)[labels] for labels in (rows, columns))
        earned = groups.T @ shares_of(answers.table) @ sets
        return bits_of_scores(earned, np.outer(groups.sum(axis=0), sets.sum(axis=0)))

    ours = answers.ours.to_dict()
    return higher_is_better(
        "bits", measured(ours["row_labels"], ours["column_labels"]), measured(*answers.theirs)
    )


def shares_by_topic(marks: pd.DataFrame, topics: Mapping[str, list[str]]) -> Floats:
    scores = marks.to_numpy()
    member = np.array([marks.columns.isin(items) for items in topics.values()], float).T
    present = scores == scores
    return np.where(present, scores, 0) @ member / (present @ (member * np.nanmax(scores, axis=0)[:, None]))


CONTESTS = [
    Contest(
        "cocluster",
        (Peer("NumPy baseline", with_numpy),),
        information_kept,
        {"k": 5, "column_k": 4, "restarts": 10},
    ),
    *(
        Contest(
            f"cocluster, the search on sparse counts, {sets} sets",
            (Peer("SciPy sparse", with_scipy, {CLASSIC3: 10}),),
            lambda answers: higher_is_better("bits", answers.ours, answers.theirs),
            {"k": 3, "column_k": sets, "restarts": 10},
            simulated_counts,
            search_alone,
            sizes=(CLASSIC3,),
        )
        for sets in (3, 20, 200)
    ),
    Contest(
        "cocluster, the same from a DataFrame, 3 sets",
        (Peer("SciPy sparse", with_scipy),),
        lambda answers: higher_is_better(
            "bits", answers.ours.to_dict()["mutual_information"], answers.theirs
        ),
        {"k": 3, "column_k": 3, "restarts": 10, "table": "counts"},
        lambda *size: pd.DataFrame(simulated_counts(*size).toarray()),
        sizes=(CLASSIC3,),
    ),
    # The method has no kernel: it is the same NumPy, with the guards and the wording on top.
    Contest(
        "reteach",
        (Peer("NumPy baseline", shares_by_topic, targets=None),),
        lambda answers: alike("shares", answers.ours.shares, answers.theirs, 1e-9),
        lambda marks: {"topics": {f"Topic {at + 1}": list(marks.columns[at::4]) for at in range(4)}},
    ),
]
