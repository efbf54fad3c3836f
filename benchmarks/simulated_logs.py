"""Simulated activity logs, with and without planted groups, for the tests and the benchmarks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from core.arrays import Floats, Ints
from core.gradebook.frames import from_frame
from core.gradebook.model import Events, Gradebook, Item

type Chains = tuple[Floats, Ints]  # a transition matrix for each student, and their groups


def as_log(paths: Sequence[Sequence[int]], names: Sequence[str] | None = None) -> Gradebook:
    """The gradebook of a log in which each student took one of the paths."""
    who = np.repeat(np.arange(len(paths), dtype=np.int32), [len(path) for path in paths])
    what = np.concatenate([np.asarray(path, np.int32) for path in paths])
    names = names or [f"Activity {number}" for number in range(what.max() + 1)]
    counts = np.zeros((len(paths), len(names)))
    np.add.at(counts, (who, what), 1)
    items = tuple(Item(name, name, kind="counts") for name in names)
    return replace(from_frame(counts), items=items, make_events=lambda: Events(who, what))


def walk(random: Generator, chains: Floats, lengths: Ints) -> list[Ints]:
    """A path for each student, by their own chain."""
    running, everyone = chains.cumsum(axis=2), np.arange(len(chains))
    steps = [random.integers(chains.shape[1], size=len(chains))]
    for _ in range(lengths.max() - 1):
        steps.append((running[everyone, steps[-1], :-1] < random.random((len(chains), 1))).sum(axis=1))
    return [path[:length] for path, length in zip(np.array(steps).T, lengths, strict=True)]


def simulate_log(kind: str, students: int, seed: int) -> tuple[Gradebook, Ints]:
    """A log of a kind in `LOGS_WITHOUT_GROUPS` or `LOGS_WITH_GROUPS`, and each student's group."""
    random = np.random.default_rng([seed, students, *kind.encode()])
    states, usual = int(random.choice([4, 5, 6, 8, 12])), random.choice([30, 50, 100, 200])
    chains, truth = (LOGS_WITHOUT_GROUPS | LOGS_WITH_GROUPS)[kind](random, students, states)
    lengths = usual * random.lognormal(0, 0.9 if "activity" in kind else 0.3, students)
    if kind == "two levels of activity":
        lengths = usual * random.choice([0.4, 3], students)
    return as_log(walk(random, chains, lengths.astype(np.int64) + 2)), truth


def _chains(random: Generator, count: int, states: int) -> Floats:
    return 0.95 * random.dirichlet(np.full(states, 0.4), (count, states)) + 0.05 / states


def _rounds(random: Generator, count: int, states: int) -> Floats:
    """Chains that visit every state equally often, each in another order."""
    habit = random.uniform(0.5, 0.8)
    shifts = random.permutation(states)[:count]
    return habit * np.array([np.roll(np.eye(states), shift, 1) for shift in shifts]) + (1 - habit) / states


def _blend(
    shares: Callable[[Generator, int], Floats], ends: Callable[[Generator, int, int], Floats] = _chains
) -> Callable[[Generator, int, int], Chains]:
    def make(random: Generator, students: int, states: int) -> Chains:
        weights = shares(random, students)
        return np.tensordot(weights, ends(random, weights.shape[1], states), 1), np.zeros(students, np.int64)

    return make


def _own(random: Generator, chains: Floats, steadiness: float) -> Floats:
    drawn = random.gamma(steadiness * chains) + 1e-9
    return np.asarray(drawn / drawn.sum(axis=2, keepdims=True))


def _individuals(random: Generator, students: int, states: int) -> Chains:
    chains = _chains(random, 1, states).repeat(students, axis=0)
    return _own(random, chains, random.uniform(3, 20)), np.zeros(students, np.int64)


def _lingering(random: Generator, students: int, states: int) -> Chains:
    stay = 1 / (1 + np.exp(-random.normal(0.5, 1, (students, 1, 1))))
    return stay * np.eye(states) + (1 - stay) * _chains(random, 1, states), np.zeros(students, np.int64)


def _groups(
    ends: Callable[[Generator, int, int], Floats], steadiness: float = 0, shrinking: float = 1
) -> Callable[[Generator, int, int], Chains]:
    def make(random: Generator, students: int, states: int) -> Chains:
        shares = shrinking ** np.arange(random.integers(2, 5 if students >= 40 else 4))
        truth = (shares.cumsum() / shares.sum()).searchsorted((np.arange(students) + 0.5) / students)
        chains = ends(random, len(shares), states)[truth]
        return _own(random, chains, steadiness) if steadiness else chains, truth

    return make


_ONE = _blend(lambda random, students: np.ones((students, 1)))
LOGS_WITHOUT_GROUPS = {
    "one chain": _ONE,
    "one chain, uneven activity": _ONE,
    "two levels of activity": _ONE,
    "even continuum": _blend(lambda random, students: random.dirichlet([1, 1], students)),
    "even continuum of orders": _blend(lambda random, students: random.dirichlet([1, 1], students), _rounds),
    "skewed continuum, uneven activity": _blend(lambda random, students: random.dirichlet([1, 3], students)),
    "blends of three": _blend(lambda random, students: random.dirichlet([1, 1, 1], students)),
    "a chain each": _individuals,
    "lingering more or less": _lingering,
}
LOGS_WITH_GROUPS = {
    "different chains": _groups(_chains),
    "order only": _groups(_rounds),
    "order only, uneven activity": _groups(_rounds),
    "unequal sizes": _groups(_chains, shrinking=0.5),
    "groups of individuals": _groups(_chains, steadiness=20),
}
