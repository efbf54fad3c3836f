"""Simulated classes that are like a real one in everything but groups.

Each has the real class's blanks and, item by item, its marks, dealt out in the order of a latent table.
"""

import numpy as np

from core.arrays import Floats, Labels, Mask
from core.kernels import kernel

_NUMBER_BITS = 10
_MOST_STUDENTS = 2**_NUMBER_BITS
_LEVELS = 2 ** (31 - _NUMBER_BITS) - 2
_CORRECTIONS = 4
_BISECTIONS = 7
_FINE_SCALE = 5  # steps from the lowest mark to the highest; a coarser item has no shape to speak of
_BINS = 64
_LOGIT_WIDTH = 0.35  # smooths over the wide gaps between whole marks near either end
_DEEP_DIP = 0.2  # the students who would fill it, as a share of all
_SHALLOW_DIP = 0.02
_FEW_ITEMS = 4
_CHANCE_DIP = 0.3  # and more, by the square root of their number
_OPPOSED = 0.2  # share of the first component that may run against the rest, in what is still an ability


class LookAlikes:
    """Draws look-alikes of a matrix with centred columns. `kinds` are the ways of drawing that suit it.

    Inside, tables are (draws, items, students), with items of length 1 and 0 for a blank.
    """

    def __init__(self, matrix: Floats, generator: np.random.Generator) -> None:
        self._blank = np.isnan(matrix.T, order="C")
        assert len(matrix) <= _MOST_STUDENTS
        real = np.nan_to_num(matrix.T)
        self._lengths = np.maximum(np.linalg.norm(real, axis=1, keepdims=True), 1e-300)
        real /= self._lengths
        self._target = real @ real.T
        # Many items show groups by their agreement. A few can show them by little else than their dips.
        least_dip = _SHALLOW_DIP if len(real) <= _FEW_ITEMS else _DEEP_DIP
        # Each item's marks in rising order, then a zero for each blank.
        self._marks = np.zeros(real.shape)
        for item, (marks, blank) in enumerate(zip(real, self._blank, strict=True)):
            self._marks[item, : len(marks) - blank.sum()] = single_peaked(np.sort(marks[~blank]), least_dip)
        present = (~self._blank).astype(np.float64)
        shared = present @ present.T
        # Blanks shrink a product of two items by this much.
        self._overlap = np.maximum(shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal())), 0.25)
        self._strengths, self._axes = np.linalg.eigh(self._target)
        self._latent = self._target / self._overlap
        self._latent = self._match_correlations(generator, 3)[1].mean(axis=0)
        self.kinds = [self.correlated]
        rising = float((self._axes[:, -1].clip(0) ** 2).sum())
        if min(rising, 1 - rising) <= _OPPOSED:
            self._weights = self._ability_weights(generator)
            self.kinds.append(self.one_ability)

    def correlated(self, generator: np.random.Generator, draws: int) -> Floats:
        """Look-alikes from a Gaussian cloud, with the class's correlations between items."""
        return self._as_classes(self._match_correlations(generator, draws)[0])

    def one_ability(self, generator: np.random.Generator, draws: int) -> Floats:
        """Look-alikes from one ability and logistic noise, as strong as the class's first component."""
        ability, noise = self._ability_and_noise(generator, draws)
        return self._as_classes(self._deal(self._weights * ability + noise))

    def _as_classes(self, tables: Floats) -> Floats:
        return np.ascontiguousarray(np.where(self._blank, np.nan, tables * self._lengths).transpose(0, 2, 1))

    def _deal(self, latent: Floats) -> Floats:
        """Give each item's marks to the students in their latent order."""
        # Sorting integers that end in the student's number is several times quicker than an argsort.
        keys = _sort_keys(latent, _LEVELS / max(latent.max(), -latent.min()), self._blank)
        keys.sort(axis=2)
        return _dealt(keys, self._marks)

    def _match_correlations(self, generator: np.random.Generator, draws: int) -> tuple[Floats, Floats]:
        """Dealing weakens correlations, so the latent ones are raised by what is missing, repeatedly."""
        items, students = self._blank.shape
        rank = min(items, students - 1)
        cloud = generator.standard_normal((draws, students, rank))
        white = np.linalg.qr(cloud - cloud.mean(axis=1, keepdims=True))[0].transpose(0, 2, 1)
        # Tied to the items rather than to the eigenvectors, the cloud hardly moves between rounds.
        white = self._axes[:, -rank:] @ white
        latent = np.repeat(self._latent[None], draws, axis=0)
        best, least = np.empty((draws, items, students)), np.full(draws, np.inf)
        for _ in range(_CORRECTIONS):
            strengths, axes = np.linalg.eigh(latent)
            root = (axes * np.sqrt(np.maximum(strengths, 1e-6))[:, None]) @ axes.transpose(0, 2, 1)
            tables = self._deal(root @ white)
            missing = self._target - tables @ tables.transpose(0, 2, 1)
            errors = (missing**2).sum(axis=(1, 2))
            closer = errors < least
            best[closer], least[closer] = tables[closer], errors[closer]
            latent += missing / self._overlap
        return best, latent

    def _ability_and_noise(self, generator: np.random.Generator, draws: int) -> tuple[Floats, Floats]:
        items, students = self._blank.shape
        # An even spread is the nearest that a continuum comes to groups, and so the hardest to beat.
        ability = generator.random((draws, 1, students))
        ability -= ability.mean(axis=2, keepdims=True)
        ability /= ability.std(axis=2, keepdims=True)
        noise = generator.logistic(0, np.sqrt(3) / np.pi, (draws, items, students))
        # Chance agreement with the ability would make its strength vary from draw to draw.
        return ability, noise - (noise * ability).mean(axis=2, keepdims=True) * ability

    def _ability_weights(self, generator: np.random.Generator) -> Floats:
        loadings = np.clip(self._axes[:, -1:] * np.sqrt(self._strengths[-1]), -0.97, 0.97)
        weights: Floats = loadings / np.sqrt(1 - loadings**2)
        ability, noise = self._ability_and_noise(generator, max(1500 // self._blank.shape[1], 2))
        low, high = -2.0, 3.0  # logarithms of the factor on the weights
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            tables = self._deal(np.exp(middle) * weights * ability + noise)
            achieved = np.linalg.eigvalsh(tables @ tables.transpose(0, 2, 1))[:, -1].mean()
            low, high = (middle, high) if achieved < self._strengths[-1] else (low, middle)
        return weights * float(np.exp((low + high) / 2))


@kernel
def _sort_keys(latent: Floats, scale: float, blank: Mask) -> Labels:
    """Each latent value in whole levels, blanks last, and followed by the bits of the student's number."""
    keys = np.empty(latent.shape, np.int32)
    for draw in range(len(latent)):
        for item in range(len(blank)):
            for student in range(blank.shape[1]):
                level = np.int32(latent[draw, item, student] * scale)
                keys[draw, item, student] = (
                    _LEVELS + 1 if blank[item, student] else level
                ) << _NUMBER_BITS | student
    return keys


@kernel
def _dealt(keys: Labels, marks: Floats) -> Floats:
    tables = np.empty(keys.shape)
    for draw in range(len(keys)):
        for item in range(len(marks)):
            for rank in range(marks.shape[1]):
                tables[draw, item, keys[draw, item, rank] & (_MOST_STUDENTS - 1)] = marks[item, rank]
    return tables


def mark_steps(matrix: Floats) -> Floats:
    """The least difference between two marks of each item."""
    gaps = np.diff(np.sort(matrix, axis=0), axis=0)
    return np.asarray(np.where(gaps > 1e-9 * np.fmax.reduce(gaps), gaps, np.inf).min(axis=0))


def single_peaked(marks: Floats, least_dip: float) -> Floats:
    """Sorted marks with any clear dip between two peaks filled in, at the same mean and spread.

    Marks with two peaks would hand the look-alikes the very groups that they should lack. Piles at the lowest
    and the highest mark stay: a floor or a ceiling makes those in any class.
    """
    span, step = marks[-1] - marks[0], float(mark_steps(marks[:, None])[0])
    inside = marks[(marks > marks[0]) & (marks < marks[-1])]
    if span < (_FINE_SCALE - 0.01) * step or len(inside) < 6:
        return marks
    # A bell curve squeezed between floor and ceiling has two peaks too, but only one on the logit scale.
    margin = max(step / 2, span / 100)
    logits = np.log((inside - marks[0] + margin) / (marks[-1] - inside + margin))
    dip = _dips(logits, np.linspace(logits[0], logits[-1], _BINS), _LOGIT_WIDTH).sum()
    if dip < least_dip * len(inside) + _CHANCE_DIP * np.sqrt(len(inside)):
        return marks
    grid = np.linspace(marks[0], marks[-1], _BINS)
    fill = _dips(inside, grid, max(0.6 * step, span / _BINS))
    shrink = len(inside) / (len(inside) + fill.sum())
    values = np.concatenate([marks, marks[0] + np.round((grid - marks[0]) / step) * step])
    weights = np.concatenate([np.where((marks > marks[0]) & (marks < marks[-1]), shrink, 1), fill * shrink])
    order = values.argsort(kind="stable")
    filled: Floats = values[order[weights[order].cumsum().searchsorted(np.arange(len(marks)) + 0.5)]]
    return np.asarray((filled - filled.mean()) * (marks.std() / filled.std()) + marks.mean())


def _dips(values: Floats, grid: Floats, least_width: float) -> Floats:
    """How deep water would stand between the peaks of the values' smoothed counts."""
    width = max(0.6 * values.std() * len(values) ** -0.2, least_width)
    distinct, repeats = np.unique(values, return_counts=True)
    counts = np.exp(-0.5 * ((grid[:, None] - distinct) / width) ** 2) @ repeats
    counts *= len(values) / counts.sum()
    return np.asarray(
        np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]) - counts
    )
