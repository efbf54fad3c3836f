"""From a class and its look-alikes to a verdict. docs/verdict.md gives the rule and its error rates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.clustering.method import ClusteringOptions, Sweep
from core.clustering.quality import sample_rows
from core.clustering.repeats import distinct_rows, part_of, partitions
from core.clustering.result import Comparison, Verdict
from core.clustering.verdict import wording
from core.clustering.verdict.look_alikes import LookAlikes, mark_steps
from core.clustering.verdict.separation import measure
from core.progress import Report
from core.threads import spread

_FEWEST_STUDENTS = 12
_MOST_STUDENTS = 600
_MOST_ITEMS = 100
_USUAL_K = 8  # tried whatever the user asked for, so that the verdict is about the class
_SMALLEST_GROUP = 3  # students, and at least the share below
_SMALLEST_SHARE = 0.02

_STANDING_OUT = 1.9  # standard deviations of the look-alikes
_FIT_WEIGHT = 0.4  # the rest of the evidence is separation
_APART = 3.5  # halving an even spread gives 3.46, and halving a bell curve 2.65
_THIRD_BAND = 0.1  # the share of the spread that a third band must add

_REAL_RUNS = 5
_BATCH = 8
_ROUNDS = (2, 4, 8, 14, 24)  # batches of each kind, after which the evidence is looked at
_CLEAR = 2.5  # standard errors

# The last axis of a table of measures.
_LOG_SPREAD, _LOG_SEPARATION, _GROUPS = range(3)


def judge(
    sweep: Sweep, matrix: Floats, asked: Sequence[int], options: ClusteringOptions, report: Report
) -> tuple[Verdict, int]:
    """The verdict on a prepared matrix, and the k to show among those `asked` for."""
    sample = _sample(matrix, options.seed)
    largest = distinct_rows(sample, enough=min(max(_USUAL_K, asked[-1]), len(sample) // _SMALLEST_GROUP))
    if len(sample) < _FEWEST_STUDENTS or largest < 2:
        return wording.too_small(len(sample)), _nearest(asked, 2)

    evidence = _gather(_Trial(sweep, sample, range(2, largest + 1), options), report)
    comparison = evidence.comparison()
    if evidence.margin() > 0:
        place = int(evidence.merits().argmax())
        shown = _nearest(asked, place + 2)
        groups = int(evidence.real[place, _GROUPS])
        return wording.groups_found(comparison, evidence.count, place + 2, groups, shown), shown
    three = largest > 2 and comparison[2].explained - comparison[1].explained >= _THIRD_BAND
    shown = _nearest(asked, 3 if three else 2)
    return wording.none_found(comparison, evidence.count, len(sample), shown), shown


def _nearest(asked: Sequence[int], wanted: int) -> int:
    return min(asked, key=lambda k: (k == 1, abs(k - wanted)))


def _sample(matrix: Floats, seed: int) -> Floats:
    """A whole class. Of a larger table, random students and the items that its main components rest on."""
    sample = matrix[sample_rows(len(matrix), _MOST_STUDENTS, seed)]
    sample = sample[:, np.fmax.reduce(sample) > np.fmin.reduce(sample)]
    sample = sample - np.nanmean(sample, axis=0)
    if sample.shape[1] > _MOST_ITEMS:
        filled = np.nan_to_num(sample)
        components = np.linalg.eigh(filled @ filled.T)[1][:, -min(_USUAL_K, len(sample) // 8 + 1) :]
        parts = ((components.T @ filled) ** 2).sum(axis=0)
        sample = sample[:, np.sort(parts.argsort(kind="stable")[-_MOST_ITEMS:])]
    return np.ascontiguousarray(sample[~np.isnan(sample).all(axis=1)])


class _Trial:
    """Clusters and measures the class and its look-alikes, all with the same effort."""

    def __init__(self, sweep: Sweep, sample: Floats, ks: Sequence[int], options: ClusteringOptions) -> None:
        self.sweep, self.sample, self.ks, self.options = sweep, sample, ks, options
        self.steps = mark_steps(sample)
        self.total = float(np.nansum(sample**2))
        self.smallest = max(_SMALLEST_GROUP, round(_SMALLEST_SHARE * len(sample)))

    def generator(self, *purpose: int) -> np.random.Generator:
        """Each task has random numbers of its own, so that the thread count changes nothing."""
        return np.random.default_rng(np.random.SeedSequence(self.options.seed, spawn_key=purpose))

    def measures(self, table: Floats, generator: np.random.Generator) -> Floats:
        options = self.options.for_checks(int(generator.integers(2**32)))
        rows = []
        for k, labels in zip(self.ks, partitions(self.sweep, table, self.ks, options), strict=True):
            distortion, separation, groups = measure(table, self.steps, labels, k, self.smallest)
            # Below 2 clusters simply overlap, and how much would only widen the look-alikes' range.
            rows.append((math.log(distortion / self.total + 1e-6), math.log(max(separation, 2)), groups))
        return np.array(rows)


@dataclass(frozen=True, eq=False)
class _Evidence:
    """`real` is (k, measures), from k = 2 on. `alike` has (look-alikes, k, measures) for each kind."""

    real: Floats
    alike: Sequence[Floats]
    students: int

    @property
    def count(self) -> int:
        return sum(map(len, self.alike))

    def gaps(self) -> Floats:
        """By kind and k, how much tighter the class's clusters are than theirs: the gap statistic."""
        return np.array([(kind.mean(axis=0) - self.real)[:, _LOG_SPREAD] for kind in self.alike])

    def standing(self) -> Floats:
        """By kind and k, how far the class stands out beyond what it needs to, in standard deviations."""
        scores = np.array(
            [(self.real - kind.mean(axis=0)) / (kind.std(axis=0, ddof=1) + 0.005) for kind in self.alike]
        )
        combined = (1 - _FIT_WEIGHT) * scores[..., _LOG_SEPARATION] - _FIT_WEIGHT * scores[..., _LOG_SPREAD]
        # Each further k is another chance to stand out by luck.
        return np.asarray(combined - _STANDING_OUT - 0.3 * max(math.log(len(self.real) / (_USUAL_K - 1)), 0))

    def apart(self) -> Mask:
        return self.real[:, _LOG_SEPARATION] > math.log(_APART)

    def margin(self) -> float:
        """Above 0 where, at some k, the clusters lie apart and beat every kind of look-alike."""
        eligible = self.apart() & (self.gaps().min(axis=0) > 0)
        return float(self.standing().min(axis=0).max(initial=-np.inf, where=eligible))

    def merits(self) -> Floats:
        """Which k shows the groups best: the gap levels off there, and the closest two are still apart."""
        ks, separation = np.arange(2, len(self.real) + 2), self.real[:, _LOG_SEPARATION]
        price = (0.02 + 0.15 / math.sqrt(self.students)) * ks + 0.02 * (ks - self.real[:, _GROUPS])
        merits = self.gaps().min(axis=0) + 0.1 * np.minimum(separation, math.log(6)) - price
        plausible = (separation > math.log(_APART - 0.2)) & (self.standing().min(axis=0) > -1)
        return np.where(plausible, merits, -np.inf)

    def in_doubt(self) -> list[int]:
        """The kinds of which more look-alikes could change the verdict or its k."""
        counts = np.array([len(kind) for kind in self.alike])
        standing, errors = self.standing(), _CLEAR * 1.3 / np.sqrt(counts)[:, None]
        open_ks = self.apart() & ((standing + errors).min(axis=0) > 0)
        if not (open_ks & ((standing - errors).min(axis=0) > 0)).any():
            return np.flatnonzero((open_ks & (standing < errors)).any(axis=1)).tolist()
        merits = self.merits()
        if len(merits) < 2:
            return []
        second, best = merits.argsort()[-2:]
        harder = int(self.gaps()[:, best].argmin())
        differences = self.alike[harder][:, best, _LOG_SPREAD] - self.alike[harder][:, second, _LOG_SPREAD]
        close = merits[best] - merits[second] < _CLEAR * differences.std() / math.sqrt(counts[harder])
        return [harder] if close else []

    def comparison(self) -> list[Comparison]:
        entries = [Comparison(1, 0.0, 0.0, 0.0, 0.0)]
        for place, harder in enumerate(self.gaps().argmin(axis=0)):
            ranked = np.sort(self.alike[harder][:, place, _LOG_SPREAD])
            ranks = np.array([0.95, 0.5, 0.05]) * (len(ranked) + 1) - 1
            logs = [self.real[place, _LOG_SPREAD], *np.interp(ranks, np.arange(len(ranked)), ranked)]
            entries.append(Comparison(place + 2, *(max(1 - math.exp(log), 0.0) for log in logs)))
        return entries


def _gather(trial: _Trial, report: Report) -> _Evidence:
    """Draw look-alikes until more of them would not change the answer."""
    runs = np.array(
        spread(
            lambda run: trial.measures(trial.sample, trial.generator(0, run)),
            range(_REAL_RUNS),
            part_of(report, 0, 0, 1),
        )
    )
    real = np.median(runs, axis=0)
    kinds = LookAlikes(trial.sample, trial.generator(1)).kinds

    def batch(task: tuple[int, int]) -> Floats:
        generator = trial.generator(2, *task)
        return np.array([trial.measures(table, generator) for table in kinds[task[0]](generator, _BATCH)])

    batches: list[list[Floats]] = [[] for _ in kinds]
    wanted = list(range(len(kinds)))
    for done, enough in enumerate(_ROUNDS):
        tasks = [(kind, number) for kind in wanted for number in range(len(batches[kind]), enough)]
        for (kind, _), measures in zip(
            tasks, spread(batch, tasks, part_of(report, done, 1, len(_ROUNDS))), strict=True
        ):
            batches[kind].append(measures)
        evidence = _Evidence(real, [np.concatenate(kind) for kind in batches], len(trial.sample))
        if not (wanted := evidence.in_doubt()):
            break
    return evidence
