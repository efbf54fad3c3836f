"""Simulated classes whose students lie along curves, which only a method on the graph can follow."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from benchmarks.simulated_classes import SimulatedClass
from core.arrays import Floats, Ints

SHAPE_SIZES = (150, 200, 300, 400, 600)


def _rings(truth: Ints, along: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)]) * (
        1 - 0.6 * truth[:, None]
    )


def _moons(truth: Ints, along: Floats) -> Floats:
    across, up, sign = np.cos(np.pi * along), np.sin(np.pi * along), 1 - 2 * truth
    return np.column_stack([truth + sign * across, 0.5 * truth + sign * up])


# The curve, and how many groups lie on it. One ring or one arc is a continuum.
SHAPES: dict[str, tuple[Callable[[Ints, Floats], Floats], int]] = {
    "two rings": (_rings, 2),
    "two half-moons": (_moons, 2),
    "one ring": (_rings, 1),
    "one arc": (_moons, 1),
}


def simulate_shape(kind: str, students: int, seed: int) -> SimulatedClass:
    """Marks out of 100 on two items, or on six that mix the same two skills."""
    random: Generator = np.random.default_rng([seed, students, *kind.encode()])
    curve, groups = SHAPES[kind]
    truth = np.arange(students) % groups
    points = curve(truth, random.random(students))
    if random.random() < 0.5:
        angles = np.pi * (np.arange(6) + random.random()) / 6
        points = points @ np.array([np.cos(angles), np.sin(angles)])
    points += random.normal(0, random.uniform(0.04, 0.08), points.shape)
    return SimulatedClass(np.round(50 + 20 * (points - points.mean(axis=0))), truth)
