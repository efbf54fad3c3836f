"""Items to look at again."""

from dataclasses import replace

from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from cohortlens.report.spreadsheets import Sheets
from components.factors.review import item_chart
from components.tables import Column, fixed, percent
from core.factors.items.result import Fault, ItemAnalysis
from core.gradebook.model import shortened

_MOST_LINES = 3
# The full reasons count students and name sections, either of which may be a small group.
_PLAIN_REASONS: dict[Fault, str] = {
    "backwards": "It runs against the other items.",
    "hard": "It is very hard.",
    "unrelated": "It has little to do with the other items.",
    "gap": "It differs between sections or versions.",
    "repeats": "It repeats other items.",
    "same": "Nearly everyone has the same mark.",
}


def find(source: Source, result: ItemAnalysis) -> Finding:
    review = result.review
    if source.nameless:
        items = tuple(item for item in review.items if item.students >= SMALLEST_GROUP)
        kept = {item.key for item in items}
        flags = (
            replace(flag, reason=_PLAIN_REASONS[flag.fault]) for flag in review.flags if flag.key in kept
        )
        review = replace(review, items=items, flags=tuple(flags))
    flagged = review.flagged

    def tables() -> Sheets:
        reasons = [" ".join(flag.reason for flag in flagged.get(item.key, ())) for item in review.items]
        return {
            "Items": [
                Column("Item", [item.name for item in review.items]),
                Column("Difficulty", [percent(item.difficulty) for item in review.items]),
                Column("Discrimination", [fixed(item.discrimination) for item in review.items]),
                Column("Look again", reasons),
            ]
        }

    return Finding(
        review.headline,
        result.explanation,
        "An item's difficulty is its mean share of full marks; discrimination is the item-rest correlation.",
        replace(item_chart(review), height=260),
        [(shortened(flags[0].name, 90), flags[0].reason) for flags in list(flagged.values())[:_MOST_LINES]],
        result.cautions,
        tables=tables,
    )
