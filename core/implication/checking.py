"""Comparing a class's rules with what one general ability, or chance, would give."""

import numpy as np

from core.arrays import Floats, Ints
from core.implication.ability import ABILITIES, fit_ability, links_beyond
from core.implication.counting import count_pairs
from core.implication.method import ImplicationOptions
from core.implication.result import Checks, LookAlikes
from core.implication.rules import candidates
from core.implication.supplementary import Categories
from core.implication.variables import Encoded
from core.progress import Listener, Report, stage
from core.sampling import sample_rows

# In a larger sample, the slightest misfit of the model would count as a link.
_SAMPLE = 5_000
_FEWEST_ITEMS = 3
_MOST_CLASSES = 20
_EFFORT = 1_000_000  # cells of all the simulated classes of a kind


def check(
    encoded: Encoded, means: Floats, categories: Categories, options: ImplicationOptions, progress: Listener
) -> Checks:
    """Fit the model to the items, test each pair against it, and simulate classes from it."""
    rows = sample_rows(len(encoded.rows), _SAMPLE, options.seed)
    kinds = np.array([variable.kind for variable in encoded.variables])
    items, firsts = np.unique(encoded.sources[kinds != "category"], return_index=True)
    firsts = np.flatnonzero(kinds != "category")[firsts]
    successes = np.empty((len(rows), len(items)))
    for at, (item, first) in enumerate(zip(items, firsts, strict=True)):
        scored = kinds[first] in ("binary", "pass")
        successes[:, at] = encoded.values[rows, first] if scored else _upper_half(encoded.marks[rows, item])
    model = fit_ability(successes, stage(progress, "Measuring general ability", 0.4, 0.6))

    size = len(kinds)
    excess, linked = np.full((size, size), np.nan), np.zeros((size, size), np.bool_)
    explained_by = np.full((size, size), -1, np.int16)
    # A middle band does not rise with ability, so the model says nothing about it.
    whole = np.flatnonzero(~np.isin(kinds[firsts], ("band", "fuzzy")))
    if len(items) >= _FEWEST_ITEMS and len(whole) > 1:
        attributes = {heading: codes[rows] for heading, codes in categories.codes.items()}
        found = links_beyond(successes, model, attributes, stage(progress, "Testing the rules", 0.6, 0.7))
        for matrix, values in zip((excess, linked, explained_by), found, strict=True):
            matrix[np.ix_(firsts[whole], firsts[whole])] = values[np.ix_(whole, whole)]

    slopes = np.zeros(encoded.marks.shape[1])
    slopes[items] = model.slopes
    simulation = _Simulation(encoded, means, options)
    one_ability = simulation.run(slopes, model.shares, stage(progress, "Simulating classes", 0.7, 0.85))
    shuffled = simulation.run(slopes * 0, model.shares, stage(progress, "Simulating classes", 0.85, 1))
    return Checks(len(rows), excess, linked, explained_by, tuple(categories.codes), one_ability, shuffled)


def _upper_half(marks: Floats) -> Floats:
    """Split at the median, whose own students go to the smaller side."""
    known = marks[marks == marks]
    middle = np.median(known) if len(known) else 0
    upper = marks > middle if (known > middle).sum() > (known < middle).sum() else marks >= middle
    return upper + marks * 0


class _Simulation:
    """Deals out each item's own marks again, by simulated ability plus luck. Blanks stay where they are."""

    def __init__(self, encoded: Encoded, means: Floats, options: ImplicationOptions) -> None:
        self.encoded, self.options = encoded, options
        self.generator = np.random.default_rng(options.seed)
        self.possible = candidates(means, [variable.item for variable in encoded.variables])
        marks = np.ascontiguousarray(encoded.marks.T)
        self.blanks = np.isnan(marks)
        order: Ints = marks.argsort(axis=1)
        self.ascending = np.take_along_axis(encoded.values.T, order[encoded.sources], axis=1)
        size = len(encoded.variables)
        self.classes = min(max(_EFFORT // (size * (len(encoded.rows) + 10 * size)), 1), _MOST_CLASSES)

    def run(self, slopes: Floats, shares: Floats, report: Report) -> LookAlikes:
        encoded, binary, found = self.encoded, self.encoded.binary, []
        values = np.empty(self.ascending.shape)
        block = max(_EFFORT // len(encoded.rows), 1)
        for done in range(self.classes):
            abilities = self.generator.choice(ABILITIES, len(encoded.rows), p=shares)
            for start in range(0, len(slopes), block):
                report((done + start / len(slopes)) / self.classes)
                blanks = self.blanks[start : start + block]
                luck = self.generator.logistic(size=blanks.shape)
                performance = np.where(blanks, np.inf, slopes[start : start + block, None] * abilities + luck)
                own = slice(*np.searchsorted(encoded.sources, [start, start + block]))
                order = performance.argsort(axis=1)[encoded.sources[own] - start]
                np.put_along_axis(values[own], order, self.ascending[own], axis=1)
            pairs = count_pairs(values.T, binary, self.options.law)
            strengths = pairs.measure(self.options.measure)
            kept = self.possible & (strengths > 0.5)
            found.append((strengths[kept], pairs.confidence[kept]))
        return LookAlikes(self.classes, *map(np.concatenate, zip(*found, strict=True)))
