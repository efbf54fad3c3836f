"""One run of MCL (van Dongen 2000): square the table of flows, raise it to a power, prune it, and repeat.

A row holds one node's flows. Pruned flows are skipped, and a node that nothing flows to loses its column,
so a round costs the flows that are left times the nodes that still attract.
"""

import numpy as np

from core.arrays import Floats32, Ints, Labels
from core.exponential import log_series
from core.kernels import inner, kernel
from core.lanes import filled, load, store

_LANES = 64
_PRUNED = np.float32(1e-4)  # of the strongest flow in the row
_SETTLED = 1e-5
_MOST_ROUNDS = 300


@kernel
def settle(start: Floats32, inflation: float) -> Labels:
    """Each node's cluster, from a square table whose rows sum to 1."""
    size = len(start)
    flows = np.zeros((size, -(-size // _LANES) * _LANES), np.float32)
    grown, inflow = np.zeros(flows.shape, np.float32), np.zeros(flows.shape[1], np.float32)
    attractors, picked, alive = np.empty(size, np.int64), np.empty(size, np.int64), size
    for node in range(size):
        attractors[node] = node
        for other in range(size):
            flows[node, other] = start[node, other]
    for _ in range(_MOST_ROUNDS):
        change = 0.0
        for node in range(size):
            _expand(flows, attractors, alive, node, picked, grown)
            change = max(change, _inflate(grown[node], flows[node], inflow, alive, np.float32(inflation)))
        flows, grown = grown, flows
        alive = _drop_dry_columns(flows, inflow, attractors, alive, picked)
        if change < _SETTLED**2:
            break
    return _basins(flows, attractors, alive)


@inner
def _expand(flows: Floats32, attractors: Ints, alive: int, node: int, picked: Ints, grown: Floats32) -> None:
    """Where a node's flow is after two steps."""
    count = 0
    for column in range(np.uint64(alive)):
        picked[np.uint64(count)] = column
        count += flows[node, column] > 0
    for lane in range(0, alive, _LANES):
        arriving = filled(0.0, _LANES)
        for place in range(np.uint64(count)):
            via = np.uint64(picked[place])
            arriving = arriving + load(flows, (attractors[via], lane), _LANES) * flows[node, via]
        store(grown, (node, lane), arriving)


@inner
def _inflate(row: Floats32, before: Floats32, inflow: Floats32, alive: int, power: np.float32) -> float:
    """Returns the squared change from the round before."""
    columns, bits = range(np.uint64(-(-alive // 8) * 8)), np.int32(0)
    for column in columns:  # positive floats sort as their bits do, and those compare in vectors
        bits = max(bits, np.float32(row[column]).view(np.int32))
    scale = np.float32(1) / np.int32(bits).view(np.float32)
    whole = change = np.float32(0)
    for column in columns:
        raised = _raised(row[column] * scale, power)
        row[column] = raised if raised > _PRUNED else np.float32(0)
        whole += row[column]
    scale = np.float32(1) / whole
    for column in columns:
        row[column] *= scale
        inflow[column] += row[column]
        change += (row[column] - before[column]) * (row[column] - before[column])
    return float(change)


@inner
def _raised(share: np.float32, power: np.float32) -> np.float32:
    """`share ** power` to five digits, by series that run in vectors, as the library's function does not."""
    single = np.float32
    step = max(power * log_series(share), single(-12)) * single(1 / 16)
    value = single(1)
    for term in range(7):
        value = single(1) + value * step * single(1 / (7 - term))
    for _ in range(4):
        value *= value
    return value


@inner
def _drop_dry_columns(flows: Floats32, inflow: Floats32, attractors: Ints, alive: int, kept: Ints) -> int:
    count = 0
    for column in range(alive):
        kept[count], attractors[count] = column, attractors[column]
        count += inflow[column] > 0
        inflow[column] = 0.0
    for node in range(len(flows) if count < alive else 0):
        for column in range(np.uint64(count)):
            flows[node, column] = flows[node, np.uint64(kept[column])]
        # Whole vectors are read.
        for column in range(count, min(-(-count // _LANES) * _LANES, flows.shape[1])):
            flows[node, column] = 0.0
    return count


@kernel
def _basins(flows: Floats32, attractors: Ints, alive: int) -> Labels:
    """Attractors that flow to each other are one cluster, and a node goes where most of its flow does."""
    systems, numbers = np.empty(alive, np.int64), np.empty(alive, np.int32)
    for column in range(alive):
        systems[column], numbers[column] = column, -1
    for column in range(alive):
        for other in range(alive):
            old = systems[other]
            if old != systems[column] and flows[attractors[column], other] > 0:
                for each in range(alive):
                    systems[each] = systems[column] if systems[each] == old else systems[each]
    labels, count = np.empty(len(flows), np.int32), 0
    for node in range(len(flows)):
        strongest = 0
        for column in range(alive):
            strongest = column if flows[node, column] > flows[node, strongest] else strongest
        if numbers[systems[strongest]] < 0:
            numbers[systems[strongest]] = count
            count += 1
        labels[node] = numbers[systems[strongest]]
    return labels
