"""Colours and type, for Mantine and for Plotly.

Figures are always drawn light, so that they export for print. The style sheet adapts them to the dark scheme.
"""

import html
from typing import Any

from core.arrays import Floats
from core.gradebook.model import shortened

type Figure = dict[str, Any]

FONT = 'Inter, "Segoe UI", Roboto, system-ui, "Helvetica Neue", Arial, sans-serif'
INK, MUTED, RULE = "#1b2733", "#566474", "#e4e9ef"
ACCENT, NEUTRAL = "#2f7fc4", "#8794a3"

# The first six follow Okabe and Ito, for colour blindness. With seven shapes, no two clusters look alike.
_COLOURS = (
    "#1a7fc1",
    "#e08a00",
    "#009e73",
    "#cc6fa5",
    "#56b4e9",
    "#d55e00",
    "#8672d6",
    "#a89b1c",
    "#7d8b99",
    "#a2663a",
)
_SHAPES = {
    "circle": "●",
    "square": "■",
    "diamond": "◆",
    "triangle-up": "▲",
    "cross": "✚",
    "triangle-down": "▼",
    "star": "★",
}

MANTINE: Any = {
    "fontFamily": FONT,
    "primaryColor": "lens",
    "primaryShade": 7,
    "defaultRadius": "md",
    "components": {"Combobox": {"defaultProps": {"keepMounted": False}}},  # a closed list costs nothing
    "colors": {
        "lens": [
            "#eef6fd", "#d9eafa", "#b0d3f3", "#84baec", "#5ea3e4",
            "#3f90dc", "#2679c6", "#1662a8", "#0f5290", "#0a4274",
        ],
        "dark": [
            "#e6ebf1", "#c6cfda", "#a5b1bf", "#7c8a9a", "#4d5b6b",
            "#35414f", "#1f2934", "#1b232d", "#161d26", "#121820",
        ],
    },
}  # fmt: skip

_AXIS = {
    "gridcolor": RULE,
    "linecolor": RULE,
    "zeroline": False,
    "automargin": True,
    "fixedrange": True,
    "tickfont": {"color": MUTED, "size": 12},
    "title": {"font": {"color": MUTED, "size": 12}, "standoff": 10},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "color": INK, "size": 13},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "dragmode": False,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": INK, "bordercolor": INK, "font": {"family": FONT, "color": "white"}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "font": {"size": 12},
            "bgcolor": "rgba(0,0,0,0)",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    }
}


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    """A figure in the product's style. Plain dicts are ten times as quick to build as Plotly's objects."""
    return {"data": traces, "layout": {"template": _TEMPLATE, **layout}}


def at_points(points: Floats) -> dict[str, Any]:
    """The part of a trace that says where its points are."""
    return dict(zip("xy", points.round(5).T.tolist(), strict=True))


def axis(title: str, **settings: Any) -> dict[str, Any]:
    """An axis with its name."""
    return {"title": {"text": literal(title)}, **settings}


def literal(text: str, longest: int = 80) -> str:
    """A user's text for a figure, where Plotly would otherwise read it as markup."""
    return html.escape(shortened(text, longest), quote=False)


def colour(cluster: int, opacity: float = 1.0) -> str:
    """A cluster's colour, or grey for -1."""
    code = _COLOURS[cluster % len(_COLOURS)] if cluster >= 0 else NEUTRAL
    return "rgba({},{},{},{})".format(*bytes.fromhex(code[1:]), opacity)


def shape(cluster: int) -> str:
    """A cluster's Plotly marker."""
    return list(_SHAPES)[max(cluster, 0) % len(_SHAPES)]


def glyph(cluster: int) -> str:
    """A cluster's marker as a character."""
    return _SHAPES[shape(cluster)]
