"""JSON for the browser, sparing Plotly's encoder, which would visit every number in Python."""

from typing import Any

import numpy as np
import orjson


def as_json(value: Any) -> bytes:
    """Of plain values, arrays, charts and components."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(value, _simpler, options)


def encoded(value: Any) -> orjson.Fragment:
    """What Plotly's encoder passes on as it is."""
    return orjson.Fragment(as_json(value))


def _simpler(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return value.to_plotly_json() if hasattr(value, "to_plotly_json") else list(value)
