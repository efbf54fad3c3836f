"""Simulated classes, with and without planted groups, for the tests and the benchmarks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from core.arrays import Floats, Ints

SIZES = (25, 30, 40, 60, 100, 200, 400)


@dataclass(frozen=True, eq=False)
class SimulatedClass:
    """`truth` is each student's planted group: all 0 in a class without groups."""

    scores: Floats
    truth: Ints

    @property
    def groups(self) -> int:
        return int(self.truth.max()) + 1


def simulate(kind: str, students: int, seed: int) -> SimulatedClass:
    """A class of a kind in `WITHOUT_GROUPS` or `WITH_GROUPS`. The seed also picks its other traits."""
    random = np.random.default_rng([seed, students, *kind.encode()])
    if kind in WITHOUT_GROUPS:
        return SimulatedClass(WITHOUT_GROUPS[kind](random, students), np.zeros(students, np.int64))
    return WITH_GROUPS[kind](random, students)


def _items(random: Generator) -> int:
    return int(random.choice([6, 8, 10, 12, 16, 20, 30]))


def _marks(random: Generator, shares: Floats) -> Floats:
    """Whole marks out of 10 to 50."""
    return np.asarray(np.round(np.clip(shares, 0, 1) * random.choice([10, 20, 25, 50], shares.shape[1])))


def _answers(random: Generator, chances: Floats) -> Floats:
    return (random.random(chances.shape) < chances).astype(np.float64)


def _continuum(random: Generator, ability: Floats, loading: float, mean: float = 0.65) -> Floats:
    items = _items(random)
    loadings = np.clip(loading + random.uniform(-0.05, 0.05, items), 0, 0.98) * (loading > 0)
    latent = ability[:, None] * loadings + random.normal(size=(len(ability), items)) * np.sqrt(
        1 - loadings**2
    )
    return _marks(random, mean + random.uniform(-0.1, 0.1, items) + random.uniform(0.12, 0.2) * latent)


def _ability(low: float, high: float, mean: float = 0.65) -> Callable[[Generator, int], Floats]:
    return lambda random, students: _continuum(
        random, random.normal(size=students), random.uniform(low, high), mean
    )


def _skewed(random: Generator, students: int) -> Floats:
    shape = random.uniform(1.5, 5)
    return _continuum(
        random, (shape - random.gamma(shape, size=students)) / shape**0.5, random.uniform(0.7, 0.95)
    )


def _flat(random: Generator, students: int) -> Floats:
    return _continuum(random, random.uniform(-1.73, 1.73, students), random.uniform(0.6, 0.95))


def _saturating(random: Generator, students: int) -> Floats:
    """Marks that level off towards nothing and towards full marks, which gives them two peaks."""
    items = _items(random)
    logits = random.uniform(1.5, 3) * random.normal(size=(students, 1)) + random.normal(0.7, 0.6, items)
    return _marks(random, 1 / (1 + np.exp(-logits - random.normal(0, 0.5, logits.shape))))


def _even_skills(random: Generator, students: int) -> Floats:
    levels = random.uniform(0.3, 0.95, (students, 2))[:, np.arange(_items(random)) % 2]
    return _marks(random, levels + random.normal(0, 0.07, levels.shape))


def _erratic(random: Generator, students: int) -> Floats:
    """Heavy tails: some students vary far more from item to item than others."""
    noise = random.normal(size=(students, _items(random))) / np.sqrt(random.chisquare(5, (students, 1)) / 5)
    return _marks(random, 0.65 + 0.08 * random.standard_t(5, (students, 1)) + 0.07 * noise)


def _quiz(low: float, high: float) -> Callable[[Generator, int], Floats]:
    def make(random: Generator, students: int) -> Floats:
        items = int(random.choice([10, 12, 16, 20, 30]))
        slopes = random.uniform(low, high) * random.uniform(0.7, 1.3, items)
        logits = slopes * (
            random.normal(size=(students, 1)) - random.normal(-0.2, random.uniform(0.4, 1), items)
        )
        guessing = random.choice([0, 0, 0.2])
        return _answers(random, guessing + (1 - guessing) / (1 + np.exp(-logits)))

    return make


