"""For each k, the best Gaussian mixture of each shape, and the best of those by BIC."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from core.arrays import Floats, Labels
from core.clustering.distortion import scored
from core.clustering.gmm import SHAPES, GmmOptions
from core.clustering.gmm.em import Marks, climber
from core.clustering.gmm.outliers import suspects
from core.clustering.gmm.shapes import CORRELATED, Support, parameters, smallest_cluster
from core.clustering.gmm.units import Units
from core.clustering.gmm.verdict import judge
from core.clustering.memberships import likeliest
from core.clustering.method import Fit, Plan
from core.clustering.mixtures.race import Race, Starts, Winner, heat_rows
from core.clustering.repeats import for_each_k
from core.filling import filled
from core.gradebook.model import Gradebook
from core.gradebook.preparation import Prepared
from core.progress import Report

_TOLERANCE, _LOOSEST = 1e-7, 1e-3
_FINE_WORK = 1e4  # multiplications a pass; a larger fit is finished less finely
_FEWEST_STARTS, _TRIAL_RESTARTS, _TRIAL_RUNS = 5, 20, 3
_STUDENTS_PER_ITEM = 3  # in a cluster; with fewer, a full matrix fits any random partition and keeps it
# Multiplications that one shape may spend when it is only one of several: a pass of all starts, and its end.
_HEAT_WORK, _FINAL_WORK = 1e8, 1e9


def plan(book: Gradebook, prepared: Prepared, options: GmmOptions) -> Plan:
    sweep = _Sweep(prepared, options)
    return Plan(prepared.matrix, sweep, sweep.quick, partial(judge, _tied, prepared.rows), compact=False)


def _tied(likely_k: int, matrix: Floats, ks: Sequence[int], options: GmmOptions) -> Labels:
    """For the verdict. Quick runs seldom find long clusters, so the `likely_k` gets a whole search."""
    options = options.model_copy(update={"outliers": False, "restarts": _TRIAL_RESTARTS})
    units = Units(matrix, options)
    labels = _Search(matrix, units, {k: ["tied"] for k in ks}, options, sphered=True).quick(_TRIAL_RUNS)
    if likely_k in ks:
        winner = _Search(matrix, units, {likely_k: ["tied"]}, options).winners(likely_k)["tied"]
        labels[ks.index(likely_k)] = likeliest(winner.memberships, likely_k)
    return labels


class _Sweep:
    """The class itself is swept first. Its resamples then keep the shape that it chose for each k."""

    def __init__(self, prepared: Prepared, options: GmmOptions) -> None:
        self.prepared, self.units, self.chosen = prepared, Units(prepared.matrix, options), dict[int, str]()

    def quick(self, matrix: Floats, ks: Sequence[int], options: GmmOptions) -> Labels:
        shapes = {k: [self.chosen.get(k, "spherical")] for k in ks}
        return _Search(matrix, self.units, shapes, options).quick(1)

    def __call__(self, matrix: Floats, ks: Sequence[int], options: GmmOptions, report: Report) -> list[Fit]:
        support, cautions = Support(matrix), list[str]()
        if options.covariance == "auto":
            shapes = {k: support.offered(k) for k in ks}
        else:
            largest = support.largest_k(options.covariance, ks[0])
            shapes = {k: [options.covariance] for k in ks if k <= largest}
            if largest < ks[-1]:
                cautions.append(f"k stops at {max(shapes)}: the class is too small for more of this shape.")
        search = _Search(matrix, self.units, shapes, options)
        found = for_each_k(partial(self._fit, search), list(shapes), matrix, report)
        self.chosen = {fit.k: fit.facts["covariance"] for fit in found}
        if unsound := [str(fit.k) for fit in found if fit.log_likelihood is None]:
            cautions.append(
                f"At k = {', '.join(unsound)}, some cluster has too few students to measure its spread, so "
                "there is no likelihood, BIC or AIC."
            )
        return [replace(fit, cautions=tuple(cautions)) for fit in found]

    def _fit(self, search: _Search, k: int) -> Fit:
        matrix, outliers = search.matrix, search.options.outliers
        winners = search.winners(k)
        labels = {shape: likeliest(winner.memberships, k) for shape, winner in winners.items()}
        figures: dict[str, dict[str, Any]] = {}
        for shape, winner in winners.items():
            count, fit = parameters(shape, k, matrix.shape[1], outliers), winner.objective - search.log_units
            if winner.sound:
                figures[shape] = {
                    "distortion": scored(matrix, labels[shape], k).distortion,
                    "log_likelihood": fit,
                    "parameters": count,
                    "bic": count * math.log(len(matrix)) - 2 * fit,
                    "aic": 2 * count - 2 * fit,
                }
        shape = min(figures, key=lambda name: round(figures[name]["bic"], 2), default=search.shapes[k][0])
        winner, count = winners[shape], parameters(shape, k, matrix.shape[1], outliers)
        facts = {"covariance": shape, "parameters": count, "shapes": figures}
        if outliers:
            facts |= {
                "outliers": int((labels[shape] < 0).sum()),
                "outlier_share": winner.sizes[k] / len(matrix),
            }
        return Fit(
            k,
            labels[shape],
            figures[shape]["distortion"] if figures else scored(matrix, labels[shape], k).distortion,
            figures[shape]["log_likelihood"] if figures else None,
            count,
            (),
            winner.memberships[:, :k],
            self._in_marks(winner, k),
            facts,
        )

    def _in_marks(self, winner: Winner, k: int) -> dict[str, Floats]:
        """The clusters' parameters in the file's own units."""
        (means, variances, covariances), units = (
            winner.parameters,
            self.units.deviations * self.prepared.spread,
        )
        found = {
            "weights": winner.sizes[:k] / winner.sizes.sum(),
            "means": means * units + self.prepared.centre,
        }
        if len(covariances):
            covariances = covariances.repeat(k // len(covariances), axis=0)
            variances = covariances.diagonal(axis1=1, axis2=2)
            found["covariances"] = covariances * np.outer(units, units)
        return found | {"deviations": np.sqrt(variances) * units}


class _Search:
    """The layouts and starting partitions that all values of k and all shapes share."""

    def __init__(
        self,
        matrix: Floats,
        units: Units,
        shapes: dict[int, list[str]],
        options: GmmOptions,
        sphered: bool = False,
    ) -> None:
        self.matrix, self.units, self.shapes, self.options = matrix, units, shapes, options
        self.log_units = float(units.counts @ np.log(units.deviations))
        rows, unit = heat_rows(matrix, options.seed), matrix / units.deviations
        sample = unit[rows]
        guessed = filled(sample)  # near enough to rank the starts, and much quicker
        self.finals, self.heats = dict[bool, Marks](), dict[bool, Marks]()
        for correlated in {shape in CORRELATED for names in shapes.values() for shape in names}:
            self.heats[correlated] = self.finals[correlated] = units.marks(unit, correlated)
            if len(sample) < len(unit) or (correlated and units.masked):
                self.heats[correlated] = units.marks(guessed if correlated else sample, correlated)
        points = guessed * units.deviations
        if sphered:  # on uncorrelated marks, k-means no longer starts by cutting across long clusters
            points = np.linalg.qr(points)[0] * math.sqrt(len(points))
        self.inside = np.ones(len(rows), np.bool_)
        if options.outliers and len(rows) >= 2 * max(shapes):
            self.inside = ~suspects(points)
        self.starts = Starts(points[self.inside], max(shapes), options.restarts, options.seed, _FEWEST_STARTS)

    def winners(self, k: int) -> dict[str, Winner]:
        """The best run of each shape."""
        (students, items), shapes = self.matrix.shape, self.shapes[k]
        by_kmeans = self.starts.by_kmeans(k)
        mixed, found = cache(partial(self.starts.mixed, k, by_kmeans)), {}
        for shape in shapes:
            crowded = shape == "full" and len(self.inside) < _STUDENTS_PER_ITEM * k * items
            race = self._race(k, shape)
            partitions = self._with_outliers(_viable(by_kmeans, k, race.smallest) if crowded else mixed(), k)
            work = race.work * students
            tolerance = min(_TOLERANCE * max(work / _FINE_WORK, 1) ** 2, _LOOSEST)
            if len(shapes) == 1:
                found[shape] = race.best(partitions, tolerance)
            else:
                runners = max(int(_HEAT_WORK / race.work / race.heat_students), 1)
                found[shape] = race.best(partitions[:runners], tolerance, max(int(_FINAL_WORK / work), 2))
        return found

    def quick(self, runs: int) -> Labels:
        """A row of labels for each k, which has one shape."""
        labels = []
        for (k, (shape,)), few in zip(
            self.shapes.items(), self.starts.few(list(self.shapes), runs), strict=True
        ):
            labels.append(likeliest(self._race(k, shape).quick(self._with_outliers(few, k)).memberships, k))
        return np.array(labels)

    def _with_outliers(self, partitions: Labels, k: int) -> Labels:
        if not self.options.outliers:
            return partitions
        everyone = np.full((len(partitions), len(self.inside)), k, np.int32)
        everyone[:, self.inside] = partitions
        return everyone

    def _race(self, k: int, shape: str) -> Race:
        units, (students, items) = self.units, self.matrix.shape
        climbing = partial(
            climber,
            shape=list(SHAPES).index(shape),
            k=k,
            masked=units.masked,
            floors=units.floors,
            scales=units.scales,
        )
        on_heat, on_final = self.heats[shape in CORRELATED], self.finals[shape in CORRELATED]
        final = climbing(on_final)
        heat = final if on_heat is on_final else climbing(on_heat)
        # Memberships are shared, so a cluster's size falls a little short of its count.
        smallest = min(smallest_cluster(shape, items), students) - 0.5
        work = items * (4 * k + items * {"tied": 0.5, "full": k}.get(shape, 0))
        return Race(heat, final, len(self.inside), students, work, k, smallest, int(self.options.outliers))


def _viable(partitions: Labels, k: int, smallest: float) -> Labels:
    """A cluster too small for a full matrix never grows. If every start has one, one start is enough."""
    roomy = [np.bincount(labels, minlength=k).min() >= smallest for labels in partitions]
    return partitions[roomy] if any(roomy) else partitions[:1]
