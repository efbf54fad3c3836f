"""An item analysis as tables and as text."""

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.factors.review import figure_column, scale_lines
from components.set_aside_table import set_aside_columns
from components.tables import Column, attribute_label
from core.factors.items.result import ItemAnalysis, Review
from core.gradebook.model import Gradebook

_FIGURES = {
    "students": "Students",
    "mean": "Mean",
    "out_of": "Out of",
    "difficulty": "Difficulty",
    "discrimination": "Discrimination",
    "alpha_if_dropped": "Alpha if dropped",
}


def present(book: Gradebook, result: ItemAnalysis) -> Presentation:
    return Presentation(lambda: as_text(book, result), lambda: sheets(book, result))


def sheets(book: Gradebook, result: ItemAnalysis) -> Sheets:
    """Every item first."""
    return {
        **review_sheets(result.review),
        **({"Scales": _scales(result.review)} if result.review.scales else {}),
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, result, {"Finding": result.headline, "Reliability": result.explanation}),
    }


def review_sheets(review: Review) -> Sheets:
    """The items, and the gaps if groups were compared."""
    items, flagged = review.items, review.flagged
    columns = [
        *_figures(review),
        *(
            figure_column(
                f"Discrimination, {end} limit", [item.interval and item.interval[side] for item in items]
            )
            for side, end in enumerate(("lower", "upper"))
        ),
        *(
            figure_column(f"Difficulty, {attribute_label(group.attribute, group.value)}", group.difficulties)
            for group in review.groups
        ),
        Column("Look again", [" ".join(flag.reason for flag in flagged.get(item.key, ())) for item in items]),
    ]
    names = {item.key: item.name for item in items}
    gaps = [
        Column("Item", ["All items" if gap.key is None else names[gap.key] for gap in review.gaps]),
        Column("Gap", [gap.sentence for gap in review.gaps]),
        figure_column("Share of full marks", [gap.size for gap in review.gaps]),
        figure_column("p, corrected", [gap.p for gap in review.gaps]),
    ]
    return {"Items": columns} | ({"Gaps": gaps} if review.groups else {})


def look_again_text(review: Review) -> str:
    """The headline, and a line for each reason."""
    return "\n".join(
        [review.headline, *(f"  {' '.join(flag.name.split())}: {flag.reason}" for flag in review.flags)]
    )


def as_text(book: Gradebook, result: ItemAnalysis) -> str:
    """For the terminal."""
    review = result.review
    scales = (f"  {name}: {' '.join(words.split())}" for name, words in scale_lines(review))
    parts = [look_again_text(review), "\n".join([result.explanation, *scales]), text_table(_figures(review))]
    parts += [gap.sentence for gap in review.gaps if gap.key is None]
    return framed(book, result, result.set_aside, *parts)


def _scales(review: Review) -> list[Column]:
    scales = review.scales
    return [
        Column("Scale", [f"Scale {number}" for number in range(1, len(scales) + 1)]),
        Column("Items", ["; ".join(review.names(scale.items)) for scale in scales]),
        Column("Reversed", ["; ".join(review.names(scale.reversed)) for scale in scales]),
        figure_column("Alpha", [scale.consistency.alpha for scale in scales]),
        figure_column("Omega", [scale.consistency.omega for scale in scales]),
    ]


def _figures(review: Review) -> list[Column]:
    return [
        Column("Item", [item.name for item in review.items]),
        *(
            figure_column(heading, [getattr(item, name) for item in review.items])
            for name, heading in _FIGURES.items()
        ),
    ]
