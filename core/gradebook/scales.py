"""The words that stand for a mark or for the lack of one, spelt as `as_word` spells them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.gradebook.model import Blank, Gradebook, ItemKind

_BLANK_WORDS = {
    Blank.EMPTY: "|-|--|---|?|.|null|nan|missing|not attempted|no submission|not submitted|prefer not to say",
    Blank.EXCUSED: "ex|exc|excused|exempt|exempted|disp|dispensé|dispensée|entschuldigt|exento",
    Blank.ABSENT: "abs|absent|absente|ausente|abwesend",
    Blank.NOT_ASSIGNED: "n/a|na|#n/a|not applicable|not available|not assigned",
    Blank.UNGRADED: "needs grading|needs marking|in progress|requires grading|not yet graded|ungraded|"
    "not graded|bewertung notwendig|bisher nicht bewertet|requiere calificación|sin calificar aún|"
    "nécessite évaluation",
}
_BLANKS = {word: reason for reason, words in _BLANK_WORDS.items() for word in words.split("|")}
_ASIDE = re.compile(r" ?\((\d[\d.,]*%?|set by .*)\)$")


def without_aside(word: str) -> str:
    """`needs grading(7.00)` and `completed (set by a teacher)` without their brackets."""
    return _ASIDE.sub("", word) or word


def blank_reason(word: str) -> Blank | None:
    """Why there is no mark, if this word says so."""
    return _BLANKS.get(word)


@dataclass(frozen=True, eq=False)
class Scale:
    """Words and their values. A column is on the scale when `least_share` of its entries are.

    `unvalued` words belong to the scale but have no agreed value, so the teacher is asked.
    """

    description: str
    kind: ItemKind
    values: Mapping[str, float]
    least_share: float
    unvalued: tuple[str, ...] = ()


def _steps(*steps: str, start: int = 1) -> dict[str, float]:
    return {word: float(value) for value, words in enumerate(steps, start) for word in words.split("|")}


def letter_values(letters: str) -> dict[str, float]:
    """Whole steps down to 0 for these letters; plus adds 0.3 except at the top, and minus takes 0.3."""
    top = len(letters) - 1
    return {
        letter + sign: round(min(max(top - place + shift, 0.0), top), 1)
        for place, letter in enumerate(letters)
        for sign, shift in (("+", 0.3), ("", 0.0), ("-", -0.3))
    }


_NEUTRAL = "neutral|neither agree nor disagree|neither disagree nor agree|neither agree or disagree|undecided"
_MILD_NO, _MILD_YES = "somewhat disagree|slightly disagree", "somewhat agree|slightly agree"

LETTERS = Scale("Letter grades", "ordinal", letter_values("abcdf"), 0.7, ("a*", "e+", "e", "e-", "g", "u"))
AGREEMENT = Scale(
    "Answers from disagree to agree",
    "ordinal",
    _steps("strongly disagree", f"disagree|{_MILD_NO}", _NEUTRAL, f"agree|{_MILD_YES}", "strongly agree"),
    0.5,
)
LONGER_AGREEMENT = {
    "Seven steps, with a neutral one": _steps(
        "strongly disagree", "disagree", _MILD_NO, _NEUTRAL, _MILD_YES, "agree", "strongly agree"
    ),
    "Six steps, without a neutral one": _steps(
        "strongly disagree", "disagree", _MILD_NO, _MILD_YES, "agree", "strongly agree"
    ),
}
FREQUENCY = Scale(
    "Answers from never to always",
    "ordinal",
    _steps("never", "rarely|seldom", "sometimes", "often", "always"),
    0.5,
)
TWO_STATES = Scale(
    "Two states, read as 1 and 0",
    "binary",
    _steps(
        "incomplete|not complete|not completed|completed (did not achieve pass grade)|fail|failed|no|n|"
        "false|incorrect|wrong|not done|✗|✘|nein|non|falsch|faux|falso|nicht bestanden|"
        "nicht abgeschlossen|no finalizado|pas terminé|not yet competent",
        "complete|completed|completed (achieved pass grade)|pass|passed|yes|y|true|correct|right|done|✓|✔|"
        "ja|oui|sí|si|wahr|richtig|vrai|verdadero|bestanden|abgeschlossen|finalizado|terminé|"
        "competent",
        start=0,
    ),
    0.8,
)
SCALES = (LETTERS, TWO_STATES, AGREEMENT, FREQUENCY)
SCALE_OF = {word: scale for scale in SCALES for word in (*scale.values, *scale.unvalued)}


def scale_ends(book: Gradebook) -> dict[str, tuple[float, float]]:
    """By key, the ends of the scale of each ordinal item without a maximum.

    Nobody may have reached an end on some item, so all the items on one scale count, and no others.
    """
    by_scale: dict[Scale | None, list[int]] = {}
    for column, item in enumerate(book.items):
        if item.kind == "ordinal" and not item.max_points:
            by_scale.setdefault(SCALE_OF.get(item.levels[0][0]) if item.levels else None, []).append(column)
    ends: dict[str, tuple[float, float]] = {}
    for columns in by_scale.values():
        marks = book.scores[:, columns]
        both = float(np.fmin.reduce(marks, axis=None)), float(np.fmax.reduce(marks, axis=None))
        ends |= {book.items[column].key: both for column in columns}
    return ends
