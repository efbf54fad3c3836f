"""An exponential that kernels can take of many numbers at once. The library's takes one at a time."""

from typing import Any

from core.kernels import inner

LOWEST_POWER = -24.0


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
