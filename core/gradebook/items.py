"""Which columns of a wide table are items, judged by their cells."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from core.gradebook.cells import Marks
from core.gradebook.columns import holds_dates
from core.gradebook.declaration import ANSWERS, Plan
from core.gradebook.model import Blank
from core.gradebook.numbers import binary_columns, parse_numbers
from core.gradebook.scales import LETTERS, Scale, blank_reason
from core.gradebook.table import Table
from core.gradebook.text import as_word, fold, quoted
from core.gradebook.totals import set_totals_aside
from core.gradebook.vocabulary import NUMBERING, SCHOOLWORK, TASK

_UNIX_TIMES = 10**9
_FACTS_IN_A_RECORD = 6
_FEWEST_NUMBERED = 8


class ItemJudge:
    """Gives every column that still lacks one its role."""

    def __init__(self, table: Table, plans: list[Plan], columns: dict[Plan, Marks]) -> None:
        self._table, self._plans, self._columns = table, plans, columns
        self._declared = {plan for plan in columns if plan.role == "item" and not plan.chosen}
        self._unread: list[str] = []
        self._dated: list[str] = []

    def settle(self, *, own_sheet: bool) -> list[str]:
        """Settle the roles, and return cautions about columns that may have been meant as marks."""
        for plan, marks in self._columns.items():
            self._judge(plan, marks)
        for plan in self._plans:
            if plan.role is None:
                self._judge_text(plan)
        self._drop_twins()
        cautions = []
        if own_sheet:
            self._drop_side_table()
            self._drop_numberings()
            undeclared = [p for p in self._columns if p.role == "item" and p not in self._declared]
            cautions = set_totals_aside({plan: self._columns[plan].values for plan in undeclared})
            self._drop_background()
            self._drop_questionnaire()
        if self._unread:
            cautions.append(
                f"Left out, because too few entries can be read as marks: {quoted(self._unread)}. "
                "On the Data page you can make a column an item and say what its words are worth."
            )
        if self._dated:
            cautions.append(
                f"Left out, because they hold dates: {quoted(self._dated)}. If these were marks such as 7/10 "
                "that Excel has turned into dates, type them again or export the file afresh."
            )
        return cautions

    def _judge(self, plan: Plan, marks: Marks) -> None:
        expected = plan.role == "item" or plan.maximum is not None
        least_share = marks.scale.least_share if marks.scale else 0.5
        if plan.chosen:
            return
        # F beside M, or A beside P, is a code rather than a grade.
        if marks.scale is LETTERS and len(marks.words) == 1 and marks.strays:
            marks.share = 0.0
        if marks.count and (marks.share >= least_share or expected or self._only_dates_are_unread(marks)):
            lowest, highest = marks.ends
            if plan.maximum == 0 or marks.maximum == 0:
                worthless = not highest > 0
                plan.settle(*(("ignored", "Worth 0 points") if worthless else ("item", "Extra credit")))
            elif not expected and lowest >= _UNIX_TIMES:
                plan.settle("ignored", "Numbers too long for marks, like ids or times")
            else:
                plan.settle("item", marks.scale.description if marks.scale else "Marks")
        elif not (marks.strays or marks.dates):
            plan.settle("ignored", "No marks for anyone")
        elif marks.dates.total() > marks.strays.total():
            plan.settle("ignored", "Dates or times")
            if expected or not any(":" in text for text in marks.dates):
                self._dated.append(plan.name)
        else:
            if expected or marks.share >= 0.25 or TASK.search(fold(plan.name)):
                self._unread.append(plan.name)
            self._judge_text(plan)

    @staticmethod
    def _only_dates_are_unread(marks: Marks) -> bool:
        return not marks.strays and not marks.scale

    def _judge_text(self, plan: Plan) -> None:
        sample = self._table.sample(plan.index)
        if not sample and not self._table.matches(plan.index, "^.").any():
            plan.settle("ignored", "Empty")
        elif plan.reason == ANSWERS and plan.role is None:
            plan.settle("ignored", plan.reason)
        elif holds_dates(sample):
            plan.settle("ignored", "Dates or times")
        elif 2 * len(sample) > len(self._table.top) and len(set(sample)) <= max(len(sample) // 2, 2):
            plan.settle("attribute", "A few values that repeat, like groups")
        else:
            plan.settle("ignored", "Not marks")

    def _drop_twins(self) -> None:
        """Of the several ways in which an LMS shows one item, keep the most exact."""
        ranked = defaultdict(list)
        for plan in self._plans:
            if plan.rank is not None:
                ranked[plan.name.lower()].append(plan)
        for twins in ranked.values():
            best = min((plan.rank or 0 for plan in twins if plan.role == "item"), default=None)
            for plan in twins:
                if best is not None and plan.rank != best:
                    plan.settle("ignored", "The same item, shown another way")
                    self._unread = [name for name in self._unread if name != plan.name]

    def _drop_side_table(self) -> None:
        """Beyond an empty column, a few rows of labels and numbers are grade boundaries or statistics."""
        table = self._table
        used = [plan for plan in self._plans if table.sample(plan.index)]
        gaps = [
            plan.index
            for before, plan in pairwise(used)
            if plan.index > before.index + 1 and not table.headings[plan.index - 1]
        ]
        if not gaps or not any(plan.role == "item" for plan in self._plans[: gaps[-1]]):
            return
        beside = self._plans[gaps[-1] :]
        labels = table.sample(gaps[-1])
        short = not any(any(row[gaps[-1] :]) for row in table.top[len(table.top) // 2 + 1 :])
        if short and not parse_numbers(labels) and len(set(labels)) == len(labels) > 1:
            for plan in beside:
                if plan in self._columns and self._columns[plan].count <= len(labels):
                    plan.settle("ignored", "Part of a small table beside the class")
                    self._unread = [name for name in self._unread if name != plan.name]

    def _drop_numberings(self) -> None:
        """Long numbers that all differ are labels, if they precede the names or have such a heading."""
        names = next((plan.index for plan in self._plans if plan.role in ("name", "last_name")), 0)
        items = [plan for plan in self._columns if plan.role == "item"]
        for plan in items:
            leads = plan.index < names < items[-1].index
            if self._columns[plan].ends[0] < 100 or plan.maximum or SCHOOLWORK.search(fold(plan.name)):
                continue
            sample = self._table.sample(plan.index)
            differ = len(set(sample)) == len(sample) >= _FEWEST_NUMBERED and all(map(str.isdigit, sample))
            if differ and (leads or NUMBERING.search(fold(plan.name))):
                plan.settle("ignored", "Long numbers, all different, like ids")

    def _drop_background(self) -> None:
        """After a right/wrong test, a lone number among totals and facts about the student is a fact too."""
        items = [plan for plan in self._columns if plan.role == "item"]
        if len(items) < 6 or not 0 < items[-1].index < len(self._plans) - 1:
            return
        *test, last = items
        neighbours = {self._plans[last.index + side].role for side in (-1, 1)}
        if neighbours <= {"attribute", "total"} and "attribute" in neighbours and last.maximum is None:
            right_or_wrong = binary_columns(np.stack([self._columns[plan].values for plan in items], axis=1))
            if right_or_wrong[: len(test)].all() and not right_or_wrong[-1] and not self._columns[last].scale:
                last.settle("attribute", "Stands among the facts about the student, apart from the test")

    def _drop_questionnaire(self) -> None:
        """In a record of facts about each student, coded answers between the facts are facts as well."""
        facts = [plan for plan in self._plans if plan.role == "attribute"]
        if len({plan.name for plan in facts}) < _FACTS_IN_A_RECORD:
            return
        items = [plan for plan in self._columns if plan.role == "item"]
        between = [
            plan
            for plan in items
            if facts[0].index < plan.index < facts[-1].index
            and not (plan.chosen or plan.maximum or SCHOOLWORK.search(fold(plan.name)))
        ]
        runs = len({plan.index - place for place, plan in enumerate(between)})
        if runs > 1 and len(between) < len(items):
            for plan in between:
                plan.settle("attribute", "Stands among the facts about the student")


def as_categories(texts: list[str]) -> Marks:
    """Answers without an order, numbered from 0 in alphabetical order."""
    words = [as_word(text) for text in texts]
    codes = {word: float(code) for code, word in enumerate(sorted({w for w in words if not blank_reason(w)}))}
    return Marks(
        np.array([codes.get(word, np.nan) for word in words]),
        np.array([blank_reason(word) or Blank.NOT_BLANK for word in words], dtype=np.uint8),
        count=len(words),
        scale=Scale("Categories", "categories", codes, 0),
        words=dict(codes),
    )
