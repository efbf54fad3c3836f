"""What the cells of the items give rise to: questions for the teacher, cautions, and the blank policy."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.gradebook.cells import Marks
from core.gradebook.choices import ChoiceNeededError, Choices, Option
from core.gradebook.declaration import Plan
from core.gradebook.model import Blank, Column, Item, LeftOut, Reading, counted
from core.gradebook.numbers import binary_columns, parse_number
from core.gradebook.ratings import rated_columns
from core.gradebook.scales import AGREEMENT, LETTERS, LONGER_AGREEMENT, letter_values
from core.gradebook.text import as_word, quoted


def ask_what_is_open(columns: Mapping[Plan, Marks], choices: Choices, reading: Reading) -> None:
    """Raise a question if the value of some mark would be a guess."""
    chosen = {as_word(word) for word in choices.word_values}

    grids: dict[str | Plan, set[str]] = defaultdict(set)

    def valued(label: str, values: Mapping[str, float | None]) -> Option:
        return Option(label, choices.changed(word_values={**values, **choices.word_values}))

    for plan, marks in columns.items():
        if marks.ambiguous:
            digits = marks.ambiguous.split("/")[0].strip("% ")
            options = [
                Option(f"It is {parse_number(digits, mark) or 0:g}", choices.changed(decimal_mark=mark))
                for mark in (".", ",")
            ]
            raise ChoiceNeededError(
                f"In “{plan.name}”, {marks.ambiguous} could have a decimal mark or a thousands mark, and "
                "the other numbers do not settle it. Choose the file's decimal mark.",
                options,
                reading,
            )
        words = set(marks.words) - chosen
        if marks.scale is LETTERS and (unvalued := sorted(words & set(LETTERS.unvalued))):
            met = {word for other in columns.values() for word in other.words}
            ladder = "abcde" + "f" * bool(met & {"f", "g"}) + "".join(sorted(met & {"g", "u"}))
            steps = letter_values(ladder) | {"a*": len(ladder)}
            raise ChoiceNeededError(
                f"“{plan.name}” has the grade {quoted([word.upper() for word in unvalued])}, which is not "
                "on the scale A, B, C, D, F. Choose what the letters are worth.",
                [
                    valued(f"Even steps from A = {len(ladder) - 1} to {ladder[-1].upper()} = 0", steps),
                    valued("A = 4 to D = 1, and 0 below", dict.fromkeys(LETTERS.unvalued, 0) | {"a*": 4}),
                    valued("It is not a mark: leave it blank", dict.fromkeys(unvalued)),
                    Option(
                        f"“{plan.name}” holds no grades",
                        choices.changed(roles=choices.roles | {plan.key: "attribute"}),
                    ),
                ],
                reading,
            )
        if marks.scale is not AGREEMENT:
            continue
        # The statements of one grid share a scale, though each may lack some of its answers.
        answers = grids[plan.category or plan]
        answers |= words
        if answers & {word.split()[-1] for word in answers if word.startswith(("somewhat", "slightly"))}:
            raise ChoiceNeededError(
                f"“{plan.name}” has both “Agree” and “Somewhat agree”, or their opposites, so its scale "
                "has more than five steps. Choose the scale.",
                [valued(label, values) for label, values in LONGER_AGREEMENT.items()],
                reading,
            )


def cell_cautions(columns: Mapping[Plan, Marks]) -> list[str]:
    """Tell the teacher of every entry among the marks that was not read as one."""
    cautions = []
    if strays := listed_entries((plan.name, marks.strays) for plan, marks in columns.items()):
        cautions.append(
            f"Read as blanks, being neither marks nor known words: {strays}. "
            "Correct the file, or say on the Data page what a word is worth."
        )
    if dates := listed_entries((plan.name, marks.dates) for plan, marks in columns.items()):
        cautions.append(
            f"Dates stand among the marks and were read as blanks: {dates}. Excel turns marks such as "
            "7/10 or 7.5 into dates. Type them again, or export the file afresh."
        )
    if mixed := [plan.name for plan, marks in columns.items() if marks.mixed_units]:
        cautions.append(
            f"Percentages and plain numbers are mixed in {quoted(mixed)}. Check that they are in the same "
            "units, or state the maximum in the heading, as in “Quiz /10”."
        )
    return cautions


def listed_entries(found: Iterable[tuple[str, Counter[str]]]) -> str:
    """The odd entries of each named column, within a sentence; empty if there are none."""
    entries: Counter[str] = Counter()
    names = []
    for name, more in found:
        entries.update(more)
        names += [name] * bool(more)
    if not entries:
        return ""
    return f"{quoted(list(entries))} ({counted(entries.total(), 'cell')} in {quoted(names)})"


def words_met(columns: Iterable[Marks]) -> dict[str, float | None]:
    """The letters and words among the marks: valued ones first, highest first."""
    words: dict[str, float | None] = {}
    for marks in columns:
        if marks.scale and marks.scale.kind == "categories":
            continue
        for word, value in (dict.fromkeys(map(as_word, list(marks.strays)[:20])) | marks.words).items():
            if words.get(word) is None:
                words[word] = value
    return dict(sorted(words.items(), key=lambda entry: (entry[1] is None, -(entry[1] or 0), entry[0])))


def levels_of(marks: Marks) -> tuple[tuple[str, float], ...]:
    """The words that a column's marks were read from, lowest first."""
    valued = [(word, value) for word, value in marks.words.items() if value is not None]
    return tuple(sorted(valued, key=lambda level: level[::-1]))


def finish_items(
    items: list[Item], scores: Floats, blanks: NDArray[np.uint8], choices: Choices
) -> tuple[Item, ...]:
    """Apply the blank policy in place, then settle each item's maximum and kind."""
    if choices.blanks == "zero":
        graded = np.array([item.kind != "categories" for item in items])
        zeroed = ((blanks == Blank.EMPTY) | (blanks == Blank.ABSENT)) & graded
        scores[zeroed], blanks[zeroed] = 0.0, Blank.NOT_BLANK
    finished, rated = [], rated_columns(items, scores)
    for column, (item, binary) in enumerate(zip(items, binary_columns(scores).tolist(), strict=True)):
        maximum = choices.max_points.get(item.key, item.max_points)
        kind = "binary" if binary and item.kind == "marks" and maximum in (None, 1) else item.kind
        kind = "ordinal" if column in rated and kind == "marks" and maximum is None else kind
        finished.append(replace(item, max_points=maximum, kind=choices.kinds.get(item.key, kind)))
    return tuple(finished)


def columns_as_read(plans: list[Plan]) -> tuple[Column, ...]:
    """Every column with its role."""
    return tuple(Column(plan.key, plan.heading, plan.role or "ignored", plan.reason) for plan in plans)


def columns_left_out(plans: list[Plan]) -> list[LeftOut]:
    """The columns that feed nothing."""
    unused = [plan for plan in plans if plan.role in ("total", "ignored", None)]
    return [LeftOut("column", plan.heading, plan.reason, plan.key) for plan in unused]