def _skill_levels(random: Generator, students: int, items: int) -> Floats:
    skills, shared = int(random.integers(2, 5)), random.uniform(0.1, 0.7)
    levels = shared**0.5 * random.normal(size=(students, 1))
    levels = levels + (1 - shared) ** 0.5 * random.normal(size=(students, skills))
    return np.asarray(levels[:, np.arange(items) * skills // items])


def _skills(random: Generator, students: int) -> Floats:
    levels = _skill_levels(random, students, _items(random))
    noise = random.normal(0, random.uniform(0.05, 0.12), levels.shape)
    return _marks(random, random.uniform(0.55, 0.8) + 0.15 * levels + noise)


def _skills_quiz(random: Generator, students: int) -> Floats:
    levels = _skill_levels(random, students, int(random.choice([12, 16, 24, 30])))
    logits = random.uniform(1, 3) * (levels - random.normal(0, 0.7, levels.shape[1]))
    return _answers(random, 1 / (1 + np.exp(-logits)))


def _partial_credit(random: Generator, students: int) -> Floats:
    """Exam questions on which most get nothing or everything."""
    items = _items(random)
    latent = random.normal(size=(students, 1)) + random.normal(0, random.uniform(0.6, 1.3), (students, items))
    shares = np.clip(random.uniform(0.4, 0.9, items) + random.uniform(0.3, 0.7) * latent, 0, 1)
    return np.asarray(np.round(shares * random.choice([2, 4, 5, 10], items)))


def _spoil(random: Generator, scores: Floats, value: float, low: float, high: float) -> Floats:
    return np.where(random.random(scores.shape) < random.uniform(low, high), value, scores)


def _members(random: Generator, students: int, unequal: bool = False) -> Ints:
    groups = int(random.integers(2, 5 if students >= 30 else 4))
    shares = (random.uniform(0.3, 0.55) if unequal else 1.0) ** np.arange(groups)
    spare = students - 3 * groups  # a group has at least three students
    sizes = 3 + np.floor(shares / shares.sum() * spare).astype(np.int64)
    sizes[0] += students - sizes.sum()
    return random.permutation(np.repeat(np.arange(groups), sizes))


def _centres(draw: Callable[[], Floats], apart: float) -> Floats:
    """The first draw whose closest two rows are at least `apart` from each other."""
    while True:
        centres = draw()
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
        if gaps[np.triu_indices(len(centres), 1)].min() >= apart:
            return centres


def _profiles(random: Generator, students: int, unequal: bool = False, top: float = 0.9) -> SimulatedClass:
    truth, items, noise = _members(random, students, unequal), _items(random), random.uniform(0.06, 0.11)
    centres = _centres(lambda: random.uniform(top - 0.5, top, (truth.max() + 1, items)), 5 * noise)
    shares = centres[truth] + random.normal(0, random.uniform(0, 0.05), (students, 1))
    return SimulatedClass(_marks(random, shares + random.normal(0, noise, shares.shape)), truth)


def _topics(random: Generator, students: int) -> SimulatedClass:
    """Each group finds another topic hard, and students also differ in general ability."""
    truth, items = _members(random, students), max(_items(random), 8)
    hard = np.arange(items) % (truth.max() + 1) == truth[:, None]
    shares = (
        0.78 - random.uniform(0.25, 0.4) * hard + random.normal(0, random.uniform(0.03, 0.07), (students, 1))
    )
    return SimulatedClass(_marks(random, shares + random.normal(0, 0.08, shares.shape)), truth)


def _levels(random: Generator, students: int) -> SimulatedClass:
    """Mean marks that are 5 to 9 of a group's standard deviations apart."""
    truth, items = _members(random, students), _items(random)
    step = min(random.uniform(0.25, 0.4), 0.65 / truth.max())
    within, personal = step / random.uniform(5, 9), random.uniform(0, 0.6)
    shares = 0.87 - step * truth[:, None] + random.normal(0, within * personal**0.5, (students, 1))
    noise = random.normal(0, min(within * ((1 - personal) * items) ** 0.5, 0.12), (students, items))
    return SimulatedClass(_marks(random, shares + random.uniform(-0.05, 0.05, items) + noise), truth)


def _mastery(random: Generator, students: int) -> SimulatedClass:
    """Right/wrong items that each group has mastered or not."""
    truth, items, slip = (
        _members(random, students),
        int(random.choice([12, 16, 20, 30])),
        random.uniform(0.08, 0.16),
    )
    mastered = _centres(
        lambda: _answers(random, np.full((truth.max() + 1, items), 0.5)), (0.45 * items) ** 0.5
    )
    return SimulatedClass(_answers(random, np.abs(mastered[truth] - slip)), truth)


def _spoilt_profiles(value: float, low: float, high: float) -> Callable[[Generator, int], SimulatedClass]:
    def make(random: Generator, students: int) -> SimulatedClass:
        clean = _profiles(random, students)
        return SimulatedClass(_spoil(random, clean.scores, value, low, high), clean.truth)

    return make


WITHOUT_GROUPS: dict[str, Callable[[Generator, int], Floats]] = {
    "pure noise": _ability(0, 0),
    "weak ability": _ability(0.3, 0.6),
    "very strong ability": _ability(0.85, 0.97),
    "skewed ability": _skewed,
    "evenly spread ability": _flat,
    "ability that saturates": _saturating,
    "heavy tails": _erratic,
    "ceilings": _ability(0.6, 0.95, mean=0.9),
    "partial credit": _partial_credit,
    "right/wrong": _quiz(0.7, 2),
    "sharp right/wrong": _quiz(2.5, 6),
    "several skills": _skills,
    "two evenly spread skills": _even_skills,
    "several skills, right/wrong": _skills_quiz,
    "stray zeros": lambda random, students: _spoil(
        random, _ability(0.4, 0.95)(random, students), 0, 0.01, 0.08
    ),
    "blanks": lambda random, students: _spoil(
        random, _ability(0.4, 0.95)(random, students), np.nan, 0.05, 0.3
    ),
}
WITH_GROUPS: dict[str, Callable[[Generator, int], SimulatedClass]] = {
    "profiles": _profiles,
    "topics and ability": _topics,
    "unequal sizes": lambda random, students: _profiles(random, students, unequal=True),
    "level only": _levels,
    "groups with ceilings": lambda random, students: _profiles(random, students, top=1.03),
    "groups, right/wrong": _mastery,
    "groups with stray zeros": _spoilt_profiles(0, 0.01, 0.05),
    "groups with blanks": _spoilt_profiles(np.nan, 0.05, 0.2),
}


def _participation(random: Generator, scores: Floats) -> Floats:
    added = np.full((len(scores), 3), 10.0)
    for column in added.T:
        short = random.choice(len(scores), round(len(scores) * random.uniform(0.04, 0.14)), replace=False)
        column[short] = random.choice([0, 5, 8, 9], len(short))
    return np.hstack([scores, added])


def _not_yet_due(random: Generator, scores: Floats) -> Floats:
    added = np.zeros((len(scores), 3))
    for column in added.T[:2]:
        early = random.choice(len(scores), round(len(scores) * random.uniform(0.04, 0.12)), replace=False)
        column[early] = random.integers(12, 21, len(early))
    return np.hstack([scores, added])


def _withdrawn(random: Generator, scores: Floats) -> Floats:
    return np.vstack([scores, np.zeros((random.integers(1, 4), scores.shape[1]))])


def _stopped(random: Generator, scores: Floats) -> Floats:
    added = scores[random.choice(len(scores), 2)]
    for row in added:
        row[round(len(row) * random.uniform(0.3, 0.6)) :] = 0
    return np.vstack([scores, added])


def _all_four(random: Generator, scores: Floats) -> Floats:
    students = len(scores)
    scores = _not_yet_due(random, _participation(random, _stopped(random, scores)))
    scores[students:, -6:] = 0
    return _withdrawn(random, scores)


# Each adds items on the right or students below.
ACCIDENTS: dict[str, Callable[[Generator, Floats], Floats]] = {
    "participation items": _participation,
    "items not yet due": _not_yet_due,
    "withdrawn students": _withdrawn,
    "students who stopped": _stopped,
    "all four at once": _all_four,
}


def in_two_sections(scores: Floats, shared: int, filler: float) -> tuple[Floats, list[str]]:
    """Every other student is in the other section, which has its own columns for all but `shared` items."""
    second = np.arange(len(scores))[:, None] % 2 == 1
    own = scores[:, shared:]
    table = np.hstack([scores[:, :shared], np.where(second, filler, own), np.where(second, own, filler)])
    return table, ["B" if flag else "A" for flag in second[:, 0]]
