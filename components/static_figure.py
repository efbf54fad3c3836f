"""A figure as plain SVG, for a report that must open and print anywhere without a script.

Plotly's own export needs a browser. This draws what the report's charts use: points, lines, areas, bars and
heatmaps on two linear axes, with straight reference lines. Hover texts, which name students, are left out.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.colors import find_intermediate_color, hex_to_rgb

from components.theme import ACCENT, INK, MUTED, RULE, Figure

type Trace = dict[str, Any]

_LETTER = 6.6  # the width of an average letter, in pixels
_DASHES = {"dash": "7 4", "dot": "2 3", "dashdot": "7 3 2 3"}
_CORNERS = {
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
    "triangle-up": [(0, -1.2), (1.15, 0.8), (-1.15, 0.8)],
    "triangle-down": [(0, 1.2), (1.15, -0.8), (-1.15, -0.8)],
}
_STROKES = {"x": [(-0.7, -0.7, 0.7, 0.7), (-0.7, 0.7, 0.7, -0.7)], "cross": [(-1, 0, 1, 0), (0, -1, 0, 1)]}


@dataclass
class _Axis:
    """Maps values from `low` to `high` onto pixels from `start` to `end`."""

    settings: dict[str, Any]
    low: float
    high: float
    start: float = 0.0
    end: float = 1.0

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def title(self) -> str:
        return str(self.settings.get("title", {}).get("text", ""))

    def ticks(self) -> list[tuple[float, str]]:
        settings, (low, high) = self.settings, sorted((self.low, self.high))
        if not settings.get("showticklabels", True):
            return []
        if "ticktext" in settings:
            return list(zip(settings["tickvals"], map(_plain, settings["ticktext"]), strict=True))
        power = 10 ** np.floor(np.log10((high - low) / 6))
        step = settings.get("dtick") or next(m * power for m in (1, 2, 5, 10) if m * power * 6 >= high - low)
        values = np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1) * step + 0.0
        style = ".0%" if "%" in settings.get("tickformat", "") else ",g"
        return [(value, format(round(value, 9), style) + settings.get("ticksuffix", "")) for value in values]


def as_svg(figure: Figure, description: str, height: int, width: int = 680) -> str:
    """The figure, with `description` for those who cannot see it."""
    traces, layout = figure["data"], figure["layout"]
    across, up = (_axis(layout.get(f"{way}axis", {}), traces, way) for way in "xy")
    legend, top = _legend(traces if layout.get("showlegend") else [], width)
    on_top = across.settings.get("side") == "top"
    widest = max((len(text) for _, text in up.ticks()), default=0)
    across.start, across.end = 18 + 20 * bool(up.title) + widest * _LETTER, width - 14
    up.end = top + 8 + 18 * on_top
    up.start = height - 6 - 18 * bool(across.title) - 16 * (bool(across.ticks()) and not on_top)
    parts = [
        *_frame(across, up, on_top),
        *(part for trace in traces for part in _PAINTERS[trace.get("type", "scatter")](trace, across, up)),
        *_reference_lines(layout.get("shapes", ()), across, up),
        *legend,
    ]
    look = {"viewBox": f"0 0 {width} {height}", "font-size": 12, "role": "img", "aria-label": description}
    return _tag("svg", look, "".join(parts))


def _axis(settings: dict[str, Any], traces: Sequence[Trace], way: str) -> _Axis:
    values: list[float] = [0.0] * (settings.get("rangemode") == "tozero")
    margin = 0.06
    for trace in traces:
        if trace.get("type") == "heatmap":
            values, margin = [-0.5, np.shape(trace["z"])[way == "x"] - 0.5], 0.0
            break
        own = [value for value in trace[way] if value is not None]
        if trace.get("type") == "bar" and own:
            is_length = (trace.get("orientation") == "h") == (way == "x")
            own += [0.0] if is_length else [min(own) - 0.4, max(own) + 0.4]
        values += own
    low, high = min(values, default=0.0), max(values, default=1.0)
    room = margin * (high - low) if high > low else 1.0
    low, high = settings.get("range") or (low - room * bool(low), high + room)
    return _Axis(settings, *((high, low) if settings.get("autorange") == "reversed" else (low, high)))


def _frame(across: _Axis, up: _Axis, on_top: bool) -> Iterator[str]:
    room = (across.end - across.start) / max(len(across.ticks()), 1) / _LETTER
    for value, text in across.ticks():
        if across.settings.get("showgrid", True):
            yield _line(across(value), up.start, across(value), up.end, RULE)
        text = text if len(text) <= max(room, 6) else text[: int(room) - 1] + "…"
        yield _text(across(value), up.end - 10 if on_top else up.start + 11, text, "middle")
    for value, text in up.ticks():
        if up.settings.get("showgrid", True):
            yield _line(across.start, up(value), across.end, up(value), RULE)
        yield _text(across.start - 6, up(value), text, "end")
    below = up.start + 12 + 16 * (bool(across.ticks()) and not on_top)
    yield _text((across.start + across.end) / 2, below, _plain(across.title), "middle", MUTED)
    turned = _text(-(up.start + up.end) / 2, 10, _plain(up.title), "middle", MUTED)
    yield _tag("g", {"transform": "rotate(-90)"}, turned)


def _scatter(trace: Trace, across: _Axis, up: _Axis) -> Iterator[str]:
    points = [(across(x), up(y)) for x, y in zip(trace["x"], trace["y"], strict=True) if None not in (x, y)]
    line, mode = trace.get("line", {}), trace.get("mode", "lines+markers")
    if "lines" in mode:
        look = {
            "fill": trace.get("fillcolor", "none"),
            "stroke": line.get("color", ACCENT),
            "stroke-width": line.get("width", 2),
            "stroke-dasharray": _DASHES.get(line.get("dash"), "none"),
        }
        yield _tag("polyline", {"points": _listed(points), **look})
    if "markers" in mode:
        yield from (_marker(trace, x, y) for x, y in points)
    if "text" in mode:
        for (x, y), text, side in zip(points, trace["text"], trace["textposition"], strict=True):
            yield _text(x, y - 12, _plain(text), "end" if "left" in side else "start")


def _bars(trace: Trace, across: _Axis, up: _Axis) -> Iterator[str]:
    """Lying bars, each with its text after it."""
    ink, texts = trace["marker"]["color"], trace.get("text") or [""] * len(trace["x"])
    for at, (x, y, text) in enumerate(zip(trace["x"], trace["y"], texts, strict=True)):
        yield _box(across(0), up(y - 0.35), across(x), up(y + 0.35), ink if isinstance(ink, str) else ink[at])
        yield _text(max(across(x), across(0)) + 5, up(y), _plain(text), "start")


def _heatmap(trace: Trace, across: _Axis, up: _Axis) -> Iterator[str]:
    stops, inks = zip(*trace["colorscale"], strict=True)
    for (y, x), value in np.ndenumerate(np.array(trace["z"], float)):
        share = np.interp(np.nan_to_num(value), [trace["zmin"], trace["zmax"]], [0, 1])
        at = min(int(np.searchsorted(stops, share, "right")), len(stops) - 1)
        part = (share - stops[at - 1]) / (stops[at] - stops[at - 1])
        ink = "rgb({:.0f},{:.0f},{:.0f})".format(
            *find_intermediate_color(hex_to_rgb(inks[at - 1]), hex_to_rgb(inks[at]), part)
        )
        yield _box(across(x - 0.48), up(y - 0.46), across(x + 0.48), up(y + 0.46), ink)
        if trace.get("texttemplate"):
            yield _text(across(x), up(y), _plain(trace["text"][y][x]), "middle")


_PAINTERS = {"scatter": _scatter, "bar": _bars, "heatmap": _heatmap}


def _reference_lines(shapes: Sequence[dict[str, Any]], across: _Axis, up: _Axis) -> Iterator[str]:
    for shape in shapes:
        if shape["type"] == "line":
            xs, ys = (
                (axis.start, axis.end)
                if shape.get(f"{way}ref") == "paper"
                else (axis(shape[f"{way}0"]), axis(shape[f"{way}1"]))
                for way, axis in (("x", across), ("y", up))
            )
            yield _line(xs[0], ys[0], xs[1], ys[1], MUTED, dash="dash")


def _legend(traces: Sequence[Trace], width: int) -> tuple[list[str], float]:
    """Its parts, and where it ends."""
    parts, x, y = [], 10.0, 10.0
    for trace in traces:
        if trace.get("name") and trace.get("showlegend", True):
            name = _plain(trace["name"])
            if x + 34 + len(name) * _LETTER > width:
                x, y = 10.0, y + 18
            ink = trace.get("fillcolor") or trace.get("line", {}).get("color", ACCENT)
            is_point = "markers" in trace.get("mode", "")
            parts += [_marker(trace, x + 6, y, 6) if is_point else _box(x, y - 4, x + 12, y + 4, ink)]
            parts += [_text(x + 17, y, name, "start")]
            x += 34 + len(name) * _LETTER
    return parts, y + 8 if parts else 0.0


def _marker(trace: Trace, x: float, y: float, largest: float = 99) -> str:
    marker = trace.get("marker", {})
    ink = marker.get("color") or trace.get("line", {}).get("color", ACCENT)
    symbol, radius = marker.get("symbol", "circle"), min(marker.get("size", 7) / 2, largest)
    if symbol in _STROKES:
        ends = np.array(_STROKES[symbol]) * radius + (x, y, x, y)
        return "".join(_line(x1, y1, x2, y2, ink, width=2.5) for x1, y1, x2, y2 in ends)
    if symbol in _CORNERS:
        return _tag("polygon", {"points": _listed(np.array(_CORNERS[symbol]) * radius + (x, y)), "fill": ink})
    look = {"fill": "none", "stroke": ink} if symbol.endswith("-open") else {"fill": ink}
    return _tag("circle", {"cx": x, "cy": y, "r": radius, **look})


def _line(x1: float, y1: float, x2: float, y2: float, ink: str, width: float = 1, dash: str = "") -> str:
    look = {"stroke": ink, "stroke-width": width, "stroke-dasharray": _DASHES.get(dash, "none")}
    return _tag("line", {"x1": x1, "y1": y1, "x2": x2, "y2": y2, **look})


def _box(x1: float, y1: float, x2: float, y2: float, ink: str) -> str:
    sides = {"x": min(x1, x2), "y": min(y1, y2), "width": abs(x2 - x1), "height": abs(y2 - y1)}
    return _tag("rect", {**sides, "fill": ink})


def _text(x: float, y: float, text: str, anchor: str, ink: str = INK) -> str:
    place = {"x": x, "y": y + 4, "text-anchor": anchor, "fill": ink}
    return _tag("text", place, html.escape(text)) if text else ""


def _listed(points: Any) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _plain(text: str) -> str:
    """Plotly's markup as the text that it shows."""
    return html.unescape(re.sub(r"<[^>]*>", "", text.replace("<br>", " "))).strip()


def _tag(name: str, attributes: dict[str, Any], content: str = "") -> str:
    pairs = (
        f'{key}="{html.escape(f"{value:.1f}" if isinstance(value, float) else str(value))}"'
        for key, value in attributes.items()
    )
    return f"<{name} {' '.join(pairs)}>{content}</{name}>"
