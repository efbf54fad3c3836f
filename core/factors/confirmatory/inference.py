"""From an optimum to estimates in the file's units, their standard errors, and modification indices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.factors.confirmatory.result import Change, Kind, Parameter, finite
from core.factors.confirmatory.sample import Sample
from core.factors.confirmatory.search import Optimum
from core.factors.confirmatory.structure import Point, Structure
from core.progress import Report, ignore
from core.sampling import sample_rows

_MOST_CHANGES = 50
_INDEX_WORK = 2_000_000_000
_STEP = 1e-20


def invert(information: Floats) -> tuple[Floats, Mask]:
    """A generalised inverse, and the parameters that the information does not pin down."""
    diagonal = information.diagonal()
    scales = 1 / np.sqrt(np.maximum(diagonal, 1e-6 * np.median(np.abs(diagonal))))
    roots, vectors = np.linalg.eigh(information * np.outer(scales, scales))
    firm = roots > 1e-8
    kept = vectors[:, firm] * scales[:, None]
    return (kept / roots[firm]) @ kept.T, (vectors[:, ~firm] ** 2).sum(axis=1) > 1e-4


def unidentified(structure: Structure) -> Mask:
    """The parameters that no marks could pin down, found at an arbitrary value of them all."""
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
    information = point.information(point.sample.present is not None, report)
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
    rows = [(kind, int(a), int(b)) for kind, ends in labels for a, b in zip(*ends, strict=True)]
    numbers = np.transpose(columns).tolist()
    return tuple(Parameter(*row, *map(finite, own)) for row, own in zip(rows, numbers, strict=True)), loose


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
    if len(point.sample.counts) > affordable:
        # The expected information depends only on where the blanks are, which a sample shows well enough.
        part = Sample.with_blanks(matrix[sample_rows(len(matrix), affordable)])
        informed = Point(structure, part, point.values)
    across, own, _ = informed.raw_information(np.hstack([structure.pairs, others]), False, report)
    across = across[~best.held[:size]]
    shared, own = across[:, size:], own[size:]
    left = own - (shared * (invert(across[:, :size][:, ~best.held[:size]])[0] @ shared)).sum(axis=0)
    usable = left > 1e-7 * own
    (first, second), left = others[:, usable], left[usable] * len(matrix) / informed.sample.students
    slopes = point.slopes()[first, second]
    indices, expected = slopes**2 / left, slopes / left

    loadings, correlations = structure.factor_matrices(point.values)
    variances = point.covariance.diagonal()
    unique = variances - ((loadings @ correlations) * loadings).sum(axis=1)
    found = []
    for at in np.argsort(-indices, kind="stable")[:_MOST_CHANGES]:
        item, other, index = int(first[at]), int(second[at]), float(indices[at])
        with np.errstate(all="ignore"):
            if other < items:
                raw, scale = spread[item] * spread[other], np.sqrt(unique[item] * unique[other])
                label: tuple[Kind, int, int] = ("residual", item, other)
            else:
                marker = structure.factors[other - items][0]
                raw = spread[item] / (loadings[marker, other - items] * spread[marker])
                label, scale = ("loading", other - items, item), np.sqrt(variances[item])
            found.append(Change(*label, index, finite(expected[at] * raw), finite(expected[at] / scale)))
    return tuple(found)
