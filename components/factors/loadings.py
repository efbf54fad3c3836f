"""The loading table of any factor model."""

from collections.abc import Mapping, Sequence

import numpy as np
from dash.development.base_component import Component

from components.controls import ScriptedComponent
from components.tables import Column
from core.arrays import Floats, Ints
from core.gradebook.model import shortened
from core.results import plain

CUTOFF = 0.3
_LONGEST_LABEL = 64


class LoadingTable(ScriptedComponent):
    """Drawn by assets/factors.js: as one component it stays quick with hundreds of items."""

    _namespace = "cohortlensFactors"
    _type = "LoadingTable"


def loading_order(loadings: Floats) -> Ints:
    """The items by their main factor, from the highest loading down, and the weak ones last."""
    sizes = np.nan_to_num(np.abs(loadings))
    return np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1), sizes.max(axis=1) < CUTOFF))


def loading_table(
    loadings: Floats,
    items: Sequence[str],
    factors: Sequence[str],
    cutoff: float = CUTOFF,
    extra: Mapping[str, Floats] | None = None,
) -> Component:
    """Sorted and shaded, with a slider for the cutoff that needs no server. NaN leaves a cell empty.

    `extra` adds unshaded columns, such as the communalities.
    """
    extra, order = extra or {}, loading_order(loadings)
    return LoadingTable(
        items=[items[row] for row in order],
        labels=[shortened(items[row], _LONGEST_LABEL) for row in order],
        headings=[*factors, *extra],
        factors=len(factors),
        values=plain(np.column_stack([loadings, *extra.values()])[order].round(4)),
        cutoff=cutoff,
    )


def loading_columns(
    loadings: Floats, items: Sequence[str], factors: Sequence[str], extra: Mapping[str, Floats], decimals: int
) -> list[Column]:
    """The same table, with every loading, for a file or the terminal."""
    order = loading_order(loadings)
    numbers = [*zip(factors, loadings.T, strict=True), *extra.items()]
    return [
        Column("Item", [items[row] for row in order]),
        *(Column(heading, values[order].round(decimals) + 0.0) for heading, values in numbers),
    ]
