"""A table as the kernels take it: only the cells that carry mass, once by row and once by column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, Labels
from core.coclustering.cells import Lines, cells_of, group_sums, line_sums, turned, usual_sums
from core.threads import over_rows

_MANY_CELLS = 20_000


@dataclass(frozen=True, eq=False)
class Table:
    """Of counts, the cells are those above zero. Of `scores`, they are those that are not blank, and each has
    a mass of 1: its value is the share that was earned, and the rest was lost.
    """

    by_row: Lines
    shape: tuple[int, int]
    scores: bool

    @classmethod
    def of(cls, matrix: Floats, scores: bool) -> Table:
        """From counts, or from shares between 0 and 1, where NaN is a blank."""
        parts = over_rows(
            lambda start, end: cells_of(np.require(matrix[start:end], np.float64, ["C", "W"]), scores),
            len(matrix),
            max(matrix.shape[1], 1),
        )
        lengths, columns, values = map(np.concatenate, zip(*parts, strict=True))
        return cls((_starts(lengths), columns, values), (len(matrix), matrix.shape[1]), scores)

    @cached_property
    def by_column(self) -> Lines:
        return turned(self.by_row, self.shape[1])

    @cached_property
    def rows(self) -> Ints:
        """Of each cell, in the order of `by_row`."""
        return np.repeat(np.arange(self.shape[0]), np.diff(self.by_row[0]))

    @property
    def columns(self) -> NDArray[np.uint32]:
        return self.by_row[1]

    @property
    def values(self) -> Floats:
        return self.by_row[2]

    @property
    def large(self) -> bool:
        """Whether a pass over the cells is worth a thread."""
        return len(self.values) > _MANY_CELLS

    @cached_property
    def mass(self) -> float:
        return float(len(self.values) if self.scores else self.values.sum())

    @cached_property
    def row_sums(self) -> Floats:
        return line_sums(self.by_row)

    @cached_property
    def column_sums(self) -> Floats:
        return line_sums(self.by_column)

    @cached_property
    def column_means(self) -> Floats:
        """Over the cells that each column has."""
        return np.asarray(self.column_sums / np.maximum(np.diff(self.by_column[0]), 1))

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
        above = self.above(np.zeros(self.shape[0], np.int32), self.column_means[None])
        return np.asarray(above / np.maximum(np.diff(self.by_row[0]), 1))

    def above(self, row_labels: Labels, usual: Floats) -> Floats:
        """By how much each row's cells exceed, in all, what is `usual` for its cluster in their columns."""
        return self.row_sums - usual_sums(self.by_row, row_labels, np.ascontiguousarray(usual))

    def take(self, rows: Ints) -> Table:
        """These rows, in this order."""
        starts = self.by_row[0]
        lengths = starts[rows + 1] - starts[rows]
        cells = np.repeat(starts[rows] - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
        lines = _starts(lengths), self.columns[cells], self.values[cells]
        return Table(lines, (len(rows), self.shape[1]), self.scores)

    def dense(self) -> Floats:
        """The opposite of `of`."""
        matrix = np.full(self.shape, np.nan if self.scores else 0.0)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def by_group(self, row_labels: Labels) -> Floats:
        """The sum, and then the number, of the cells of each cluster of rows in each column."""
        return group_sums(self.by_row, row_labels, int(row_labels.max()) + 1, self.shape[1])

    def block_sums(self, row_labels: Labels, column_labels: Labels) -> Floats:
        """The sum, and then the number, of each block's cells."""
        return over_sets(self.by_group(row_labels), column_labels)

    def block_means(self, row_labels: Labels, column_labels: Labels) -> Floats:
        """The mean of each block's cells. NaN for a block of scores that is all blanks."""
        sums, cells = self.block_sums(row_labels, column_labels)
        if not self.scores:
            cells = np.outer(np.bincount(row_labels), np.bincount(column_labels))
        return np.asarray(sums / np.where(cells, cells, np.nan))

    def turned(self) -> Table:
        """With its columns as rows."""
        return Table(self.by_column, (self.shape[1], self.shape[0]), self.scores)

    def bits_kept(self, blocks: Floats) -> float:
        """Of counts: by blocks with these sums."""
        margins = _xlogx(blocks.sum(axis=0)) + _xlogx(blocks.sum(axis=1))
        return (_xlogx(blocks.ravel()) - margins) / self.mass + float(np.log2(self.mass))


def over_sets(by_group: Floats, column_labels: Labels) -> Floats:
    """Add up the columns of each cluster."""
    sets = int(column_labels.max()) + 1
    lines = by_group.reshape(-1, len(column_labels))
    places = np.arange(len(lines))[:, None] * sets + column_labels
    return np.bincount(places.ravel(), lines.ravel()).astype(np.float64).reshape(*by_group.shape[:-1], sets)


def _starts(lengths: Ints) -> Ints:
    return np.concatenate([[0], lengths.cumsum()])


def _xlogx(masses: NDArray[Any]) -> float:
    return float(masses @ np.log2(np.maximum(masses, 1e-300)))
