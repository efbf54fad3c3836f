"""From an optimum to estimates in the file's units, their standard errors, and modification indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.factors.confirmatory.result import Change, Kind, Parameter
from core.factors.confirmatory.sample import Sample
from core.factors.confirmatory.search import Optimum
from core.factors.confirmatory.structure import Point, Structure
from core.progress import Report, ignore
from core.results import plain
from core.sampling import sample_rows

_MOST_CHANGES = 50
_INDEX_WORK = 4_000_000_000
_STEP = 1e-20


def invert(information: Floats) -> tuple[Floats, Mask]:
    """A generalised inverse, and the parameters that the information does not pin down."""
    diagonal = information.diagonal()
    scales = 1 / np.sqrt(np.maximum(diagonal, 1e-6 * np.sort(np.abs(diagonal))[len(diagonal) // 2]))
    roots, vectors = np.linalg.eigh(information * np.outer(scales, scales))
    firm = roots > 1e-8
    kept = vectors[:, firm] * scales[:, None]
    return (kept / roots[firm]) @ kept.T, (vectors[:, ~firm] ** 2).sum(axis=1) > 1e-4


def unidentified(structure: Structure) -> Mask:
    """The parameters that no marks could pin down, found at an arbitrary value of them all."""
    memberships = np.bincount(structure.item_of)
    if (
        structure.links.start == structure.size
        and memberships.max() == 1
        and min(map(len, structure.factors)) > 2
    ):
        return np.zeros(structure.size, np.bool_)  # three items of its own pin a factor down
    values = np.random.default_rng(0).uniform(0.3, 1, structure.size)
    values[structure.correlations] /= structure.k**0.5 + 1
    values[structure.links] /= 10 * max(structure.links.stop - structure.links.start, 1)
    point = Point(structure, Sample.of_covariance(np.eye(structure.items), 1), values)
    return invert(point.information(False, ignore))[1] if point.at else np.ones(structure.size, np.bool_)


def parameters(
    best: Optimum, centre: Floats, spread: Floats, report: Report
) -> tuple[tuple[Parameter, ...], Mask]:
    """Every estimate, with each factor in the units of its first item, and which parameters are loose.

    Standard errors come from the expected information, or from the observed where there are blanks.
    """
    point, structure, free = best.point, best.point.structure, ~best.held
    information = point.information(point.sample.blanks, report)
    loose = np.zeros(len(free), np.bool_)
    covariance, loose[free] = invert(information[np.ix_(free, free)])
    # The delta method, with derivatives by complex steps, which lose no digits.
    moved = point.values + 1j * _STEP * np.eye(len(free))[free]
    columns = []
    with np.errstate(all="ignore"):
        for values in _reported(structure, moved, centre, spread):
            slopes = values.imag / _STEP
            errors = np.sqrt((slopes * (covariance @ slopes)).sum(axis=0))
            errors[(np.abs(slopes[loose[free]]) > 1e-9).any(axis=0) | (not best.converged)] = np.nan
            errors[errors < 1e-12 * np.abs(values[0].real)] = 0
            columns += [values[0].real, errors]
    labels: list[tuple[Kind, Any]] = [
        ("loading", [structure.factor_of, structure.item_of]),
        ("residual", structure.unique),
        ("factors", [range(structure.k)] * 2),
        ("factors", structure.between),
        ("mean", [range(len(free) - structure.size)] * 2),
    ]
    rows = [(kind, a, b) for kind, ends in labels for a, b in zip(*np.asarray(ends).tolist(), strict=True)]
    numbers = plain(np.transpose(columns))
    return tuple(Parameter(*row, *own) for row, own in zip(rows, numbers, strict=True)), loose


def _reported(
    structure: Structure, values: NDArray[Any], centre: Floats, spread: Floats
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Raw and standardised estimates, a row for each row of `values`."""
    loadings, correlations = structure.factor_matrices(values)
    unique, (first, second) = values[:, structure.variances.start : structure.size], structure.unique
    own = np.zeros(loadings.shape[:2], values.dtype)
    own[:, first[first == second]] = values[:, structure.variances]
    deviations = np.sqrt(((loadings @ correlations) * loadings).sum(axis=2) + own)
    markers = [members[0] for members in structure.factors]
    units = loadings[:, markers, np.arange(structure.k)] * spread[markers]
    between = values[:, structure.correlations]
    count = values.shape[1] - structure.size
    means = values[:, structure.size :] * spread[:count] + centre[:count]
    raw = [
        values[:, structure.loadings] * spread[structure.item_of] / units[:, structure.factor_of],
        unique * spread[first] * spread[second],
        units**2,
        between * units[:, structure.between].prod(axis=1),
        means,
    ]
    products = own[:, first] * own[:, second]
    links = np.where(products.real > 0, np.sqrt(products), complex(np.nan, np.nan))
    standardised = [
        values[:, structure.loadings] / deviations[:, structure.item_of],
        unique / np.where(first == second, deviations[:, first] ** 2, links),
        np.ones_like(units),
        between,
        means / (deviations * spread)[:, :count],
    ]
    return np.hstack(raw), np.hstack(standardised)


def changes(best: Optimum, matrix: Floats, spread: Floats, report: Report) -> tuple[Change, ...]:
    """The score test of each loading and link that the model lacks, largest first."""
    point, structure = best.point, best.point.structure
    items, size = structure.items, structure.size
    lacking = np.triu(np.ones((items, items + structure.k), np.bool_), 1)
    lacking[tuple(structure.pairs[:, structure.loadings])] = lacking[tuple(structure.unique)] = False
    others = np.array(lacking.nonzero())
    informed, affordable = point, max(_INDEX_WORK // (size * (size + others.shape[1])), 300)
    if len(point.sample.patterns.counts) > affordable:
        # The expected information depends only on where the blanks are, which a sample shows well enough.
        part = Sample.with_blanks(matrix[sample_rows(len(matrix), affordable)])
        informed = Point(structure, part, point.values)
    across, own = informed.raw_information(np.hstack([structure.pairs, others]).copy(), size, False, report)
    across = across[~best.held[:size]]
    shared, own = across[:, size:], own[size:]
    left = own - (shared * (invert(across[:, :size][:, ~best.held[:size]])[0] @ shared)).sum(axis=0)
    usable = left > 1e-7 * own
    (first, second), left = others[:, usable], left[usable] * len(matrix) / informed.sample.students
    slopes = point.slopes[first, second]
    best_first = np.argsort(-(slopes**2) / left, kind="stable")[:_MOST_CHANGES]
    first, second = first[best_first], second[best_first]
    slopes, left = slopes[best_first], left[best_first]

    loadings, correlations = structure.factor_matrices(point.values)
    variances, markers = point.covariance.diagonal(), [members[0] for members in structure.factors]
    unique = variances - ((loadings @ correlations) * loadings).sum(axis=1)
    with np.errstate(all="ignore"):
        units = np.append(spread, 1 / (loadings[markers, range(structure.k)] * spread[markers]))
        sizes = np.where(second < items, unique[first] * unique.take(second, mode="clip"), variances[first])
        numbers = np.transpose([slopes, spread[first] * units[second], sizes**-0.5] * (slopes / left))
    return tuple(
        Change("residual", item, other, *own)
        if other < items
        else Change("loading", other - items, item, *own)
        for item, other, own in zip(first.tolist(), second.tolist(), plain(numbers), strict=True)
    )
