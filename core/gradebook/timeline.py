"""Putting the rows of a long table in the order in which they happened."""

import numpy as np

from core.arrays import Floats, Ints
from core.gradebook.choices import Choices
from core.gradebook.dates import parse_times
from core.gradebook.declaration import Format, Plan
from core.gradebook.long_detection import holds_numbers
from core.gradebook.model import Events
from core.gradebook.numbers import plain_numbers
from core.gradebook.sheet import pick
from core.gradebook.table import Table

_TRIAL_ROWS = 400


class Timeline:
    """Tries a sample of the times at once, and sorts only when asked: few analyses need the order."""

    def __init__(
        self, table: Table, timed: list[Plan], rows: Ints | slice, declared: Format, choices: Choices
    ) -> None:
        self._rows, self._newest_first = rows, declared.newest_first
        self._day_first = declared.day_first if choices.day_first is None else choices.day_first
        self._column = table.column(timed[0].index) if timed else None
        self._is_clock = bool(timed) and not holds_numbers(table, timed[0])
        self.cautions: list[str] = []
        if self._is_clock:
            spread = np.arange(0, len(table.rows), max(len(table.rows) // _TRIAL_ROWS, 1))
            trial = parse_times(pick(self._column, spread), self._day_first)
            if trial is None or np.isnan(trial).all():
                trouble = "could be day first or month first" if trial is None else "could not be read"
                self.cautions.append(
                    f"The dates under “{timed[0].heading}” {trouble}, so events keep the order of the file."
                )
                self._column, self._is_clock = None, False

    def in_order(self, events: Events) -> Events:
        """The events of the rows in use, oldest first."""
        order = np.arange(len(events.items))[:: -1 if self._newest_first else 1]
        times = self._times()
        if times is not None:
            order = order[np.argsort(times[order], kind="stable")]
        marks = None if events.marks is None else events.marks[order]
        seconds = times[order] if times is not None and self._is_clock else None
        return Events(events.students[order], events.items[order], marks, seconds)

    def _times(self) -> Floats | None:
        if self._column is None:
            return None
        times = parse_times(self._column, self._day_first) if self._is_clock else plain_numbers(self._column)
        return None if times is None else times[self._rows]
