"""A table within a sheet: headings over a body of rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from core.arrays import Ints, Labels, Mask
from core.gradebook.model import LeftOut, Origins
from core.gradebook.parallel import each
from core.gradebook.sheet import Encoded, Sheet, as_run, holds_pattern, pick
from core.gradebook.text import column_letters, narrow, tidy_all

_SAMPLE = 4_000


@dataclass(frozen=True, eq=False)
class Table:
    """Headings over a body. A *position* is an index into `rows`, the sheet's rows that form the body.

    `top` holds the tidy cells of the first positions. `topics` has the upper heading of each column, if any.
    `heading_row` counts from 1 in the sheet as the teacher sees it.
    """

    sheet: Sheet
    heading_row: int
    headings: list[str]
    topics: list[str]
    rows: Ints
    top: list[list[str]]
    above: tuple[LeftOut, ...] = ()
    swapped: bool = False
    file_rows: Ints | None = None  # each position's row in the file, if a format has rearranged the sheet
    _encoded: dict[int, Encoded] = field(default_factory=dict, init=False)

    def column(self, index: int) -> pa.ChunkedArray:
        """The raw cells of a column's body."""
        return pick(self.sheet.columns[index], self.rows)

    def encoded(self, index: int) -> Encoded:
        if index not in self._encoded:
            self._encoded[index] = Encoded.of(self.column(index))
        return self._encoded[index]

    def encode_together(self, indexes: list[int]) -> None:
        """Encode these columns side by side, ahead of their use."""
        each(self.encoded, indexes, len(self.rows))

    def matches(self, index: int, pattern: str) -> Mask:
        """Which cells of a column hold this RE2 pattern, in any letter case."""
        if index in self._encoded:
            return self._encoded[index].matches(pattern)
        column = self.column(index)
        parts = each(partial(holds_pattern, pattern=pattern), column.chunks or [column], 10 * len(column))
        return np.concatenate(parts)

    def repeats_often(self, index: int) -> bool:
        """Whether a long column's cells come several times each, judged by the twins in a sample."""
        rows = self.rows[:: len(self.rows) // _SAMPLE + 1]
        twins = len(rows) - len(pick(self.sheet.columns[index], rows).unique())
        return (
            len(rows) == len(self.rows)
            or twins * len(self.rows) > 2 * len(rows) ** 2
            or 2 * twins > len(rows)
        )

    def texts(self, index: int, positions: Ints | None = None) -> list[str]:
        """The tidy cells of a column, at ascending positions or at all."""
        rows = self.rows if positions is None else self.rows[positions]
        return tidy_all(pick(self.sheet.columns[index], rows).to_pylist())

    def row(self, position: int) -> list[str]:
        """The tidy cells of one row."""
        return tidy_all(self.sheet.rows(self.rows[[position]])[0])

    def sample(self, index: int) -> list[str]:
        """The first filled cells of a column."""
        return [row[index] for row in self.top if row[index]]

    def find(self, pattern: str) -> list[int]:
        """The columns whose whole heading matches, in any letter case."""
        matches = re.compile(pattern, re.IGNORECASE).fullmatch
        return [index for index, heading in enumerate(self.plain_headings) if matches(heading)]

    @cached_property
    def plain_headings(self) -> list[str]:
        return [narrow(heading) for heading in self.headings]

    @cached_property
    def first(self) -> int:
        """The first column in use; a table need not start in column A."""
        return next((at for at, heading in enumerate(self.headings) if heading or self.sample(at)), 0)

    def origins(self, keys: Sequence[str], codes: Labels) -> Origins:
        """Whose the file's rows are, given an index into `keys` for each position."""
        return Origins(keys, codes, self.rows if self.file_rows is None else self.file_rows)

    def place(self, position: int) -> str:
        """Where the teacher finds this row."""
        row = int(self.rows[position])
        return f"column {column_letters(row)}" if self.swapped else f"row {row + 1}"

    def with_column(self, heading: str, distinct: pa.Array, codes: Labels) -> Table:
        """The table with one more column, given as a code for each position."""
        every_row = np.full(self.sheet.height, len(distinct), dtype=np.int32)
        every_row[as_run(self.rows)] = codes
        column = pa.chunked_array([pa.concat_arrays([distinct, pa.array([""])]).take(every_row)])
        first = distinct.take(codes[: len(self.top)]).to_pylist()
        wider = replace(
            self,
            sheet=replace(self.sheet, columns=(*self.sheet.columns, column)),
            headings=[*self.headings, heading],
            topics=[*self.topics, ""],
            top=[[*row, cell] for row, cell in zip(self.top, first, strict=True)],
        )
        wider._encoded.update(self._encoded | {len(self.headings): Encoded(codes, distinct)})
        return wider

    def without_first(self, count: int, reason: str) -> Table:
        """The table without the first rows of its body."""
        gone = tuple(LeftOut("row", self.place(at).capitalize(), reason) for at in range(count))
        return replace(self, rows=self.rows[count:], top=self.top[count:], above=self.above + gone)
