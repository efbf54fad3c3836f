"""EM for a mixture of Gaussians, perhaps with a uniform component for outliers."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32, Labels
from core.clustering.gmm.blanks import LANES, Blanks, complete, find_blanks, integrate, lay_out
from core.clustering.gmm.refit import DIAG, FULL, TIED, Gaussians, Model, refit, sharing
from core.clustering.mixtures.ascent import FRESH, Effort, advance, is_last
from core.clustering.mixtures.features import (
    DEEP,
    WIDE,
    Features,
    add_products,
    as_features,
    assign,
    padded,
    score,
    to_memberships,
    weigh_pair,
)
from core.clustering.mixtures.race import Climb, Runs
from core.clustering.points import TILE
from core.kernels import inner, kernel
from core.lanes import filled, load, store

_NEGLIGIBLE = 1e-7  # a membership
_NO_BLANKS = Blanks(np.zeros(0, np.int32), np.zeros((0, 0), np.int32))
_NOTHING = np.zeros((0, 0), np.float32)


class Marks(NamedTuple):
    """`uniform` is each student's log density as an outlier, by tile, and empty without outliers.

    `products` are summed over everyone. They are empty unless they are the same in every pass.
    """

    features: Features
    blanks: Blanks
    uniform: Floats32
    products: Floats32


class _Scratch(NamedTuple):
    weights: Floats32
    trail: Floats32
    rows: Floats32  # a tile's completed rows, and the same times their memberships
    spare: Floats32
    shares: Floats32
    slopes: Floats32
    tables: Floats32
    state: Floats
    precisions: Floats
    logs: Floats


def as_marks(matrix: Floats, correlated: bool, masked: bool, uniform: Floats | None) -> Marks:
    """Lay out marks of unit variance for the correlated shapes, or for the others."""
    values = matrix.astype(np.float32)
    blank = np.isnan(values)
    values[blank] = 0
    blanks, densities, products = _NO_BLANKS, _NOTHING, _NOTHING
    features = as_features(values) if correlated else as_features(values, values**2, *[~blank] * masked)
    if uniform is not None:
        densities = np.zeros((len(features.tiles), TILE), np.float32)
        densities.flat[: len(uniform)] = uniform
    if correlated and blank.any():
        blanks = find_blanks(blank)
    elif correlated and uniform is None:
        rows = features.rows.astype(np.float64)
        products = (rows.T @ rows)[: features.tiles.shape[1]].astype(np.float32)
    return Marks(features, blanks, densities, products)


def climber(marks: Marks, shape: int, k: int, masked: bool, floors: Floats, scales: Floats) -> Climb:
    """Its runs' `parameters` are `Gaussians`. It keeps its scratch space, so it serves one thread."""
    tiles, depth, _ = marks.features.tiles.shape
    width, items, components = marks.features.rows.shape[1], len(floors), k + (len(marks.uniform) > 0)
    model = Model(shape, k, components, padded(components, DEEP), depth, masked, floors, scales)
    blocks = k if shape == FULL else int(shape == TIED)
    size, most, lanes = (
        (model.blocks + blocks * depth, width),
        marks.blanks.features.shape[1],
        padded(k, LANES),
    )
    if shape != TIED:
        marks = marks._replace(products=_NOTHING)

    def zeros(shape: int | tuple[int, ...]) -> Floats32:
        return np.zeros(shape, np.float32)

    scratch = _Scratch(
        zeros(size),
        zeros((3, *size)),
        zeros((2, TILE, width)),
        zeros((2, TILE)),
        zeros(k),
        zeros((depth * (most > 0), depth, lanes)),
        zeros((TILE, most + 2, most + 1, lanes)),
        np.zeros(2),
        np.zeros((blocks, items, padded(items, WIDE))),
        np.zeros(k),
    )

    def climb(partitions: Labels, sums: Floats32 | None, effort: Effort) -> Runs:
        sums = zeros((len(partitions), *size)) if sums is None else sums
        fitted = Gaussians(np.zeros((k, items)), np.zeros((k, items)), np.zeros((blocks, items, items)))
        objectives, memberships = np.empty(len(sums)), zeros((tiles, model.blocks, TILE))
        _climb(marks, model, partitions, sums, effort, fitted, scratch, memberships, objectives)
        return Runs(objectives, sums, memberships, fitted)

    return climb


@kernel
def _climb(
    marks: Marks,
    model: Model,
    partitions: Labels,
    sums: Floats32,
    effort: Effort,
    fitted: Gaussians,
    scratch: _Scratch,
    memberships: Floats32,
    objectives: Floats,
) -> None:
    for run in range(len(sums)):
        objectives[run] = _run(marks, model, partitions, run, sums[run], effort, fitted, scratch, memberships)


