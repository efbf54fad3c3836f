"""Simulated classes to try the product on. Each is a CSV file, read like any other."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
}
