"""What the items measure."""

from dataclasses import replace

import numpy as np

from cohortlens.report.factors import loadings
from cohortlens.report.findings.finding import Finding, Source
from components.bars import bar_chart
from components.factors.curves import scree_chart
from components.factors.exploratory import Shown, method_facts
from components.tables import fixed
from components.theme import colour
from core.factors.exploratory.result import Factoring
from core.gradebook.text import quoted

_MOST_BARS, _MOST_LINES = 12, 5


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
    if result.verdict and not result.verdict.factors:
        few = result.verdict.kind == "too_few"
        explanation = "Marks that are shuffled among the students show patterns as strong."
        return Finding(
            result.headline,
            "It takes a larger class." if few else explanation,
            method,
            None if few else scree,
        )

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
        "Loading on its factor",
        "Item",
        max(1.0, float(sizes.max())),
        [colour(factor) for _, factor in bars],
    )
    lines = [
        (names[scale.factor], f"{quoted(result.names_of(scale.items), 3)}: {scale.consistency.in_words()}.")
        for scale in solution.scales[:_MOST_LINES]
    ]
    return Finding(
        result.headline,
        result.explanation,
        method,
        chart,
        lines,
        result.cautions,
        lambda: {"Scree plot": scree},
        lambda: {"Loadings": loadings(shown)},
    )
