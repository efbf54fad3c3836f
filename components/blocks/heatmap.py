"""The table in the order of its blocks. A large one is drawn as bands of students and of items."""

import html
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from components.chart import Chart
from components.tables import number, percent
from components.theme import INK, MUTED, figure, literal
from core.arrays import Floats, Ints, Labels
from core.coclustering.exploration import Exploration
from core.gradebook.model import Gradebook, counted, unique_keys

# From lost to earned, through a pale middle; and from none to many.
SCORE_COLOURS = [[0, "#d9730d"], [0.5, "#e8e1d8"], [1, "#2f7fc4"]]
COUNT_COLOURS = [[0, "#f3f7fb"], [1, "#2f7fc4"]]

_MOST_ROWS, _MOST_COLUMNS = 120, 100
_NAMED_ROWS, _NAMED_COLUMNS = 45, 40
_MOST_TICKS, _MOST_SLANTED = 25, 12
_LETTER, _LETTERS_ACROSS, _FEWEST_LETTERS = 7.0, 50, 5


@dataclass(frozen=True, eq=False)
class _Bands:
    """One axis: the band of each row or column of the table, and each band's cluster and label."""

    of_point: Labels
    clusters: Ints
    labels: list[str]

    @property
    def merged(self) -> bool:
        return len(self.clusters) < len(self.of_point)

    @property
    def edges(self) -> list[float]:
        return list((np.flatnonzero(np.diff(self.clusters, prepend=-1, append=-1)) - 0.5).tolist())


def heatmap_chart(exploration: Exploration, book: Gradebook) -> Chart:
    """`book` may have its names hidden. `block_at` tells which block a click fell on."""
    table, (rows, columns) = exploration.source.table, _axes(exploration, book)
    means = table.block_means(rows.of_point, columns.of_point)
    if table.scores:
        values, unit = (100 * means).round(), "%"
        scale = {"colorscale": SCORE_COLOURS, "zmin": 0, "zmax": 100}
    else:
        values, unit = means.round(4), ""
        scale = {"colorscale": COUNT_COLOURS, "zmin": 0, "zmax": float(np.quantile(means[means > 0], 0.95))}
    cells = {
        "type": "heatmap",
        "z": np.where(np.isnan(values), None, values).tolist(),  # type: ignore[call-overload]
        "x": columns.labels,
        "y": rows.labels,
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}<br>%{z}" + unit + "<extra></extra>",
        "colorbar": {"thickness": 10, "outlinewidth": 0, "ticksuffix": unit, "len": 0.7, "x": 1, "xpad": 28},
        **scale,
    }
    across, down = columns.edges, rows.edges
    borders = [_border(x, x, down[0], down[-1]) for x in across if len(across) <= _NAMED_COLUMNS]
    borders += [_border(across[0], across[-1], y, y) for y in down]
    rows_named, columns_named = len(rows.of_point) <= _NAMED_ROWS, len(columns.of_point) <= _NAMED_COLUMNS
    tops, sides = (
        _axis(columns, exploration.set_names, columns_named),
        _axis(rows, exploration.group_names, rows_named),
    )
    upright = len(tops["ticktext"]) > _MOST_SLANTED or not columns_named
    tops |= {"side": "top", "tickangle": -90 if upright else -45, "tickfont": {"size": 10 if upright else 12}}
    top = round(_room(tops) * (0.85 if upright else 0.75)) + 14
    drawn = figure(
        [cells],
        xaxis=tops,
        yaxis=sides | {"range": [down[-1], down[0]]},
        shapes=borders,
        annotations=_group_notes(rows) * rows_named
        + _set_notes(columns, exploration.set_names) * columns_named,
        # Plotly would draw everything twice to find these margins.
        margin={"l": _room(sides), "t": top, "r": 92, "b": 24, "autoexpand": False},
    )
    sentence = (
        "Blue is more of the item's points and orange fewer; a gap is a blank."
        if table.scores
        else "Darker is a higher count."
    )
    for bands, noun, way in ((rows, "student", "row"), (columns, "item", "column")):
        if bands.merged:
            whole, parts = counted(len(bands.of_point), noun), counted(len(bands.labels), way)
            sentence += f" The {whole} are averaged in {parts}."
    height = top + 24 + (max(18 * len(rows.labels), 160) if rows_named else 440)
    return Chart(drawn, f"{sentence} Click a block to list it.", *block_table(exploration), height)


def block_at(exploration: Exploration, book: Gradebook, x: str, y: str) -> tuple[int, int] | None:
    """The group and the set at these labels of the heatmap."""
    rows, columns = _axes(exploration, book)
    if y not in rows.labels or x not in columns.labels:
        return None
    return int(rows.clusters[rows.labels.index(y)]), int(columns.clusters[columns.labels.index(x)])


