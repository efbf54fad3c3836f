"""The lowest eigenvalues of a graph's normalised Laplacian, and their eigenvectors.

By subspace iteration with Chebyshev filters (Zhou and Saad 2007). Unlike Lanczos's method, it finds every
copy of a repeated eigenvalue, which separate groups make, and it moves 16 vectors for the price of one.
"""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Floats32
from core.clustering.graph.neighbours import Graph, Links, sources
from core.kernels import kernel
from core.lanes import filled, load, store
from core.progress import Report, ignore

_LANES = 16
_SPARE = 6  # vectors beyond those wanted, which hasten the last of them
_DENSE_UP_TO = 4  # nodes for each vector
_GROWTH = math.acosh(1e4)  # a filter that grew a vector more would lose the others in single precision
_LINKS_PER_FILTER = 150_000_000  # a few tenths of a second, between two reports
_HIGHEST_DEGREE = 400
_MOST_ROUNDS = 60
_TOLERANCE = 3e-3
_FAINT_LINK = 0.2


class Spectrum(NamedTuple):
    """`values` rise from 0, which comes once for each connected part. `vectors` has a column for each."""

    values: Floats
    vectors: Floats


def spectrum(graph: Graph, count: int, tolerance: float = _TOLERANCE, report: Report = ignore) -> Spectrum:
    """The first `count`, or as many as there are nodes.

    A residual is at most `tolerance` times the highest eigenvalue held. Eigenvalues err far less.
    """
    size, roots, starts = len(graph.degrees), np.sqrt(graph.degrees + 1e-300), sources(graph.links)
    weights = graph.links.weights / (roots[starts] * roots[graph.links.targets])
    count, width = min(count, size), -(-(count + _SPARE) // _LANES) * _LANES
    if size <= _DENSE_UP_TO * width:
        laplacian = np.eye(size)
        laplacian[starts, graph.links.targets] = -weights
        values, vectors = np.linalg.eigh(laplacian)
    else:
        scaled = graph.links._replace(weights=weights.astype(np.float32))
        values, vectors = _iterate(scaled, count, width, tolerance, report)
    # Any mix of the parts' own vectors would do for 0. These show each part on an axis of its own.
    for part, volume in enumerate(np.bincount(graph.parts, roots**2)[:count].tolist()):
        values[part], vectors[:, part] = 0.0, (graph.parts == part) * roots / math.sqrt(volume)
    return Spectrum(values[:count].clip(0), vectors[:, :count])


def floored(graph: Graph, values: Floats) -> Floats:
    """Eigenvalues raised by what one faint link would add, so that the zeros of separate parts compare."""
    return values + _FAINT_LINK / (float(graph.degrees.sum()) + 1e-300)


def eigengaps(graph: Graph, values: Floats) -> Floats:
    """For each k from 2 on, how many times the next eigenvalue exceeds the k-th."""
    raised = floored(graph, values)
    return raised[2:] / raised[1:-1]


def _iterate(links: Links, count: int, width: int, tolerance: float, report: Report) -> tuple[Floats, Floats]:
    size = len(links.starts) - 1
    block = np.random.default_rng(0).random((size, width), np.float32) - np.float32(0.5)
    highest = max(min(_HIGHEST_DEGREE, _LINKS_PER_FILTER * _LANES // (width * len(links.targets))), 4)
    edge = 0.3
    for number in range(_MOST_ROUNDS):
        report(1 - 0.8**number)
        degree = min(int(_GROWTH / math.acosh((2 + edge) / (2 - edge))), highest)
        vectors, images = (part.astype(np.float64) for part in _filter(links, block, edge, max(degree, 2)))
        lengths, axes = np.linalg.eigh(vectors.T @ vectors)
        whitening = axes / np.sqrt(np.maximum(lengths, 1e-14 * lengths[-1]))
        values, turn = np.linalg.eigh(whitening.T @ (vectors.T @ images) @ whitening)
        vectors, images = vectors @ (whitening @ turn), images @ (whitening @ turn[:, :count])
        residuals = images - vectors[:, :count] * values[:count]
        block, edge = vectors.astype(np.float32), min(max(float(values[-1]), 1e-6), 1.8)
        if math.sqrt(np.einsum("ij,ij->j", residuals, residuals).max()) <= tolerance * edge + 1e-6:
            break
    return values, vectors


@kernel
def _filter(links: Links, block: Floats32, edge: float, degree: int) -> tuple[Floats32, Floats32]:
    """Damp all that lies above the eigenvalue `edge`. Returns the vectors, and the Laplacian times them."""
    size, width = block.shape
    before, now = np.zeros((size, width), np.float32), block
    for step in range(degree + 1):
        # next = pull * (the neighbours' sum) + keep * now - fade * before
        pull = (4 if step else 2) / (2 - edge)
        keep, fade = pull * edge / 2, 1.0
        if step == degree:
            pull, keep, fade = -1.0, 1.0, 0.0
        for node in range(size):
            for lane in range(0, width, _LANES):
                around = filled(0.0, _LANES)
                for link in range(np.uint64(links.starts[node]), np.uint64(links.starts[node + 1])):
                    around = around + load(now, (links.targets[link], lane), _LANES) * links.weights[link]
                own, old = load(now, (node, lane), _LANES), load(before, (node, lane), _LANES)
                store(before, (node, lane), around * pull + own * keep - old * fade)
        before, now = now, before
    return before, now
