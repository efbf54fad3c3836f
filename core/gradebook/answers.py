"""Sheets that hold the letters which students chose, rather than their marks."""

import re
from collections.abc import Mapping

import numpy as np

from core.gradebook.cells import Marks
from core.gradebook.choices import ChoiceNeededError, Choices, Option
from core.gradebook.declaration import Plan
from core.gradebook.model import Blank, Reading
from core.gradebook.scales import LETTERS, blank_reason
from core.gradebook.text import as_word, fold, quoted

_FEWEST_QUESTIONS = 3
_QUESTION = re.compile(r"((q|question|item|mcq?|frage|pregunta) ?)?\d+")


def is_choice(text: str) -> bool:
    """Whether this could be the answer to a multiple-choice or true/false question."""
    return re.fullmatch(r"[a-h]|t|true|false", as_word(text)) is not None


def marked_against(key: str, answers: list[str]) -> Marks:
    """1 for the answer of the key, and 0 for any other."""
    words = [as_word(answer) for answer in answers]
    blanks = np.array([blank_reason(word) or Blank.NOT_BLANK for word in words], dtype=np.uint8)
    values = np.where(blanks, np.nan, np.array(words) == as_word(key))
    return Marks(values, blanks, count=int(np.count_nonzero(blanks == 0)), maximum=1)


def ask_whether_answers(columns: Mapping[Plan, Marks], choices: Choices, reading: Reading) -> None:
    """Bare letters under the numbers of questions are likelier to be answers than grades."""
    questions = [
        plan
        for plan, marks in columns.items()
        if marks.scale is LETTERS and _QUESTION.fullmatch(fold(plan.name))
    ]
    letters = {word for plan in questions for word in columns[plan].words if not blank_reason(word)}
    # Q1 to Q4 may be the quarters of a year.
    quarters = len(questions) <= 4 and all(re.fullmatch(r"q ?[1-4]", fold(plan.name)) for plan in questions)
    if len(questions) < _FEWEST_QUESTIONS or quarters or not letters <= set("abcde"):
        return
    if letters.isdisjoint(map(as_word, choices.word_values)) and not any(
        plan.key in choices.kinds for plan in questions
    ):
        keys = [plan.key for plan in questions]
        raise ChoiceNeededError(
            f"The letters in {quoted([plan.name for plan in questions])} could be grades, or the answers "
            "that students chose. To have answers marked, add a row named “Key” with the right ones.",
            [
                Option(label, choices.changed(kinds=choices.kinds | dict.fromkeys(keys, kind)))
                for label, kind in (("They are answers", "categories"), ("They are grades", "ordinal"))
            ],
            reading,
        )
