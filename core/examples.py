"""Simulated classes to try the product on. Each is a CSV file, read like any other."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from core.arrays import Floats

_TASKS = {
    "Fractions 1": 10, "Fractions 2": 10, "Fractions test": 25,
    "Equations 1": 10, "Equations 2": 10, "Equations test": 25,
    "Shapes 1": 10, "Shapes 2": 10, "Shapes project": 40,
}  # fmt: skip
# Each question, and the earlier ones that it builds on.
_QUIZ = {
    "Name a fraction": (),
    "Times tables": (),
    "Equivalent fractions": (0, 1),
    "Add, same denominator": (0,),
    "Simplify": (2,),
    "Common denominator": (2,),
    "Compare fractions": (5,),
    "Add, unlike denominators": (3, 5),
    "Mixed numbers": (3,),
    "Subtract with borrowing": (7, 8),
    "Multiply fractions": (0, 1),
    "Divide fractions": (4, 10),
}

_ACTIVITIES = ("Video", "Reading", "Practice", "Quiz", "Forum")
# The round that each kind of student tends to make. All visit the same activities about equally often.
_ROUNDS = ((0, 1, 2, 3, 4), (3, 1, 4, 2, 0), (2, 1, 0, 4, 3))


@dataclass(frozen=True)
class Example:
    """`make` returns the file's bytes, the same every time."""

    title: str
    summary: str
    make: Callable[[], bytes]


def _groups() -> bytes:
    generator = np.random.default_rng(1)
    by_topic = np.array([[0.86, 0.84, 0.82], [0.44, 0.48, 0.80], [0.76, 0.70, 0.40]])
    members = generator.permutation(np.repeat([0, 1, 2], [12, 9, 9]))
    return _marks(by_topic[members].repeat(3, axis=1) + generator.normal(0, 0.04, (30, 1)), generator)


def _continuum() -> bytes:
    generator = np.random.default_rng(2)
    return _marks(generator.normal(0.66, 0.14, (60, 1)) + generator.normal(0, 0.05, len(_TASKS)), generator)


def _marks(expected: Floats, generator: np.random.Generator) -> bytes:
    shares = np.clip(expected + generator.normal(0, 0.075, expected.shape), 0, 1)
    marks = np.round(shares * list(_TASKS.values()) * 2) / 2
    marks[generator.random(marks.shape) < 0.02] = np.nan
    return _csv([f"{name} /{maximum}" for name, maximum in _TASKS.items()], marks)


def _quiz() -> bytes:
    generator, students = np.random.default_rng(3), 120
    readiness = generator.beta(5, 1.5, students)
    known = np.zeros((students, len(_QUIZ)), bool)
    for question, needs in enumerate(_QUIZ.values()):
        known[:, question] = known[:, list(needs)].all(axis=1) & (
            generator.random(students) < readiness + 0.06
        )
    right = generator.random(known.shape) < np.where(known, 0.96, 0.04)
    return _csv([f"{name} /1" for name in _QUIZ], right.astype(float))


def _log() -> bytes:
    generator, rows = np.random.default_rng(4), []
    for number, kind in enumerate(generator.permutation(np.repeat([0, 1, 2], [20, 16, 12])), 1):
        place, time = 0, datetime(2026, 9, 7, 8)
        for _ in range(generator.integers(35, 80)):
            time += timedelta(minutes=int(generator.integers(5, 900)))
            rows.append(f"{time},Example {number:02},{_ACTIVITIES[_ROUNDS[kind][place]]}")
            place = (
                (place + 1) % len(_ACTIVITIES) if generator.random() < 0.65 else int(generator.integers(5))
            )
    return "\n".join(["Time,Student,Activity", *sorted(rows), ""]).encode()


def _csv(headings: Sequence[str], marks: Floats) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Student", "Section", *headings])
    for number, row in enumerate(marks, 1):
        cells = ["" if np.isnan(mark) else f"{mark:g}" for mark in row]
        writer.writerow([f"Example {number:02}", "Morning" if number % 2 else "Afternoon", *cells])
    return text.getvalue().encode()


EXAMPLES = {
    "groups": Example("Three real groups", "30 students who differ in which topic they find hard.", _groups),
    "continuum": Example("A continuum", "60 students spread evenly from lower to higher marks.", _continuum),
    "quiz": Example("A right/wrong quiz", "120 students on 12 questions that build on each other.", _quiz),
    "log": Example(
        "An activity log", "48 students who use the same five activities in different orders.", _log
    ),
}
