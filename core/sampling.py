"""A fixed random part of a large table."""

from functools import lru_cache

import numpy as np

from core.arrays import Ints


@lru_cache(maxsize=64)
def sample_rows(students: int, size: int, seed: int = 0) -> Ints:
    """Every row of a small class, and a random `size` of a larger one, in order. Callers share the array.

    Even steps could miss one of two alternating sections.
    """
    if students <= size:
        return np.arange(students)
    return np.sort(np.random.default_rng(seed).choice(students, size, replace=False))
