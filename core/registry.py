"""Every method, a line each."""

from core.clustering.kmeans import KMEANS
from core.errors import InputError
from core.method import Method

METHODS: dict[str, Method] = {
    method.name: method
    for method in [
        KMEANS,
    ]
}


def find_method(name: str) -> Method:
    """The method of this name, or an `InputError` that lists the names."""
    if name not in METHODS:
        raise InputError(f"There is no method “{name}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
