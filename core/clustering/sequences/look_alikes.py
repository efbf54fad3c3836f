"""Simulated logs that are like a real one in everything but groups.

Each student takes as many steps as in the real log. Their chain is the class's, shifted along the directions
in which the real students differ by more than chance, and by evenly spread amounts: a continuum.
"""

import numpy as np

from core.arrays import Floats, Ints
from core.clustering.sequences.chains import Chains
from core.kernels import kernel

_MOST_DIRECTIONS = 12
_TINY = 1e-9


class LookAlikeLogs:
    """Draws tallies like those of a class."""

    def __init__(self, chains: Chains, tallies: Floats) -> None:
        self._cells, lengths = chains.cells, chains.lengths(tallies)
        self._lengths = lengths.astype(np.int64)
        counts = chains.as_table(tallies.sum(axis=0, keepdims=True))[0]
        leaving = counts.sum(axis=1, keepdims=True)
        # From a state that nobody leaves, a walk starts anew.
        self._pooled = np.where(leaving > 0, counts / (leaving + _TINY), counts[-1] / leaving[-1])

        weights = lengths / (lengths + np.median(lengths))
        weights /= weights.sum()
        departures = chains.departures(tallies) * np.sqrt(weights)[:, None]
        _, singular, axes = np.linalg.svd(departures, full_matrices=False)
        dimensions = max(int((counts[:-1] > 0).sum() - (leaving[:-1] > 0).sum()), 1)
        variances = _beyond_chance(singular**2, float(weights @ (1 / lengths)), dimensions / len(tallies))
        directions = np.zeros((len(variances), len(chains.cells)))
        directions[:, : chains.steps] = axes[: len(variances)] * np.sqrt(variances)[:, None]
        visits = leaving / leaving[:-1].sum() + _TINY
        self._shifts = chains.as_table(directions) * np.sqrt(self._pooled / visits)

    def draw(self, generator: np.random.Generator) -> Floats:
        """One log's tallies."""
        places = generator.uniform(-(3**0.5), 3**0.5, (len(self._lengths), len(self._shifts)))
        if places.size:  # chance must not make the continuum wider or narrower
            places = (places - places.mean(axis=0)) / places.std(axis=0)
        chains = np.maximum(self._pooled + np.tensordot(places, self._shifts, 1), 0)
        draws = generator.random(self._lengths.sum() + len(self._lengths))
        return np.ascontiguousarray(_walk(chains.cumsum(axis=2), self._lengths, draws)[:, self._cells])


def _beyond_chance(strengths: Floats, noise: float, ratio: float) -> Floats:
    """The true variances behind the eigenvalues that rise out of pure noise's, as in a spiked covariance."""
    rising = strengths[strengths > noise * (1 + ratio**0.5) ** 2][:_MOST_DIRECTIONS]
    half = (rising - noise * (1 + ratio)) / 2
    return np.asarray(half + np.sqrt(np.maximum(half**2 - ratio * noise**2, 0)))


@kernel
def _walk(running: Floats, lengths: Ints, draws: Floats) -> Floats:
    """Tally a walk for each student, whose chances are `running` sums by row."""
    students, rows, states = running.shape
    tallies, drawn = np.zeros((students, rows * states)), 0
    for student in range(students):
        state = states
        for _ in range(lengths[student] + 1):
            row, following = running[student, state], 0
            target = draws[drawn] * row[states - 1]
            for candidate in range(states - 1):
                following += row[candidate] <= target
            tallies[student, state * states + following] += 1
            state, drawn = following, drawn + 1
    return tallies
