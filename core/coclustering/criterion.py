"""The penalised criterion by which the two numbers of clusters are suggested."""

from collections.abc import Mapping

import numpy as np

from core.arrays import Floats, Labels
from core.coclustering.cells import Lines
from core.coclustering.search import Fit, Shape
from core.coclustering.table import Table, over_sets
from core.threads import spread

_LEAST_VARIANCE = 1e-6
_OWN_PROFILE = 0.15  # by about how much a row's or a column's rates may differ from those of its cluster


def criteria(table: Table, fits: Mapping[Shape, Fit]) -> dict[Shape, float]:
    """The integrated completed likelihood on BIC's scale, where lower is better.

    It is the misfit that the blocks leave, plus the cost of stating every label and every block's mean.
    """
    cells = len(table.values) if table.scores else table.shape[0] * table.shape[1]
    misfits = _misfits_of_scores(table, fits) if table.scores else _misfits_of_counts(table, fits, cells)
    return {
        shape: misfit + _label_cost(fit.rows) + _label_cost(fit.columns) + _block_cost(shape, cells)
        for (shape, fit), misfit in zip(fits.items(), misfits, strict=True)
    }


def _misfits_of_scores(table: Table, fits: Mapping[Shape, Fit]) -> list[float]:
    """Gaussian, with a level of their own for each student and each item around their block's mean.

    Without those levels, every group would be cut into ever thinner slices of ability.
    """
    squares, (students, items) = float(table.values @ table.values), table.shape
    noise_cells = max(table.mass - students - items, 1)
    # A few right/wrong marks can fit exactly by luck, so one cell's worth of misfit always remains.
    least = max(squares / table.mass - (table.column_sums.sum() / table.mass) ** 2, _LEAST_VARIANCE)

    def misfit(fit: Fit) -> float:
        by_group = table.by_group(fit.rows)
        sums, cells = over_sets(by_group, fit.columns)
        means = sums / np.maximum(cells, 1)
        usual = means[:, fit.columns]
        of_students = _level_squares(table.above(fit.rows, usual), table.by_row)
        of_items = _level_squares(table.column_sums - (by_group[1] * usual).sum(axis=0), table.by_column)
        rest = squares - float((sums * means).sum()) - of_students - of_items
        noise = max(rest, least) / noise_cells
        total = noise_cells * np.log(noise)
        for part, count in ((of_students, students), (of_items, items)):
            variance = max(part / count, noise)
            total += count * np.log(variance) + part / variance
        return float(total)

    return spread(misfit, list(fits.values())) if table.large else list(map(misfit, fits.values()))


def _level_squares(above: Floats, lines: Lines) -> float:
    """The sum of squares that is due to whole rows, or columns, lying `above` or below their blocks."""
    return float((above**2 / np.diff(lines[0])).sum())


def _misfits_of_counts(table: Table, fits: Mapping[Shape, Fit], cells: int) -> list[float]:
    """Poisson's deviance, over Pearson's dispersion. For whole counts that is at least 1."""
    # The richest blocks that leave enough cells over to measure the noise by.
    roomy = [shape for shape in fits if 2 * (shape[0] * shape[1] + sum(table.shape)) <= cells]
    shape = max(roomy, key=lambda shape: fits[shape].kept) if roomy else min(fits)
    fit, freedom = fits[shape], max(cells - shape[0] * shape[1] - sum(table.shape), cells / 4)
    blocks = table.block_sums(fit.rows, fit.columns)[0][fit.rows[table.rows], fit.columns[table.columns]]
    row_shares = table.row_sums / np.bincount(fit.rows, table.row_sums)[fit.rows]
    column_shares = table.column_sums / np.bincount(fit.columns, table.column_sums)[fit.columns]
    expected = blocks * row_shares[table.rows] * column_shares[table.columns]
    pearson = (float((table.values**2 / expected).sum()) - table.mass) / freedom
    whole = (table.values == table.values.round()).all()
    dispersion = max(pearson, 1.0 if whole else _LEAST_VARIANCE * float(table.values.mean()))
    per_bit = 2 * np.log(2) * table.mass / dispersion

    def misfit(shape: Shape, fit: Fit) -> float:
        """As with scores, a row or column may have a profile of its own around that of its cluster."""
        total = per_bit * max(table.information - fit.kept, 0)
        for side, (lines, labels) in enumerate(((by_column, fit.columns), (table, fit.rows))):
            part = per_bit * (table.bits_kept(lines.by_group(labels)[0]) - fit.kept)
            count = (table.shape[side] - shape[side]) * (shape[1 - side] - 1)
            if part > count > 0:
                variance = min(part / count, 1 + _OWN_PROFILE**2 * table.mass / count / dispersion)
                total += count * np.log(variance) + part / variance - part
        return float(total)

    by_column = table.turned()
    return [misfit(shape, fit) for shape, fit in fits.items()]


def _block_cost(shape: Shape, cells: int) -> float:
    """It rises steeply once blocks have under three cells each, since those would fit anything."""
    blocks = shape[0] * shape[1]
    return float(blocks * np.log(cells) * max(2 * blocks / max(cells - blocks, 1), 1))


def _label_cost(labels: Labels) -> float:
    sizes = np.bincount(labels)
    return float((len(sizes) - 1) * np.log(len(labels)) - 2 * sizes @ np.log(sizes / len(labels)))
