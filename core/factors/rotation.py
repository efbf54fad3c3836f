"""Rotations as psych does them: varimax and promax with Kaiser's normalisation, and oblimin without."""

import math
from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.kernels import kernel

_MOST_SWEEPS = 2_000
_RANDOM_STARTS = 4
_PROMAX_POWER = 4


def rotate(loadings: Floats, method: str, near: Floats | None = None) -> tuple[Floats, Floats]:
    """The pattern and the factors' correlations. Factors go by variance, and each has a positive sum.

    With the pattern of a similar fit as `near`, oblimin starts from there alone, and so keeps to its factors.
    """
    pattern, phi = loadings.copy(), np.eye(loadings.shape[1])
    (filled,) = ((loadings**2).sum(axis=0) > 1e-8).nonzero()
    if method != "none" and len(filled) > 1:
        factors = np.ascontiguousarray(loadings[:, filled].T)
        turned = _turn(factors, method) if near is None else _follow(factors, near[:, : len(filled)])
        pattern[:, filled], phi[filled[:, None], filled] = turned[0].T, turned[1]
    order = np.argsort(-variances(pattern, phi), kind="stable")
    signs = np.where(pattern.sum(axis=0)[order] < 0, -1.0, 1.0)
    return pattern[:, order] * signs, phi[order[:, None], order] * signs * signs[:, None]


def variances(pattern: Floats, phi: Floats) -> Floats:
    """What each factor accounts for. They add up to the communalities, however the factors correlate."""
    return np.asarray((phi * (pattern.T @ pattern)).sum(axis=1))


def _follow(factors: Floats, near: Floats) -> tuple[Floats, Floats]:
    left, _, right = np.linalg.svd(near.T @ factors.T)
    pattern = left @ right @ factors
    return pattern, _quartimin(pattern, 1e-5)[0]


def _turn(factors: Floats, method: str) -> tuple[Floats, Floats]:
    """Here and in the kernels, a row is a factor."""
    turns = _random_turns(len(factors))
    lengths = np.sqrt((factors**2).sum(axis=0)).clip(1e-12)
    unit = factors / lengths
    if method == "oblimin":
        _varimax(unit, 1e-3)
        starts = [unit * lengths, *(turn @ factors for turn in turns)]
        fits = [(start, *_quartimin(start, 1e-7)) for start in starts]
        pattern, phi, _ = min(fits, key=lambda fit: round(fit[2], 9))
        return pattern, phi
    unit = max([unit, *(turn @ unit for turn in turns)], key=lambda start: round(_varimax(start, 1e-9), 9))
    if method == "varimax":
        return unit * lengths, np.eye(len(factors))
    target = np.sign(unit) * np.abs(unit) ** _PROMAX_POWER
    turn = np.linalg.lstsq(unit.T, target.T)[0]
    inverse = np.linalg.pinv(turn.T @ turn)
    sizes = np.sqrt(inverse.diagonal())
    return (turn * sizes).T @ unit * lengths, inverse / np.outer(sizes, sizes)


@lru_cache(maxsize=128)
def _random_turns(k: int) -> Floats:
    return np.asarray(np.linalg.qr(np.random.default_rng(k).normal(size=(_RANDOM_STARTS, k, k)))[0])


@kernel
def _varimax(factors: Floats, tolerance: float) -> float:
    """Turn each pair of factors by Kaiser's angle until none moves. Returns the criterion."""
    k, items = factors.shape
    for _ in range(_MOST_SWEEPS):
        widest = 0.0
        for first in range(k):
            for second in range(first):
                one, other = factors[first], factors[second]
                gaps = products = real = imaginary = 0.0
                for item in range(items):
                    gap, product = one[item] ** 2 - other[item] ** 2, 2 * one[item] * other[item]
                    gaps, products = gaps + gap, products + product
                    real, imaginary = real + gap * gap - product * product, imaginary + 2 * gap * product
                real -= (gaps * gaps - products * products) / items
                angle = math.atan2(imaginary - 2 * gaps * products / items, real) / 4
                cosine, sine, widest = math.cos(angle), math.sin(angle), max(widest, abs(angle))
                for item in range(items):
                    a, b = one[item], other[item]
                    one[item], other[item] = cosine * a + sine * b, cosine * b - sine * a
        if widest < tolerance:
            break
    criterion = 0.0
    for factor in range(k):
        squares = 0.0
        for item in range(items):
            squares += factors[factor, item] ** 2
            criterion += factors[factor, item] ** 4
        criterion -= squares * squares / items
    return criterion


@kernel
def _quartimin(factors: Floats, tolerance: float) -> tuple[Floats, float]:
    """Direct oblimin with gamma 0, from uncorrelated factors. Returns their correlations and the criterion.

    Each step leans one factor towards another, which changes the criterion by a quartic in the lean.
    """
    k, items = factors.shape
    phi, totals = np.zeros((k, k)), np.zeros(items)
    for factor in range(k):
        phi[factor, factor] = 1.0
        for item in range(items):
            totals[item] += factors[factor, item] ** 2
    for _ in range(_MOST_SWEEPS):
        widest = 0.0
        for first in range(k):
            for second in range(k):
                if first == second:
                    continue
                one, other, between = factors[first], factors[second], phi[first, second]
                aabb = aaab = aaaa = rest_aa = rest_ab = 0.0
                for item in range(items):
                    aa, ab = one[item] ** 2, one[item] * other[item]
                    totals[item] -= aa + other[item] ** 2
                    aabb, aaab, aaaa = aabb + ab * ab, aaab + aa * ab, aaaa + aa * aa
                    rest_aa, rest_ab = rest_aa + totals[item] * aa, rest_ab + totals[item] * ab
                linear = 2 * (between * (aabb + rest_aa) - aaab - rest_ab)
                square, cubic = aaaa - 4 * between * aaab + aabb + 2 * rest_aa, 2 * (between * aaaa - aaab)
                lean = max(-0.5, min(0.5, -linear / max(2 * square, 1e-12)))
                while lean * (linear + lean * (square + lean * (cubic + lean * aaaa))) > 0:
                    lean /= 2
                length, widest = math.sqrt(1 + 2 * between * lean + lean * lean), max(widest, abs(lean))
                for item in range(items):
                    other[item] -= lean * one[item]
                    one[item] *= length
                    totals[item] += one[item] ** 2 + other[item] ** 2
                for factor in range(k):
                    if factor != first:
                        leaned = (phi[first, factor] + lean * phi[second, factor]) / length
                        phi[first, factor] = phi[factor, first] = leaned
        if widest < tolerance:
            break
    criterion = 0.0
    for item in range(items):
        criterion += totals[item] ** 2
        for factor in range(k):
            criterion -= factors[factor, item] ** 4
    return phi, criterion
