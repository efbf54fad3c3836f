import numpy as np
from numba import njit

from core.exponential import log_series


@njit
def logarithms(values):
    return np.array([log_series(value) for value in values])


def test_the_logarithm_is_numpys_at_every_size_and_around_one():
    sizes = np.exp(np.random.default_rng(0).uniform(-80, 80, 5000))
    values = np.concatenate([sizes, np.linspace(0.5, 2, 5001), [1, 1 - 1e-7, 0.5**0.5]]).astype(np.float32)
    np.testing.assert_allclose(logarithms(values), np.log(values.astype(np.float64)), rtol=4e-7)
