"""A grid of raw text cells, held by column in Arrow arrays so that no cell costs a Python object."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints, Labels, Mask


@dataclass(frozen=True, eq=False)
class Sheet:
    """Cells as the file spelt them, with "" for an empty one.

    The last three fields describe a text file: its separator, how many cells each row had if they differ,
    and whether the last row lacked a line end.
    """

    name: str
    columns: tuple[pa.ChunkedArray, ...]
    separator: str = ""
    row_widths: Labels | None = None
    unterminated: bool = False

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, indexes: Ints) -> list[list[str]]:
        """The cells of a few rows, whose indexes ascend."""
        if not len(indexes):
            return []
        return [
            list(row)
            for row in zip(*(pick(column, indexes).to_pylist() for column in self.columns), strict=True)
        ]

    def filled_rows(self) -> Ints:
        """The indexes of the rows that hold anything but spaces."""
        if not self.columns:
            return np.arange(0)
        empty = np.flatnonzero(_are_blank(self.columns[0]))
        for column in self.columns[1:]:
            if len(empty):
                empty = empty[_are_blank(pick(column, empty))]
        return np.delete(np.arange(self.height), empty) if len(empty) else np.arange(self.height)

    def transposed(self, rows: Ints) -> Sheet:
        """These rows as the columns of a new sheet."""
        cells = pa.concat_arrays([pick(column, rows).combine_chunks() for column in self.columns])
        cells = cells.take(np.arange(len(cells)).reshape(len(self.columns), len(rows)).T.ravel())
        width = len(self.columns)
        columns = tuple(pa.chunked_array([cells.slice(row * width, width)]) for row in range(len(rows)))
        return Sheet(self.name, columns, self.separator)


def keep_arrow_from_pandas() -> None:
    """For a process that will never hand Arrow a DataFrame, and so need not wait for pandas to load.

    Arrow tries to import pandas once, at its first conversion of anything, and remembers how that went.
    """
    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _are_blank(cells: pa.ChunkedArray) -> Mask:
    return as_mask(pc.utf8_is_space(cells)) | ~as_mask(pc.binary_length(cells))


def columns_of(rows: Sequence[Sequence[str]]) -> tuple[pa.ChunkedArray, ...]:
    """Rows of any lengths as columns of one length."""
    return tuple(pa.chunked_array([cells], pa.string()) for cells in zip_longest(*rows, fillvalue=""))


def pick(column: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """The cells at ascending row indexes; a run of neighbours is not copied."""
    if not len(rows):
        return column.slice(0, 0)
    if len(rows) * 100 < rows[-1] - rows[0]:
        # `take` would first join the chunks of the whole column.
        starts = np.cumsum([0, *map(len, column.chunks)])
        shares = np.split(rows, np.searchsorted(rows, starts[1:-1]))
        pieces = zip(column.chunks, shares, starts, strict=False)
        return pa.chunked_array([chunk.take(share - start) for chunk, share, start in pieces], column.type)
    span = column.slice(rows[0], rows[-1] - rows[0] + 1)
    return span if len(span) == len(rows) else span.take(rows - rows[0])


def as_run(positions: Ints) -> Ints | slice:
    """Ascending positions as a slice if they have no gaps, since a slice copies nothing."""
    if len(positions) and positions[-1] - positions[0] + 1 == len(positions):
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow booleans or numbers as a NumPy mask."""
    return np.asarray(flags.to_numpy(zero_copy_only=False), dtype=np.bool_)


@dataclass(frozen=True, eq=False)
class Encoded:
    """Values as codes into a list of values, which is in order of first appearance."""

    codes: Labels
    distinct: pa.Array

    @classmethod
    def of(cls, values: pa.ChunkedArray | Ints | Labels) -> Encoded:
        chunks = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        if not len(chunks):
            return cls(np.empty(0, np.int32), pa.array([], chunks.type))
        # Every chunk shares the one dictionary.
        encoded = chunks.dictionary_encode().chunks
        return cls(np.concatenate([chunk.indices.to_numpy() for chunk in encoded]), encoded[0].dictionary)

    def first_rows(self) -> Ints:
        """Where each distinct value first appears."""
        # Most values have appeared early on, so look at ever longer beginnings.
        length = 4 * len(self.distinct)
        while length < len(self.codes) and self.codes[:length].max() < len(self.distinct) - 1:
            length *= 4
        highest = np.maximum.accumulate(self.codes[:length])
        return np.flatnonzero(np.concatenate([highest[:1] == 0, highest[1:] > highest[:-1]]))

    def matches(self, pattern: str) -> Mask:
        """Which values hold this RE2 pattern, in any letter case."""
        found = holds_pattern(self.distinct, pattern)
        if found.all() or not found.any():
            return np.full(len(self.codes), found.any())
        return found.take(self.codes)


def holds_pattern(texts: pa.Array | pa.ChunkedArray, pattern: str) -> Mask:
    """Which texts, once trimmed, hold this RE2 pattern in any letter case."""
    if "^" in pattern or "$" in pattern:  # elsewhere it changes nothing, and is a copy
        texts = pc.utf8_trim_whitespace(texts)
    return as_mask(pc.match_substring_regex(texts, pattern, ignore_case=True))
