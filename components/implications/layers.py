"""Laying a graph out in rows, with few crossings (Sugiyama's method)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

_SWEEPS, _PATIENCE = 12, 4  # and how many in a row may gain nothing
_MOST_STRETCH = 1.6
_LANE = 16  # the width that an edge takes in a row that it passes through
_STRAIGHTNESS = 3.0  # how much more such an edge resists being bent than a node being moved


@dataclass(frozen=True)
class Layers:
    """Each node's row and centre, and for each edge its place in each row between its ends."""

    rows: list[int]
    centres: list[float]
    passages: list[list[float]]
    width: float


def lay_out(nodes: int, edges: Sequence[tuple[int, int]], pitch: float, room: float) -> Layers:
    """Every edge runs from a lower number to a higher one, and will point down. A node takes up `pitch`."""
    rows, centres = [0] * nodes, [0.0] * nodes
    passages: dict[tuple[int, int], list[float]] = {}
    # Parts that no edge joins are laid out alone, and put side by side on shelves.
    top = bottom = 0
    left = width = 0.0
    for members in _parts(nodes, edges):
        own = [edge for edge in edges if edge[0] in members]
        part = _lay_out_part(
            len(members), [(members.index(a), members.index(b)) for a, b in own], pitch, room
        )
        if left and left + part.width > room:
            top, left = bottom, 0.0
        for node, row, centre in zip(members, part.rows, part.centres, strict=True):
            rows[node], centres[node] = top + row, left + centre
        passages |= {edge: [left + x for x in xs] for edge, xs in zip(own, part.passages, strict=True)}
        left += part.width
        bottom, width = max(bottom, top + max(part.rows) + 1), max(width, left)
    stretch = min(max(room / width, 1), _MOST_STRETCH)
    centres, *stretched = ([x * stretch for x in xs] for xs in (centres, *map(passages.__getitem__, edges)))
    return Layers(rows, centres, stretched, width * stretch)


