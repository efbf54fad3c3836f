"""An exploratory factor analysis as tables and as text."""

from dataclasses import replace

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.items import look_again_text, review_sheets
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.factors.exploratory import Shown, method_facts, scale_notes, step_sentences
from components.factors.loadings import loading_columns
from components.factors.review import figure_column
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.factors.exploratory.result import Factoring
from core.gradebook.model import Gradebook


def present(book: Gradebook, result: Factoring) -> Presentation:
    shown = Shown(result, result.solution(), result.solution().names)
    return Presentation(lambda: as_text(book, shown), lambda: sheets(book, shown))


def sheets(book: Gradebook, shown: Shown) -> Sheets:
    """The scores of the students within the filter, and then the numbers behind them."""
    result, solution = shown.result, shown.solution
    constants, slopes = result.equations(solution)
    found = {"Finding": result.headline, "Factors shown": str(solution.k), **method_facts(shown)}
    return {
        "Scores": _scores(book, shown),
        "Loadings": loadings(shown),
        "Factor correlations": [
            Column("Factor", shown.names),
            *map(figure_column, shown.names, solution.factor_correlations, strict=True),
        ],
        "Scoring equations": [
            Column("Multiply the mark on", [*result.item_names, "And add"]),
            *map(Column, shown.names, np.vstack([slopes, constants]).T, strict=True),
        ],
        "Scales": _scales(shown),
        "Scale items": _scale_items(shown),
        "Scale building": [Column("Step", step_sentences(shown))],
        "Curves": _curves(result),
        **(review_sheets(result.review) if result.review else {}),
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, replace(result, cautions=result.cautions_for(solution)), found),
    }


def loadings(shown: Shown, decimals: int = 4) -> list[Column]:
    """The loading table."""
    result, solution = shown.result, shown.solution
    extra = {"Communality": solution.communalities} | (
        {} if result.item_kmo is None else {"KMO": result.item_kmo}
    )
    return loading_columns(solution.loadings, result.item_names, shown.names, extra, decimals)


def as_text(book: Gradebook, shown: Shown) -> str:
    """For the terminal."""
    result = shown.result
    parts = [f"{result.headline}\n{result.explanation}", text_table(loadings(shown, 2))]
    for scale in shown.solution.scales:
        notes = zip(result.names_of(scale.items), scale_notes(scale), strict=True)
        items = "; ".join(" ".join(name.split()) + f" ({note})" * bool(note) for name, note in notes)
        parts.append(f"Scale “{shown.names[scale.factor]}”: {scale.consistency.in_words()}.\n  {items}")
    parts += [
        "\n".join(step_sentences(shown)),
        look_again_text(result.review) if result.review else "",
        text_table(_curves(result)),
        "\n".join(f"{what}: {value}" for what, value in method_facts(shown).items()),
    ]
    return framed(book, result, result.set_aside, *parts)


def _scores(book: Gradebook, shown: Shown) -> list[Column]:
    from core.factors.exploratory.scores import student_scores
    from core.gradebook.preparation import filter_rows

    scores = student_scores(book, shown.result, shown.solution.k).round(4)
    columns = [
        Column("Student", book.students),
        *(Column(heading, values) for heading, values in book.identifiers.items()),
        *map(Column, shown.names, scores.T, strict=True),
        *(Column(heading, values) for heading, values in book.attributes.items()),
    ]
    rows = filter_rows(book, shown.result.recipe.options["where"])
    return [column.at(rows) for column in columns]


def _scales(shown: Shown) -> list[Column]:
    scales = shown.solution.scales
    wholes = [scale.consistency for scale in scales]
    return [
        Column("Scale", [shown.names[scale.factor] for scale in scales]),
        figure_column("Items", [len(scale.items) for scale in scales]),
        figure_column("Alpha", [whole.alpha for whole in wholes]),
        figure_column("Alpha, lower limit", [whole.interval and whole.interval[0] for whole in wholes]),
        figure_column("Alpha, upper limit", [whole.interval and whole.interval[1] for whole in wholes]),
        figure_column("Standardised alpha", [whole.standardised_alpha for whole in wholes]),
        figure_column("Omega", [whole.omega for whole in wholes]),
    ]


def _scale_items(shown: Shown) -> list[Column]:
    scales = shown.solution.scales
    return [
        Column("Scale", [shown.names[scale.factor] for scale in scales for _ in scale.items]),
        Column("Item", [name for scale in scales for name in shown.result.names_of(scale.items)]),
        figure_column("Loading", [value for scale in scales for value in scale.loadings]),
        figure_column(
            "Item-rest correlation", [value for scale in scales for value in scale.consistency.item_rest]
        ),
        figure_column(
            "Alpha if dropped", [value for scale in scales for value in scale.consistency.alpha_if_dropped]
        ),
        Column("Note", [note for scale in scales for note in scale_notes(scale)]),
    ]


def _curves(result: Factoring) -> list[Column]:
    solutions, chance = result.solutions, result.chance
    return [
        figure_column("k", [each.k for each in solutions]),
        figure_column("Eigenvalue", [result.eigenvalues[each.k - 1] for each in solutions]),
        figure_column("By chance", [None if chance is None else chance[each.k - 1] for each in solutions]),
        figure_column("R-squared", [each.r_squared for each in solutions]),
        figure_column("Cross-validated", [each.cross_validated for each in solutions]),
    ]
