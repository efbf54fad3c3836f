"""Tallies of steps as the data of a mixture, and the chains that come back."""

import numpy as np

from core.arrays import Floats, Ints
from core.clustering.mixtures.counts import Choices, Tallies
from core.clustering.mixtures.race import heat_rows
from core.clustering.sequences import SequencesOptions

_PRIOR_STEPS = 1.0  # from each state, shared out as in the whole class, so that no step is impossible
_FEWEST_STARTS = 6
_TINY = 1e-9


class Chains:
    """Knows which `cells` of the table of steps the columns of a tally are. See `PreparedSteps`."""

    def __init__(self, cells: Ints, states: int) -> None:
        self.cells, self.states = cells, states
        self._edges = np.append(np.unique(cells // states, return_index=True)[1], len(cells))
        self.steps = int(cells.searchsorted(states**2))  # the other columns are starts
        self.parameters = len(cells) - len(self._edges) + 1

    def as_table(self, tallies: Floats) -> Floats:
        """(rows, states + 1, states), with zeros in the cells that never occur."""
        table = np.zeros((len(tallies), (self.states + 1) * self.states))
        table[:, self.cells] = tallies
        return table.reshape(len(tallies), self.states + 1, self.states)

    def mixture(self, tallies: Floats, largest_k: int, options: SequencesOptions) -> Tallies:
        """Ready to be fitted."""
        rows = heat_rows(tallies, options.seed)
        choices = Choices(self._edges, _PRIOR_STEPS * self._pooled(tallies))
        sample = tallies[rows]
        points = self.departures(sample)
        # Students who never meet in one state depart from the class in nothing, and differ in where they are.
        places = np.sqrt(self._leaving(sample)[:, self._edges[:-2]] / self.lengths(sample)[:, None])
        points = np.hstack([points, places - places.mean(axis=0)])
        return Tallies(tallies, choices, rows, points, largest_k, options, _FEWEST_STARTS)

    def lengths(self, tallies: Floats) -> Floats:
        """Each student's number of steps."""
        return np.asarray(tallies[:, : self.steps].sum(axis=1))

    def departures(self, tallies: Floats) -> Floats:
        """How each student's steps differ from what the class does in the same states.

        By chance alone they are about 0, however active the student, and vary by one over their length.
        """
        excess = (tallies - self._leaving(tallies) * self._pooled(tallies))[:, : self.steps]
        totals = tallies[:, : self.steps].sum(axis=0)
        scaled = excess / self.lengths(tallies)[:, None] / np.sqrt(totals / totals.sum() + _TINY)
        return np.ascontiguousarray(scaled - scaled.mean(axis=0))

    def _leaving(self, tallies: Floats) -> Floats:
        """For each cell, all the steps from the same state."""
        return np.add.reduceat(tallies, self._edges[:-1], axis=1).repeat(np.diff(self._edges), axis=1)

    def _pooled(self, tallies: Floats) -> Floats:
        totals = tallies.sum(axis=0, keepdims=True)
        return (totals / (self._leaving(totals) + _TINY)).ravel()
