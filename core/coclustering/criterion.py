"""The penalised criterion by which the two numbers of clusters are suggested."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Labels
from core.coclustering.search import Fit, Shape
from core.coclustering.table import Table

_LEAST_DISPERSION = 1e-6


def criteria(table: Table, fits: Mapping[Shape, Fit]) -> dict[Shape, float]:
    """The integrated completed likelihood on BIC's scale, where lower is better.

    It is the deviance that the blocks leave, over the dispersion, plus the cost of stating every label and
    every block's mean.
    """
    cells = len(table.values) if table.scores else table.shape[0] * table.shape[1]
    # The richest blocks that leave enough cells over to measure the noise by.
    roomy = [shape for shape in fits if 2 * (shape[0] * shape[1] + sum(table.shape)) <= cells]
    shape = max(roomy, key=lambda shape: fits[shape].kept) if roomy else min(fits)
    freedom = max(cells - shape[0] * shape[1] - sum(table.shape), cells / 4)
    dispersion = (_of_scores if table.scores else _of_counts)(table, fits[shape], freedom)
    per_bit = 2 * np.log(2) * table.mass / max(dispersion, _LEAST_DISPERSION * table.values.mean(), 1e-300)
    return {
        shape: float(
            per_bit * max(table.information - fit.kept, 0)
            + _label_cost(fit.rows)
            + _label_cost(fit.columns)
            + shape[0] * shape[1] * np.log(cells)
        )
        for shape, fit in fits.items()
    }


def _of_scores(table: Table, fit: Fit, freedom: float) -> float:
    """The variance within blocks, against that of right/wrong items. Marks out of 100 have far less."""
    blocks = table.blocks_of(fit.rows, fit.columns)
    earned = np.bincount(blocks, table.values)
    explained = float((earned**2 / np.maximum(np.bincount(blocks), 1)).sum())
    right_wrong = max(float(earned.sum()) - explained, 1e-9)
    squares = float(table.values @ table.values) - explained
    return min((squares + 1e-9) / right_wrong * table.mass / freedom, 1.0)


def _of_counts(table: Table, fit: Fit, freedom: float) -> float:
    """Pearson's. Whole counts are never taken to vary less than Poisson's do."""
    blocks = table.blocks_of(fit.rows, fit.columns)
    row_shares = table.row_sums / np.bincount(fit.rows, table.row_sums)[fit.rows]
    column_shares = table.column_sums / np.bincount(fit.columns, table.column_sums)[fit.columns]
    expected = (
        np.bincount(blocks, table.values)[blocks] * row_shares[table.rows] * column_shares[table.columns]
    )
    pearson = (float((table.values**2 / expected).sum()) - table.mass) / freedom
    return pearson if (table.values % 1).any() else max(pearson, 1.0)


def _label_cost(labels: Labels) -> float:
    sizes = np.bincount(labels)
    return float((len(sizes) - 1) * np.log(len(labels)) - 2 * sizes @ np.log(sizes / len(labels)))
