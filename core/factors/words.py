"""Items within a sentence."""

from collections.abc import Sequence

from core.gradebook.model import shortened


def listed(names: Sequence[str], most: int = 3) -> str:
    """`“A”, “B” and “C”`, or the first few and how many more."""
    parts = [f"“{shortened(name, 50)}”" for name in names[:most]]
    if len(names) > most:
        parts.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
