"""The guard against items on which nearly everyone has the same mark.

Scaled like any other item, the few who differ there would outweigh all the rest of the gradebook.
"""

import numpy as np

from core.arrays import Floats, Mask
from core.gradebook.guards import Finding, Table
from core.gradebook.passes import majorities
from core.sampling import sample_rows

LOW_SHARE = 0.45  # of full marks
_NEARLY_ALL = 0.8
_FEWEST_MARKS = 8
_GLANCE = 36  # students who rule out most items
_CLOSER_LOOK = 2_000
_RELATED = 2.6  # standard errors


def lopsided_items(table: Table) -> Finding:
    """Participation marks, and work that is not yet due. A hard item stays, as does any item of a quiz."""
    usual, agreeing = majorities(table.scores, sample_rows(len(table.rows), _GLANCE))
    suspects = agreeing >= 0.55
    if not np.count_nonzero(suspects) or (table.highest.max() == 1 and table.right_wrong.all()):
        return Finding()
    suspects &= table.is_work & ~table.kept_items & (table.counts >= _FEWEST_MARKS)
    if table.is_quiz:
        # An item worth far more than the questions is not one of them.
        suspects &= ~table.right_wrong | (table.highest > 4 * np.median(table.highest[table.right_wrong]))
    if not suspects.any():
        return Finding()

    sample = table.scores[sample_rows(len(table.rows), _CLOSER_LOOK)]
    shares = (sample == usual).sum(axis=0) / np.maximum((sample == sample).sum(axis=0), 1)
    ordinary = shares < _NEARLY_ALL
    if ordinary.sum() < 2:
        return Finding()
    columns = np.flatnonzero(suspects & ~ordinary).tolist()
    percents = [f"{min(share, 0.99):.0%}" for share in shares]
    reasons = {
        column: f"Nearly everyone has the same mark: {percents[column]} have {usual[column]:g}"
        for column in columns
        if usual[column]
    }
    for column in _not_yet_due(table, sample, [column for column in columns if not usual[column]], ordinary):
        reasons[column] = f"{percents[column]} have zero, as with work that is not yet due"
    return Finding(items=reasons)


def _not_yet_due(table: Table, sample: Floats, columns: list[int], ordinary: Mask) -> list[int]:
    """Early work gets ordinary marks. Hard items get low ones, or are all solved by those who are ahead."""
    if not columns:
        return []
    low = LOW_SHARE * full_marks(table)
    earned = {column: sample[sample[:, column] > 0, column] for column in columns}
    early = [column for column, marks in earned.items() if len(marks) < 2 or np.median(marks) > low[column]]
    levels = np.nan_to_num((sample[:, ordinary] - table.means[ordinary]) / table.deviations[ordinary]).mean(
        axis=1
    )
    return [] if all(earned_by_those_ahead(sample[:, column], levels) for column in early) else early


def full_marks(table: Table) -> Floats:
    """Each item's maximum. Nobody may have come near an unknown one, so the other items hint at it."""
    hint = min(float(np.sort(table.highest)[len(table.items) // 2]) * 0.75, 15)
    return np.array(
        [
            item.max_points or max(top, hint)
            for item, top in zip(table.items, table.highest.tolist(), strict=True)
        ]
    )


def earned_by_those_ahead(marks: Floats, levels: Floats) -> bool:
    """Whether the students with more than zero on an item are clearly higher on the other items."""
    ahead, behind = levels[marks > 0], levels[marks == 0]
    if len(ahead) < 2 or not len(behind) or np.mean(ahead > np.median(behind)) < 0.75:
        return False
    return bool(
        ahead.mean() - behind.mean() > _RELATED * levels.std() * np.sqrt(1 / len(ahead) + 1 / len(behind))
    )
