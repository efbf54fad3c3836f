"""A dendrogram beside a heatmap, and the handle that moves its cut. See assets/trees.js."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dash import Output, html
from dash.development.base_component import Component

from components.controls import named
from components.dendrogram import Dendrogram, branch_traces, cut_line
from components.theme import Figure, axis, colour, figure, literal, shape
from core.arrays import Floats, Labels
from core.results import plain

_SHADES = [[0, "#d9822b"], [0.5, "#f1f3f6"], [1, "#2f7fc4"]]
_TREE_WIDTH = 0.36  # of the plot
_LEFT, _TOP = 24, 34  # margins; they are fixed, so that the handle can be placed without measuring
_LONGEST_ROW, _LONGEST_COLUMN = 28, 18  # characters
_MOST_COLUMN_NAMES = 40
_HANDLE = ("style", "aria-valuenow", "aria-valuemin", "aria-valuemax", "data-stops", "data-detail")


@dataclass(frozen=True, eq=False)
class TreeMap:
    """`shades`, in standard deviations, and `texts` have a row for each tip of the tree."""

    tree: Dendrogram
    measure: str
    rows: Sequence[str]
    columns: Sequence[str]
    across: str  # what the columns are
    shades: Floats
    texts: Sequence[Sequence[str]]

    @property
    def height(self) -> int:
        return _TOP + self._bottom + max(len(self.rows) * (22 if len(self.rows) <= 20 else 14), 110)

    @property
    def _crowded(self) -> bool:
        return len(self.columns) > 24

    @property
    def _bottom(self) -> int:
        if len(self.columns) > _MOST_COLUMN_NAMES:
            return 52
        return max(16 + (6 if self._crowded else 5) * min(max(map(len, self.columns)), _LONGEST_COLUMN), 52)

    @property
    def _right(self) -> int:
        return max(20 + 7 * min(max(map(len, self.rows)), _LONGEST_ROW), 80)

    def figure(
        self, labels: Labels, names: Sequence[str], picks: Sequence[Any] = (), marked: int | None = None
    ) -> Figure:
        """Cut into the leaves' `labels`. A click on a tip sends its pick, and the `marked` tip is framed."""
        clusters = [int(labels[tip[0]]) for tip in self.tree.tips]
        tips = {
            "x": [0] * len(clusters),
            "y": list(range(len(clusters))),
            "mode": "markers",
            "marker": {"color": [*map(colour, clusters)], "symbol": [*map(shape, clusters)], "size": 9},
            "cliponaxis": False,
            "hovertext": [
                f"{literal(row)}<br>{literal(names[at])}" for row, at in zip(self.rows, clusters, strict=True)
            ],
            "hoverinfo": "text",
            "customdata": list(picks),
        }
        heatmap = {
            "type": "heatmap",
            "xaxis": "x2",
            "z": plain(self.shades.round(2)),
            "zmin": -2,
            "zmax": 2,
            "colorscale": _SHADES,
            "showscale": False,
            "xgap": 1,
            "ygap": 1,
            "text": self.texts,
            "hovertemplate": "%{y}<br>%{x}: %{text}<extra></extra>",
            "hoverongaps": False,
        }
        shapes = [cut_line(self.tree.cut_height(len(names)))]
        if marked is not None:
            edges = {"xref": "x2 domain", "x0": 0, "x1": 1, "y0": marked - 0.5, "y1": marked + 0.5}
            shapes.append(edges | {"type": "rect", "line": {"color": colour(clusters[marked]), "width": 3}})
        across = _ticks(self.columns, _LONGEST_COLUMN) | {"tickangle": 90 if self._crowded else 45}
        if len(self.columns) > _MOST_COLUMN_NAMES:
            across |= axis(f"{self.across}: point at a cell for its names", showticklabels=False)
        return figure(
            [*branch_traces(self.tree, labels), tips, heatmap],
            xaxis=axis(
                self.measure,
                domain=[0, _TREE_WIDTH],
                range=[self.tree.top, 0],
                showgrid=False,
                automargin=False,
            ),
            xaxis2=across | {"domain": [_TREE_WIDTH + 0.015, 1]},
            yaxis=_ticks(self.rows, _LONGEST_ROW)
            | {
                "anchor": "x2",
                "side": "right",
                "range": [len(self.rows) - 0.5, -0.5],
                "ticklabelstandoff": 6,
            },
            margin={"l": _LEFT, "r": self._right, "t": _TOP, "b": self._bottom},
            shapes=shapes,
            showlegend=False,
        )

    def handle_values(self, ks: Sequence[int], k: int, **detail: Any) -> list[Any]:
        """For `handle_outputs`. Moving the handle puts its k, and the `detail`, in its store."""
        stops = {each: round(1 - self.tree.cut_height(each) / self.tree.top, 4) for each in ks}
        style = {
            "left": _LEFT,
            "width": f"calc({_TREE_WIDTH} * (100% - {_LEFT + self._right}px))",
            "bottom": self._bottom,
            "height": self.height - self._bottom,
            "--at": str(stops[k]),
        }
        return [style, str(k), str(ks[0]), str(ks[-1]), json.dumps(list(stops.items())), json.dumps(detail)]


def cut_handle(name: str, store: str, label: str) -> Component:
    """A slider that lies over the tree. It goes straight after the graph of the chart card `name`."""
    properties = named(label) | {"data-cut": store, "aria-valuenow": "1"}
    track = html.Div(id=f"{name}-cut", className="tree-cut", role="slider", tabIndex=0, **properties)
    return html.Div(track, className="tree-cut-anchor")


def handle_outputs(name: str) -> list[Output]:
    """The handle's properties. It is never drawn again, so that it keeps the keyboard's focus."""
    return [Output(f"{name}-cut", each) for each in _HANDLE]


def _ticks(names: Sequence[str], longest: int) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [literal(name, longest) for name in names],
        "tickfont": {"size": 11 if len(names) <= 40 else 10},
        "ticks": "",
        "showgrid": False,
        "automargin": False,
    }