def block_table(exploration: Exploration) -> tuple[list[str], list[list[str]]]:
    """Each block's mean, with a row for each set of items."""
    body = [
        [name, *(mean_text(exploration, mean) for mean in means)]
        for name, means in zip(exploration.set_names, exploration.means.T.tolist(), strict=True)
    ]
    return ["Items", *exploration.group_names], body


def mean_text(exploration: Exploration, mean: float) -> str:
    """A share of full marks, or a count."""
    return percent(mean) if exploration.result.table == "scores" else number(mean, 2)


def _axes(exploration: Exploration, book: Gradebook) -> tuple[_Bands, _Bands]:
    source, table = exploration.source, exploration.source.table
    ease = table.column_means if table.scores else table.column_sums
    students = [book.students[row] for row in source.rows[:_MOST_ROWS].tolist()]
    items = [book.items[column].name for column in source.columns[:_MOST_COLUMNS].tolist()]
    return (
        _bands(exploration.groups, table.levels, _MOST_ROWS, students, exploration.group_names, "student"),
        _bands(exploration.sets, ease, _MOST_COLUMNS, items, exploration.set_names, "item"),
    )


def _bands(
    labels: Labels, levels: Floats, most: int, names: list[str], clusters: list[str], noun: str
) -> _Bands:
    """By cluster, and within it from high to low. No band crosses a border."""
    order, sizes = np.lexsort((-levels, labels)), np.bincount(labels)
    counts = sizes if len(labels) <= most else np.maximum(sizes * most // len(labels), 1)
    ordered = labels[order]
    within = np.arange(len(labels)) - (sizes.cumsum() - sizes)[ordered]
    bands = np.empty(len(labels), np.int32)
    bands[order] = (counts.cumsum() - counts)[ordered] + within * counts[ordered] // sizes[ordered]
    owners = np.repeat(np.arange(len(sizes)), counts)
    if len(labels) <= most:
        texts = [names[point] for point in order.tolist()]
    else:
        members = zip(owners.tolist(), np.bincount(bands).tolist(), strict=True)
        texts = [f"{clusters[owner]}: {counted(size, noun)}" for owner, size in members]
    # Without the space, Plotly would put the tick for place 3 at the student or item that is called 3.
    return _Bands(bands, owners, [f"{label} " for label in unique_keys([literal(text) for text in texts])])


def _axis(bands: _Bands, clusters: list[str], name_each: bool) -> dict[str, Any]:
    if name_each:
        places: list[float] = list(range(len(bands.labels)))
        texts = [literal(html.unescape(label).rstrip(), 24) for label in bands.labels]
    else:
        edges, widths = bands.edges, np.bincount(bands.clusters)
        wide = np.flatnonzero(widths * 2 * _MOST_TICKS >= widths.sum()).tolist()
        places, texts = (
            [(edges[at] + edges[at + 1]) / 2 for at in wide],
            [literal(clusters[at], 24) for at in wide],
        )
    return {
        "type": "category",
        "tickvals": places,
        "ticktext": texts,
        "showgrid": False,
        "ticklabelstandoff": 4,
        "automargin": False,
        "ticklabeloverflow": "allow",
    }


def _room(axis: dict[str, Any]) -> int:
    """The pixels that an axis's longest label takes."""
    return 14 + round(_LETTER * max((len(html.unescape(text)) for text in axis["ticktext"]), default=0))


def _group_notes(rows: _Bands) -> list[dict[str, Any]]:
    """Beside rows that are labelled with students, which group each block of them is."""
    return [
        _note(
            f"Group {at + 1}" if end - start > 2 else str(at + 1),
            x=1,
            xref="paper",
            xanchor="left",
            y=(start + end) / 2,
            textangle=90 * (end - start > 2),
        )
        for at, (start, end) in enumerate(pairwise(rows.edges))
    ]


def _set_notes(columns: _Bands, names: list[str]) -> list[dict[str, Any]]:
    """Below columns that are labelled with items, as much of each set's name as there is room for."""
    room = _LETTERS_ACROSS / len(columns.labels)
    return [
        _note(literal(name, letters), x=(start + end) / 2, y=0, yref="paper", yanchor="top")
        for name, (start, end) in zip(names, pairwise(columns.edges), strict=True)
        if (letters := int(room * (end - start))) >= _FEWEST_LETTERS
    ]


def _note(text: str, **place: Any) -> dict[str, Any]:
    return {"text": text, "showarrow": False, "font": {"size": 11, "color": MUTED}, **place}


def _border(x0: float, x1: float, y0: float, y1: float) -> dict[str, Any]:
    return {"type": "line", "x0": x0, "x1": x1, "y0": y0, "y1": y1, "line": {"color": INK, "width": 2}}