@inner
def _run(
    marks: Marks,
    model: Model,
    partitions: Labels,
    run: int,
    sums: Floats32,
    effort: Effort,
    fitted: Gaussians,
    scratch: _Scratch,
    memberships: Floats32,
) -> float:
    features, weights, fresh = marks.features, scratch.weights, scratch.trail[FRESH]
    by_student, fit = model.shape > DIAG and not len(marks.products), 0.0
    for row in range(len(fresh)):
        for column in range(0, fresh.shape[1], WIDE):
            store(fresh, (row, column), filled(0.0, WIDE))
    for step in range(-1 if len(partitions) else 0, effort.passes + 3):
        fit = 0.0 if step < 0 or refit(model, sums, fitted, weights, scratch.precisions) else -np.inf
        if len(marks.blanks.counts):
            lay_out(model, scratch.precisions, weights, scratch.slopes)
        for tile in range(len(features.tiles)):
            first, scores = tile * TILE, memberships[tile]
            students = min(features.students - first, TILE)
            if step < 0:
                assign(scores, partitions[run, first:], students, model.components, 0.0)
            else:
                score(features.tiles[tile], weights, model.components, scores)
                if by_student:
                    _score_products(marks, model, tile, students, scratch, scores)
                if len(marks.uniform):
                    uniform = load(marks.uniform, (tile, 0), TILE)
                    store(scores, (model.k, 0), load(scores, (model.k, 0), TILE) + uniform)
                fit += to_memberships(scores, model.components, students, scratch.spare)
            if is_last(step, effort):
                continue
            add_products(scores.T, features.rows[first:], students, model.components, fresh, False)
            for block in range(len(scratch.precisions) if by_student else 0):
                _sum_products(marks, model, block, first, students, scratch, scores)
        # One covariance matrix adds the same to every cluster's score, so only its total matters.
        for row in range(len(marks.products)):
            for column in range(row + 1):
                fresh[model.blocks + row, column] = marks.products[row, column]
                fit += np.float64(weights[model.blocks + row, column]) * marks.products[row, column]
        fit = fit if np.isfinite(fit) else -np.inf
        if advance(step, fit, sums, scratch.trail, scratch.state, features.students, effort, False):
            break
    return fit


@inner
def _score_products(
    marks: Marks, model: Model, tile: int, students: int, scratch: _Scratch, scores: Floats32
) -> None:
    values, rows, (counts, blanks) = marks.features.tiles[tile], marks.features.rows, marks.blanks
    for block in range(model.k if model.shape == FULL else 1):
        form = filled(0.0, TILE)
        for feature in range(0, model.depth, 2):
            row = model.blocks + block * model.depth + feature
            one, other = weigh_pair(values, scratch.weights, row, feature + 2)
            form = (
                form + one * load(values, (feature, 0), TILE) + other * load(values, (feature + 1, 0), TILE)
            )
        for cluster in range(*sharing(model, block)):
            store(scores, (cluster, 0), load(scores, (cluster, 0), TILE) + form)
    for lane in range(students if len(counts) else 0):
        student, table = tile * TILE + lane, scratch.tables[lane]
        if counts[student]:
            integrate(rows[student], blanks[student], counts[student], scratch.slopes, table, scratch.logs)
            for cluster in range(model.k):
                scores[cluster, lane] += scratch.logs[cluster]


@inner
def _sum_products(
    marks: Marks, model: Model, block: int, first: int, students: int, scratch: _Scratch, shares: Floats32
) -> None:
    """Most students are far from most clusters, so a block gathers its own before it multiplies."""
    fresh, rows, weighted, (counts, blanks) = (
        scratch.trail[FRESH],
        scratch.rows[0],
        scratch.rows[1],
        marks.blanks,
    )
    products, clusters, taken = fresh[model.blocks + block * model.depth :], sharing(model, block), 0
    for lane in range(students):
        student, weight = first + lane, np.float32(0.0)
        for cluster in range(*clusters):
            scratch.shares[cluster] = shares[cluster, lane]
            weight += shares[cluster, lane]
        if weight > _NEGLIGIBLE:
            for feature in range(0, rows.shape[1], WIDE):
                store(rows, (taken, feature), load(marks.features.rows, (student, feature), WIDE))
            if len(counts) and counts[student]:
                table, own = scratch.tables[lane], scratch.shares
                complete(rows[taken], blanks[student], counts[student], table, own, clusters, fresh, products)
            for feature in range(0, rows.shape[1], WIDE):
                store(weighted, (taken, feature), load(rows, (taken, feature), WIDE) * weight)
            taken += 1
    add_products(weighted, rows, taken, model.depth if taken else 0, products, True)
