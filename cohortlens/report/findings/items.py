"""Items to look at again."""

from dataclasses import replace

from cohortlens.report.findings.finding import SMALL_CLASS, SMALLEST_GROUP, Finding, Source, is_technical
from cohortlens.report.spreadsheets import Sheets
from components.chart import Chart
from components.factors.review import item_chart, scale_lines
from components.tables import Column, fixed, percent
from core.factors.items.result import Fault, Flag, ItemAnalysis, Review
from core.gradebook.model import shortened

_MOST_LINES, _LONGEST_LABEL = 3, 30
# The full reasons may be technical, count a few students, or name a small section.
_PLAIN_REASONS: dict[Fault, str] = {
    "backwards": "It runs against the other items. Unless it is worded in reverse, check its answer key.",
    "hard": "It is very hard.",
    "unrelated": "Its marks do not follow the other items. It may be unclear, or about something else.",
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

    others = "the rest of its scale" if review.scales else "the others"
    explanation = (
        f"Each dot is an item. The higher it stands, the more closely it follows {others}, as it should."
    )
    explanation = f"{explanation} {review.reversal}".rstrip()
    explanation += " In a class of this size, only a glaring fault shows." * (review.students < SMALL_CLASS)
    return Finding(
        review.headline,
        explanation,
        "An item's difficulty is its mean share of full marks; discrimination is the item-rest correlation. "
        + " ".join([result.explanation, *(words for _, words in scale_lines(review))]),
        _chart(review),
        [(shortened(flags[0].name, 90), _reason(flags[0])) for flags in list(flagged.values())[:_MOST_LINES]],
        result.cautions,
        tables=tables,
    )


def _reason(flag: Flag) -> str:
    return _PLAIN_REASONS[flag.fault] if is_technical(flag.reason) else flag.reason


def _chart(review: Review) -> Chart:
    """That of the item analysis, with everyday words on its axes."""
    chart = item_chart(review)
    layout, titles = chart.figure["layout"], {"xaxis": "Average mark", "yaxis": "Follows the other items →"}
    if review.scales:
        titles = {"xaxis": "Average, as a share of the top rating", "yaxis": "Follows its scale →"}
    axes = {
        name: layout[name] | {"title": layout[name]["title"] | {"text": text}}
        for name, text in titles.items()
    }
    traces = chart.figure["data"]
    if any(len(item.name) > _LONGEST_LABEL for item in review.items):  # they would overlap
        traces = [trace | {"mode": "markers"} for trace in traces]
    return replace(
        chart, figure=chart.figure | {"data": traces, "layout": layout | axes}, sentence="", height=240
    )
