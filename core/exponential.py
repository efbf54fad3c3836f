"""An exponential and a logarithm for many numbers at once. The library's take one at a time."""

from typing import Any

import numpy as np

from core.kernels import inner

LOWEST_POWER = -24.0
_ROOT_OF_HALF = 0x3F3504F3  # its bits in single precision


@inner
def exp_series(values: Any) -> Any:
    """Of lanes or a number from `LOWEST_POWER` to 0, as the 16th power of a short series.

    In double precision it is off by less than 1e-10.
    """
    small = values * (1 / 16)
    power = (small * (1 / 40320) + 1 / 5040) * small + 1 / 720
    power = ((power * small + 1 / 120) * small + 1 / 24) * small + 1 / 6
    power = ((power * small + 0.5) * small + 1.0) * small + 1.0
    for _ in range(4):
        power = power * power
    return power


@inner
def log_series(value: np.float32) -> np.float32:
    """Of a positive number in single precision, to within a few units of its last place."""
    single = np.float32
    # Split off a power of two, so that what is left lies between the roots of a half and of two.
    bits = np.int32(single(value).view(np.int32) - _ROOT_OF_HALF)
    rest = np.int32((bits & 0x7FFFFF) + _ROOT_OF_HALF).view(np.float32)
    ratio, series = (rest - single(1)) / (rest + single(1)), single(0)
    for term in range(5):
        series = series * ratio * ratio + single(2 / (9 - 2 * term))
    return single(np.int32(bits >> 23)) * single(np.log(2)) + ratio * series
