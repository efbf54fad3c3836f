"""When each piece of work was done. The order of a file's columns alone says nothing about that."""

import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.gradebook.model import Item

_FEWEST_ITEMS = 5
# Work that comes in turns. The questions of one quiz are numbered too, but were all done at once.
_SERIES = re.compile(
    r"\b(homework|hw|quiz|test|exam|lab|week|wk|unit|assignment|essay|worksheet|problem set|pset|project|term"
    r"|übung|blatt|woche|devoir|semaine|contrôle|tp|tarea|semana|práctica)\s*#?\s*(\d{1,2})\b(?!\.\d)",
    re.IGNORECASE,
)


def times_of(items: Sequence[Item]) -> Floats | None:
    """From 0 for the first work to 1 for the last, and NaN if unknown. None if too little can be placed."""
    days = sorted({item.date for item in items if item.date})
    if len(days) >= _FEWEST_ITEMS:
        return np.array([days.index(item.date) / (len(days) - 1) if item.date else np.nan for item in items])
    series: dict[str, dict[int, int]] = {}
    for column, item in enumerate(items):
        if match := _SERIES.search(item.name):
            series.setdefault(match[1].lower(), {})[column] = int(match[2])
    times = np.full(len(items), np.nan)
    for numbers in series.values():
        turns = sorted(set(numbers.values()))
        if len(turns) >= 3:
            times[list(numbers)] = [turns.index(number) / (len(turns) - 1) for number in numbers.values()]
    return times if np.count_nonzero(times == times) >= _FEWEST_ITEMS else None