def _parts(nodes: int, edges: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The connected parts, the largest first."""
    labels = list(range(nodes))
    for upper, lower in edges:
        labels = [labels[upper] if label == labels[lower] else label for label in labels]
    parts = ([node for node in range(nodes) if labels[node] == label] for label in sorted(set(labels)))
    return sorted(parts, key=len, reverse=True)


def _lay_out_part(nodes: int, edges: Sequence[tuple[int, int]], pitch: float, room: float) -> Layers:
    rows = _rows(nodes, edges, int(room // pitch))
    above: list[list[int]] = [[] for _ in range(nodes)]
    below: list[list[int]] = [[] for _ in range(nodes)]
    chains = []
    for upper, lower in edges:
        between = range(rows[upper] + 1, rows[lower])
        chains.append(list(range(len(rows), len(rows) + len(between))))
        rows += between
        above += [[] for _ in between]
        below += [[] for _ in between]
        for start, end in pairwise([upper, *chains[-1], lower]):
            below[start].append(end)
            above[end].append(start)
    layers = _ordered(rows, above, below)
    widths = [pitch] * nodes + [_LANE] * (len(rows) - nodes)
    centres = _placed(layers, [up + down for up, down in zip(above, below, strict=True)], widths, room)
    _straighten(chains, layers, rows, widths, centres)
    left = min(centre - width / 2 for centre, width in zip(centres, widths, strict=True))
    right = max(centre + width / 2 for centre, width in zip(centres, widths, strict=True))
    centres = [centre - left for centre in centres]
    passages = [[centres[point] for point in chain] for chain in chains]
    return Layers(rows[:nodes], centres[:nodes], passages, right - left)


def _rows(nodes: int, edges: Sequence[tuple[int, int]], most_in_row: int) -> list[int]:
    """As high as its edges and the room allow, and then lower if that shortens them."""
    uppers = [[upper for upper, lower in edges if lower == node] for node in range(nodes)]
    lowers = [[lower for upper, lower in edges if upper == node] for node in range(nodes)]
    rows: list[int] = []
    for node in range(nodes):
        row = max((rows[upper] + 1 for upper in uppers[node]), default=0)
        while rows.count(row) >= most_in_row:
            row += 1
        rows.append(row)
    for node in reversed(range(nodes)):
        if len(lowers[node]) > len(uppers[node]):
            lowest = min(rows[lower] for lower in lowers[node]) - 1
            free = (row for row in range(lowest, rows[node], -1) if rows.count(row) < most_in_row)
            rows[node] = next(free, rows[node])
    used = sorted(set(rows))
    return [used.index(row) for row in rows]


def _ordered(rows: list[int], above: list[list[int]], below: list[list[int]]) -> list[list[int]]:
    """Sorts each row by where its neighbours are, swaps what that leaves crossed, and keeps the best."""
    layers: list[list[int]] = [[] for _ in range(max(rows) + 1)]
    places: dict[int, int] = {}
    waiting = list(reversed(range(len(rows))))
    while waiting:  # depth first, so that what is connected starts out together
        if (point := waiting.pop()) not in places:
            places[point] = len(layers[rows[point]])
            layers[rows[point]].append(point)
            waiting += above[point] + below[point]

    def saved_by_swap(left: int, right: int) -> int:
        saved = 0
        for side in (above, below):
            for a in side[left]:
                for b in side[right]:
                    saved += (places[a] > places[b]) - (places[a] < places[b])
        return saved

    def total() -> int:
        ends = (
            [places[end] for point in layer for end in sorted(below[point], key=places.__getitem__)]
            for layer in layers
        )
        return sum(int(np.triu(np.subtract.outer(each, each) > 0).sum()) for each in ends if each)

    best, fewest, gained = [list(layer) for layer in layers], total(), 0
    for sweep in range(_SWEEPS):
        if not fewest or sweep > gained + _PATIENCE:
            break
        side = below if sweep % 2 else above
        for layer in layers[::-1] if sweep % 2 else layers:
            pulled = iter(
                sorted(
                    (point for point in layer if side[point]),
                    key=lambda point: sum(places[other] for other in side[point]) / len(side[point]),
                )
            )
            layer[:] = [next(pulled) if side[point] else point for point in layer]
            places.update({point: place for place, point in enumerate(layer)})
        for layer in layers * 2:
            for at in range(len(layer) - 1):
                left, right = layer[at : at + 2]
                if saved_by_swap(left, right) > 0:
                    layer[at : at + 2], places[right], places[left] = (right, left), at, at + 1
        if (count := total()) < fewest:
            best, fewest, gained = [list(layer) for layer in layers], count, sweep
    return best


def _placed(
    layers: list[list[int]], neighbours: list[list[int]], widths: list[float], room: float
) -> list[float]:
    """Draws each point towards its neighbours, as far as its row's order and the room allow."""
    centres = [0.0] * len(widths)
    packed = [np.cumsum([widths[point] for point in layer]).tolist() for layer in layers]
    room = max(room, *(ends[-1] for ends in packed))
    for sweep in range(_SWEEPS + 1):
        for layer, ends in list(zip(layers, packed, strict=True))[:: -1 if sweep % 2 else 1]:
            offsets = [end - widths[point] / 2 - ends[-1] / 2 for point, end in zip(layer, ends, strict=True)]
            # Points that would overlap move as one block: [weight, weighted shift, points].
            blocks: list[list[float]] = []
            for point, offset in zip(layer, offsets, strict=True):
                wanted = sum(centres[other] for other in neighbours[point]) / len(neighbours[point])
                weight = _STRAIGHTNESS if widths[point] == _LANE else 1.0
                blocks.append([weight, weight * (wanted - offset) * bool(sweep), 1])
                while len(blocks) > 1 and blocks[-2][1] / blocks[-2][0] > blocks[-1][1] / blocks[-1][0]:
                    blocks[-2:] = [[one + other for one, other in zip(*blocks[-2:], strict=True)]]
            slack = (room - ends[-1]) / 2
            shifts = (shift / weight for weight, shift, points in blocks for _ in range(int(points)))
            for point, offset, shift in zip(layer, offsets, shifts, strict=True):
                centres[point] = offset + min(max(shift, -slack), slack)
    return centres


def _straighten(
    chains: list[list[int]],
    layers: list[list[int]],
    rows: list[int],
    widths: list[float],
    centres: list[float],
) -> None:
    """Run each long edge straight down for as many rows at a time as its neighbours leave room."""
    for chain in sorted(chains, key=len, reverse=True) * 3:
        runs: list[tuple[float, float, list[int]]] = []
        for point in chain:
            layer = layers[rows[point]]
            at = layer.index(point)
            left, right = layer[at - 1], layer[(at + 1) % len(layer)]
            low = centres[left] + (widths[left] + _LANE) / 2 if at else -np.inf
            high = centres[right] - (widths[right] + _LANE) / 2 if at + 1 < len(layer) else np.inf
            if runs and max(low, runs[-1][0]) <= min(high, runs[-1][1]):
                runs[-1] = max(low, runs[-1][0]), min(high, runs[-1][1]), [*runs[-1][2], point]
            else:
                runs.append((low, high, [point]))
        for low, high, points in runs:
            shared = min(max(sum(centres[point] for point in points) / len(points), low), high)
            for point in points:
                centres[point] = shared
