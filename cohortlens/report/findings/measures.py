"""What the items measure."""

from dataclasses import replace

import numpy as np

from cohortlens.report.factors import loadings
from cohortlens.report.findings.finding import SMALL_CLASS, Finding, Source
from components.bars import bar_chart
from components.factors.curves import scree_chart
from components.factors.exploratory import Shown, method_facts
from components.tables import fixed
from components.theme import colour
from core.factors.exploratory.result import Factoring
from core.gradebook.preparation import filter_rows
from core.gradebook.text import quoted

_MOST_BARS, _MOST_LINES, _MOST_NAMED = 12, 5, 6
_LOOSE = 0.5  # alpha
_MEANINGS = {
    "too_few": "It takes a larger class.",
    "chance": "Marks that are shuffled among the students show patterns as strong.",
    "general": "Students who do well on one item tend to do well on the others.",
    "one": "Students who do well on one of those tend to do well on the others. The rest go their own way.",
    "several": "Each colour is a set of items whose marks rise and fall together.",
}
_NEGATIVE = " An item with a minus runs the other way."
_ROUGH = " With so few students this is rough, and another class may sort some items differently."


def find(source: Source, result: Factoring) -> Finding:
    solution = result.solution()
    shown = Shown(result, solution, solution.names)
    names = [source.renames.get(shown.key(factor), name) for factor, name in enumerate(shown.names)]
    shown, facts = replace(shown, names=names), method_facts(shown)
    method = (
        f"Factors: {facts['Extraction']}, rotation {facts['Rotation'].lower()}, on "
        f"{result.correlation.title()} correlations, counted against simulated classes."
    )
    scree = replace(scree_chart(result, result.k), height=240)
    explanation = _MEANINGS[result.verdict.kind] if result.verdict else result.explanation
    if result.verdict and not result.verdict.factors:
        figures = {} if result.verdict.kind == "too_few" else {"Scree plot": scree}
        return Finding(result.headline, explanation, method, figures=lambda: figures)

    each = max(_MOST_BARS // solution.k, 2)
    sizes = np.abs(solution.loadings)
    bars = [
        (item, factor)
        for factor in range(min(solution.k, _MOST_BARS // 2))
        for item in [at for at in np.argsort(-sizes[:, factor]) if sizes[at].argmax() == factor][:each]
    ]
    chart = bar_chart(
        [result.item_names[item] for item, _ in bars],
        [float(sizes[place]) for place in bars],
        [fixed(solution.loadings[place]) for place in bars],
        "How closely it goes with its set (1 is fully)",
        "Item",
        max(1.0, float(sizes.max())),
        [colour(factor) for _, factor in bars],
    )
    students = len(filter_rows(source.book, result.recipe.options["where"]))
    lines = [
        (
            names[scale.factor],
            f"{quoted(result.names_of(scale.items), _MOST_NAMED)}."
            + (f" In reverse: {quoted(result.names_of(scale.reversed))}." if scale.reversed else "")
            + " They go together only loosely." * ((scale.consistency.standardised_alpha or 1) < _LOOSE),
        )
        for scale in solution.scales[:_MOST_LINES]
    ]
    return Finding(
        result.headline,
        explanation
        + _NEGATIVE * any(solution.loadings[place] < 0 for place in bars)
        + _ROUGH * (students < SMALL_CLASS),
        f"{method} {result.explanation}",
        chart,
        lines,
        result.cautions,
        lambda: {"Scree plot": scree},
        lambda: {"Loadings": loadings(shown)},
    )
