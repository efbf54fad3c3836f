"""Answers as the data of a mixture: a column for each, which says who gave it."""

import numpy as np

from core.arrays import Floats, Ints, Mask
from core.clustering.lca import LcaOptions
from core.clustering.mixtures.counts import Choices, Tallies
from core.clustering.mixtures.race import heat_rows

_FEWEST_STARTS = 18


def as_tallies(codes: Floats, edges: Ints, nominal: Mask, largest_k: int, options: LcaOptions) -> Tallies:
    """The arguments are those of `Answers`. Only the starts make use of the order of an item's levels."""
    counts, rows = np.diff(edges), heat_rows(codes, options.seed)
    answers = np.arange(edges[-1]) - edges[:-1].repeat(counts)
    given = codes.astype(np.float32).repeat(counts, axis=1) == answers.astype(np.float32)
    points = codes[rows] / (counts - 1)
    if nominal.any():
        points = np.hstack([points[:, ~nominal], given[rows][:, nominal.repeat(counts)] * 0.5**0.5])
    # A blank at the item's mean is near enough for a start.
    blank = np.isnan(points)
    points -= np.where(blank, 0, points).sum(axis=0) / np.maximum((~blank).sum(axis=0), 1)
    points[blank] = 0
    choices = Choices(edges, np.zeros(edges[-1]))
    return Tallies(given, choices, rows, points, largest_k, options, _FEWEST_STARTS)
