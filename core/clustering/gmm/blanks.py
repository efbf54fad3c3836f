"""Blanks under correlated shapes, integrated out exactly.

A student's density is first taken with zeros in their blanks. Correcting it needs only the part of the
precision matrix that belongs to those blanks, which is small, and is swept for eight clusters at once.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32, Labels, Mask
from core.clustering.gmm.refit import FULL, LOG_TAU, Model
from core.kernels import inner
from core.lanes import filled, load, store

LANES = 8


class Blanks(NamedTuple):
    """How many blanks each student has, and the features that they are."""

    counts: Labels
    features: Labels


def find_blanks(blank: Mask) -> Blanks:
    """From a mask with a row a student."""
    counts = blank.sum(axis=1, dtype=np.int32)
    features = np.zeros((len(blank), counts.max(initial=0)), np.int32)
    features[np.arange(features.shape[1]) < counts[:, None]] = blank.nonzero()[1] + 1
    return Blanks(counts, features)


@inner
def lay_out(model: Model, precisions: Floats, weights: Floats32, slopes: Floats32) -> None:
    """Fill `slopes`, (features, features, clusters), so that features give minus a log density's gradient."""
    items = len(model.floors)
    for item in range(items):
        for cluster in range(model.k):
            slopes[1 + item, 0, cluster] = -weights[cluster, 1 + item]
            row = precisions[cluster if model.shape == FULL else 0, item]
            for other in range(items):
                slopes[1 + item, 1 + other, cluster] = row[other]


@inner
def integrate(
    row: Floats32, blanks: Labels, count: int, slopes: Floats32, table: Floats32, logs: Floats
) -> None:
    """Fill `logs` with what each cluster's log density gains when a student's blanks are integrated out.

    The lower triangle of `table` then has minus the blanks' covariances, and row `count` minus their means.
    """
    column, k = table[len(table) - 1], len(logs)
    for first in range(0, k, LANES):
        for place in range(count):
            even = odd = filled(0.0, LANES)
            own = slopes[blanks[place]]
            for feature in range(0, len(own), 2):
                even = even + load(own, (feature, first), LANES) * row[feature]
                odd = odd + load(own, (feature + 1, first), LANES) * row[feature + 1]
            store(table, (count, place, first), even + odd)
            for other in range(place + 1):
                store(table, (place, other, first), load(own, (blanks[other], first), LANES))
        store(table, (count, count, first), filled(0.0, LANES))
        last = min(first + LANES, k)
        for cluster in range(first, last):
            logs[cluster] = 0.0
        pivots = filled(1.0, LANES)
        for place in range(count):
            pivot = load(table, (place, place, first), LANES)
            inverse = filled(1.0, LANES) / pivot
            for one in range(count + 1):
                store(column, (one, first), load(table, (max(one, place), min(one, place), first), LANES))
            for one in range(count + 1):
                factor = load(column, (one, first), LANES) * inverse
                for other in range(one + 1):
                    swept = factor * load(column, (other, first), LANES)
                    store(table, (one, other, first), load(table, (one, other, first), LANES) - swept)
            for one in range(count + 1):
                factor = load(column, (one, first), LANES) * inverse
                store(table, (max(one, place), min(one, place), first), factor)
            store(table, (place, place, first), inverse * -1.0)
            pivots = pivots * pivot
            if place % 6 == 5 or place == count - 1:  # before the product can overflow
                store(column, (0, first), pivots)
                for cluster in range(first, last):
                    logs[cluster] += np.log(column[0, cluster])
                pivots = filled(1.0, LANES)
        for cluster in range(first, last):
            logs[cluster] = 0.5 * (count * LOG_TAU - logs[cluster] - table[count, count, cluster])


@inner
def complete(
    row: Floats32,
    blanks: Labels,
    count: int,
    table: Floats32,
    shares: Floats32,
    clusters: tuple[int, int],
    sums: Floats32,
    block: Floats32,
) -> None:
    """Fill a row's blanks with their mean over some clusters, and add to the sums what that leaves out."""
    weight = np.float32(0.0)
    for cluster in range(*clusters):
        weight += shares[cluster]
    for place in range(count):
        feature, means, expected = blanks[place], table[count, place], np.float32(0.0)
        for cluster in range(*clusters):
            sums[cluster, feature] -= shares[cluster] * means[cluster]
            expected -= shares[cluster] * means[cluster]
        row[feature] = expected / weight
        for other in range(place + 1):
            product = -expected * row[blanks[other]]
            for cluster in range(*clusters):
                moment = means[cluster] * table[count, other, cluster] - table[place, other, cluster]
                product += shares[cluster] * moment
            block[feature, blanks[other]] += product
