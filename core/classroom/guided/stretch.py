"""Learning a stretch from labels. Distances under I + V V' are plain ones once X V joins the columns of X."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from core.agreement import adjusted_rand, crosstab, variation_of_information
from core.arrays import Floats, Ints
from core.classroom.guided.newton import SoftVI
from core.clustering.kmeans import KMeansOptions, search
from core.filling import principal_axes
from core.progress import ignore
from core.threads import stop_flag

_MOST_DIRECTIONS = 4
_STRENGTHS = (30.0, 2.0)  # the variance that a start adds, in multiples of the class's widest
_RIDGE = 1.0
_SHARPENINGS = 2
_ENOUGH = 0.95  # adjusted Rand index; chasing the last one or two in a hundred would only fit their noise
_NEWTON_AXES = 16  # leading components within which Newton's method may turn the stretch
_NEWTON_CELLS = 6_000  # students times clusters
_NEWTON_STEPS = 8
_RADII = (0.5, 0.15, 0.04)  # of the stretch's length
_SOFTNESS = 0.3  # of the variance within clusters along the stretch


@dataclass(frozen=True, eq=False)
class Guidance:
    """A stretch, the clusters under it, and how they agree with the labels. `trace` is VI by step."""

    stretch: Floats
    clusters: Ints
    rand: float
    trace: tuple[float, ...]

    @property
    def vi(self) -> float:
        return self.trace[-1]

    def beats(self, other: Guidance) -> bool:
        """VI also falls when one cluster swallows the others, which the adjusted Rand index sees through."""
        return self.vi < other.vi - 1e-9 and self.rand > other.rand


def stretched(matrix: Floats, whole: Floats, stretch: Floats) -> Floats:
    """`whole` is `matrix` with its blanks filled. Only the added columns use those values."""
    return np.hstack([matrix, whole @ stretch]) if stretch.any() else matrix


class Learner:
    """Learns on one matrix, from any labels for its rows, with -1 for unknown."""

    def __init__(self, matrix: Floats, whole: Floats, k: int, options: KMeansOptions) -> None:
        self.matrix, self.whole, self.k = matrix, whole, k
        self.options, self.check_options = options, options.for_checks(options.seed)
        self.variances, self.axes = principal_axes(whole)
        # There are no more components than students, which bounds the work on a table of many items.
        self.components = whole @ self.axes.T
        self.noise = float(np.median(self.variances)) / max(whole.shape[1] / len(whole), 1)
        self._from_guesses: dict[tuple[bytes, bool], list[tuple[Floats, Ints]]] = {}
        self.plain = self._cluster(np.zeros((whole.shape[1], 1)), rough=False)

    def learn(self, labels: Ints, rough: bool) -> Guidance:
        """The best start, and then Newton steps while VI falls, until nearly all agree.

        A `rough` search runs k-means as the checks do, with fewer restarts.
        """
        best = plain = self._judged(np.zeros((self.whole.shape[1], 1)), self.plain, labels, ())
        if plain.vi < 1e-9 or self.k == 1:
            return plain
        for stretch in self._starts(labels):
            start = self._judged(stretch, self._cluster(stretch, rough), labels, plain.trace)
            best = start if start.rand > best.rand and start.beats(plain) else best
            if best.rand >= _ENOUGH:
                break
        if best is plain:
            return plain
        for _ in range(_SHARPENINGS if labels.min() < 0 else 0):
            clusters, best = best.clusters, self._sharpened(best, labels, rough)
            if best.clusters is clusters:
                break
        for _ in range(_NEWTON_STEPS):
            steps = self._newton(best, labels) if best.rand < _ENOUGH and not stop_flag()[0] else []
            tried = (self._judged(step, self._cluster(step, rough), labels, best.trace) for step in steps)
            if (better := next((each for each in tried if each.beats(best)), None)) is None:
                break
            best = better
        return best

    def _sharpened(self, start: Guidance, labels: Ints, rough: bool) -> Guidance:
        """A few labels give a rough direction. Find it again, with the others labelled by their clusters."""
        guessed = np.where(
            labels >= 0, labels, crosstab(start.clusters, labels).argmax(axis=1)[start.clusters]
        )
        # Folds often come to the same guess.
        if (key := (guessed.tobytes(), rough)) not in self._from_guesses:
            first = islice(self._starts(guessed), 1)
            self._from_guesses[key] = [(stretch, self._cluster(stretch, rough)) for stretch in first]
        for stretch, clusters in self._from_guesses[key]:
            if np.array_equal(clusters, start.clusters):
                return replace(start, stretch=stretch)
            again = self._judged(stretch, clusters, labels, start.trace[:-1])
            if again.vi <= start.vi + 1e-9 and again.rand >= start.rand:
                return again
        return start

    def _starts(self, labels: Ints) -> Iterator[Floats]:
        """The discriminant directions, strong and weak, and those in which the labels' means differ."""
        known = labels >= 0
        points = self.components[known]
        groups = _renumbered(labels[known])
        sizes = np.bincount(groups)
        means = _means(points, groups)
        between = (means - points.mean(axis=0)) * np.sqrt(sizes / len(points))[:, None]
        variances, axes = principal_axes(points - means[groups])
        # Few students understate the spread in most directions, so a ridge grows with items for each student.
        ridge = self.noise * (_RIDGE * self.whole.shape[1] / len(points) + 1e-3)
        solved = (between - between @ axes.T * (variances / (variances + ridge)) @ axes) / ridge

        def directions(rows: Floats) -> Floats:
            strengths, mixtures = np.linalg.eigh(rows @ between.T)
            count = min(len(sizes) - 1, self.k - 1, _MOST_DIRECTIONS)
            strengths = strengths[::-1][:count].clip(1e-12)
            # Unit spread within labels, and less for a direction that hardly tells them apart.
            found: Floats = rows.T @ mixtures[:, ::-1][:, :count]
            return np.asarray(found / np.sqrt(np.maximum(strengths, 1)))

        for rows, strengths in ((solved, _STRENGTHS), (between, _STRENGTHS[:1])):
            found = directions(rows)
            if (variance := float((self.variances @ found**2).max(initial=0))) > 0:
                for each in strengths:
                    yield self.axes.T @ found * np.sqrt(each * self.variances[0] / variance)

    def _newton(self, current: Guidance, labels: Ints) -> list[Floats]:
        basis = np.linalg.qr(np.hstack([current.stretch, self.axes[:_NEWTON_AXES].T]))[0]
        stretch, clusters = basis.T @ current.stretch, _renumbered(current.clusters)
        rows = np.flatnonzero(labels >= 0)
        rows = rows[:: len(rows) * self.k // _NEWTON_CELLS + 1]
        centres, points = _means(self.whole, clusters), self.whole[rows]
        gaps = (points @ basis)[:, None] - centres @ basis
        distances = (centres**2).sum(axis=1) - 2 * points @ centres.T  # less what all clusters share
        spread = float(((gaps[np.arange(len(rows)), clusters[rows]] @ stretch) ** 2).mean())
        soft = SoftVI(gaps, distances, labels[rows], _SOFTNESS * spread + self.variances[0] / 10)
        radii = tuple(radius * float(np.linalg.norm(stretch)) for radius in _RADII)
        return [basis @ (stretch + step) for step in soft.steps(stretch, radii)]

    def _cluster(self, stretch: Floats, rough: bool) -> Ints:
        matrix = stretched(self.matrix, self.whole, stretch)
        if rough:
            return np.asarray(search.quick(matrix, [self.k], self.check_options)[0], np.int64)
        return search.sweep(matrix, [self.k], self.options, ignore)[0].labels.astype(np.int64)

    @staticmethod
    def _judged(stretch: Floats, clusters: Ints, labels: Ints, trace: tuple[float, ...]) -> Guidance:
        table = crosstab(clusters, labels)
        return Guidance(stretch, clusters, adjusted_rand(table), (*trace, variation_of_information(table)))


def _renumbered(labels: Ints) -> Ints:
    """From 0, without gaps."""
    return np.asarray((np.bincount(labels) > 0).cumsum()[labels] - 1)


def _means(points: Floats, groups: Ints) -> Floats:
    members = groups == np.arange(groups.max() + 1)[:, None]
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True))
