"""Cohortlens without the dashboard: read a gradebook, and analyse it.

The two functions load on first use, so that importing a light part of `core` stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.errors import InputError
from core.version import __version__

if TYPE_CHECKING:
    from core.analysis import analyse
    from core.gradebook.reading import read_gradebook

__all__ = ["InputError", "__version__", "analyse", "read_gradebook"]

_HOMES = {"analyse": "core.analysis", "read_gradebook": "core.gradebook.reading"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
