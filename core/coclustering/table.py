"""A table as the kernels take it: only the cells that carry mass, once by row and once by column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels

# Where each row's (or column's) cells start, the column (or row) of each cell, and its value.
Lines = tuple[Ints, NDArray[np.uint32], Floats]


@dataclass(frozen=True, eq=False)
class Table:
    """Cells in the order of their rows.

    Of counts, the cells are those above zero. Of `scores`, they are those that are not blank, and each has a
    mass of 1: its value is the share that was earned, and the rest was lost.
    """

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]
    scores: bool

    @classmethod
    def of(cls, matrix: Floats, scores: bool) -> "Table":
        """From counts, or from shares between 0 and 1, with NaN for a blank."""
        cells = np.flatnonzero(matrix == matrix if scores else matrix > 0)
        rows, columns = np.divmod(cells, matrix.shape[1])
        return cls(rows, columns, matrix.take(cells), (len(matrix), matrix.shape[1]), scores)

    @cached_property
    def by_row(self) -> Lines:
        return _starts(self.rows, self.shape[0]), self.columns.astype(np.uint32), self.values

    @cached_property
    def by_column(self) -> Lines:
        order = _stable_order(self.columns, self.shape[1])
        return _starts(self.columns, self.shape[1]), self.rows[order].astype(np.uint32), self.values[order]

    @cached_property
    def mass(self) -> float:
        return float(len(self.values) if self.scores else self.values.sum())

    @cached_property
    def row_sums(self) -> Floats:
        return np.bincount(self.rows, self.values, self.shape[0]).astype(np.float64)

    @cached_property
    def column_sums(self) -> Floats:
        return np.bincount(self.columns, self.values, self.shape[1]).astype(np.float64)

    @cached_property
    def information(self) -> float:
        """In bits: what the blocks would keep if every cell were a block."""
        if self.scores:
            earned = self.values.sum()
            parts = _xlogx(self.values) + _xlogx(1 - self.values)
            margins = _xlogx(np.array([earned, self.mass - earned]))
        else:
            parts, margins = _xlogx(self.values), _xlogx(self.row_sums) + _xlogx(self.column_sums)
        return max((parts - margins) / self.mass + float(np.log2(self.mass)), 0.0)

    @cached_property
    def levels(self) -> Floats:
        """Each row's total count, or how far its scores lie above those of its columns, on average."""
        if not self.scores:
            return self.row_sums
        means = self.column_sums / np.maximum(np.bincount(self.columns, minlength=self.shape[1]), 1)
        above = np.bincount(self.rows, self.values - means[self.columns], self.shape[0])
        return np.asarray(above / np.maximum(np.diff(self.by_row[0]), 1))

    def take(self, rows: Ints) -> "Table":
        """These rows, in this order."""
        starts = self.by_row[0]
        lengths = starts[rows + 1] - starts[rows]
        cells = np.repeat(starts[rows] - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
        shape = len(rows), self.shape[1]
        numbers = np.repeat(np.arange(len(rows)), lengths)
        return Table(numbers, self.columns[cells], self.values[cells], shape, self.scores)

    def with_cells(self, rows: NDArray[Any], values: Floats) -> "Table":
        """A table whose cells, taken in the order of `by_column`, have these rows and values."""
        columns = np.repeat(np.arange(self.shape[1]), np.diff(self.by_column[0]))
        order = _stable_order(rows, self.shape[0])
        return Table(rows[order].astype(np.int64), columns[order], values[order], self.shape, self.scores)

    def dense(self) -> Floats:
        """The opposite of `of`."""
        matrix = np.full(self.shape, np.nan if self.scores else 0.0)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def blocks_of(self, row_labels: Labels, column_labels: Labels) -> Ints:
        """The block of each cell, numbered along the rows of blocks."""
        first = row_labels.astype(np.int64) * (int(column_labels.max()) + 1)
        return np.asarray(first[self.rows] + column_labels[self.columns])

    def kept_counts(self, row_labels: Labels, column_labels: Labels) -> float:
        """Of counts: the bits that these blocks keep."""
        blocks = np.bincount(self.blocks_of(row_labels, column_labels), self.values)
        rows, columns = np.bincount(row_labels, self.row_sums), np.bincount(column_labels, self.column_sums)
        return (_xlogx(blocks) - _xlogx(rows) - _xlogx(columns)) / self.mass + float(np.log2(self.mass))

    def block_means(self, row_labels: Labels, column_labels: Labels) -> Floats:
        """The mean of each block's cells. NaN for a block of scores that is all blanks."""
        cells = np.outer(np.bincount(row_labels), np.bincount(column_labels))
        blocks = self.blocks_of(row_labels, column_labels)
        if self.scores:
            cells = np.bincount(blocks, minlength=cells.size).reshape(cells.shape)
        sums = np.bincount(blocks, self.values, cells.size).reshape(cells.shape)
        return np.asarray(sums / np.where(cells, cells, np.nan))


def _starts(numbers: Ints, size: int) -> Ints:
    return np.concatenate([[0], np.bincount(numbers, minlength=size).cumsum()])


def _stable_order(numbers: NDArray[Any], size: int) -> Ints:
    # NumPy sorts integers of up to 16 bits by radix.
    return np.argsort(numbers.astype(np.min_scalar_type(size)), kind="stable")


def _xlogx(masses: NDArray[Any]) -> float:
    return float(masses @ np.log2(np.maximum(masses, 1e-300)))
