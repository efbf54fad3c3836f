"""An exploratory solution as cards."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.answer import answer_text, k_picker
from components.controls import action, card, editable_name, fold, line, small_table
from components.factors.loadings import CUTOFF, loading_order, loading_table
from components.tables import fixed, percent
from core.factors.exploratory import EXTRACTIONS
from core.factors.exploratory.result import ChiSquare, Factoring, Scale, Solution
from core.gradebook.model import counted, shortened
from core.gradebook.text import quoted

RENAME_STORE = "factors-rename"
_MOST_TERMS = 4_000  # of all the equations together


@dataclass(frozen=True)
class Shown:
    """One solution of a result, with the names that its factors go by."""

    result: Factoring
    solution: Solution
    names: Sequence[str]

    def members(self, factor: int) -> list[int]:
        """The items that load most on a factor, and enough to count, from the strongest down."""
        sizes = np.abs(self.solution.loadings)
        order = loading_order(self.solution.loadings)
        return [
            int(row)
            for row in order[((sizes.argmax(axis=1) == factor) & (sizes[:, factor] >= CUTOFF))[order]]
        ]

    def key(self, factor: int) -> str:
        """A factor keeps its name for as long as it has the same items."""
        items = sorted(self.result.item_keys[row] for row in self.members(factor))
        return hashlib.sha256(json.dumps(items or [self.solution.k, factor]).encode()).hexdigest()[:24]


def answer(shown: Shown) -> list[Any]:
    """The verdict, what to rewrite, and the choice of k."""
    result, k = shown.result, shown.solution.k
    explanation = result.explanation
    if result.review and (result.review.flags or (result.verdict and result.verdict.kind != "too_few")):
        explanation += f" {result.review.headline}."
    if k != result.k:
        explanation += f" You are looking at {counted(k, 'factor')}; the suggestion is {result.k}."
    return [
        answer_text(result.headline, explanation),
        k_picker([each.k for each in result.solutions], k, result.k, "Factors shown"),
    ]


def factors_card(shown: Shown, *tools: Any) -> Component:
    """Each factor, with its name to type over."""
    lines = []
    for factor, name in enumerate(shown.names):
        key, items = shown.key(factor), [shown.result.item_names[row] for row in shown.members(factor)]
        share = percent(shown.solution.variances[factor] / len(shown.result.item_keys))
        detail = f"{quoted(items, 6) or 'No item of its own'}. {share} of the variation in marks."
        lines.append(
            line(
                editable_name(key, name, f"Name of factor {factor + 1}", action(RENAME_STORE, factor=key)),
                detail,
            )
        )
    doubt = None
    verdict = shown.result.verdict
    if verdict and verdict.kind == "too_few":
        doubt = html.P("Do not rely on these sets: there are too few students.", className="sentence")
    elif verdict and verdict.factors < len(lines):
        extent = (
            f"the class shows only {counted(verdict.factors, 'factor')}"
            if verdict.factors
            else "none was found to beat chance"
        )
        doubt = html.P(f"Do not rely on these sets: {extent}.", className="sentence")
    return card(
        "What goes together",
        doubt,
        html.Ul(lines, className="lines"),
        html.Div(list(tools), className="row"),
        id="factor-list",
    )


def loadings_card(shown: Shown, *tools: Any) -> Component:
    """The loading table, with the analyst's numbers folded beneath it."""
    result, solution = shown.result, shown.solution
    sentence = (
        "A loading is how strongly an item follows a factor, from 0 (not at all) to about 1. Orange ones "
        "run the other way. Communality is the share of the item that the factors account for."
    )
    between = [
        [name, *map(fixed, row)]
        for name, row in zip(shown.names, solution.factor_correlations.tolist(), strict=True)
    ]
    equations = [html.P(text) for text in scoring_equations(shown, _MOST_TERMS // solution.k)]
    return card(
        "Loadings",
        html.P(sentence, className="sentence"),
        loading_table(
            solution.loadings, result.item_names, shown.names, extra={"Communality": solution.communalities}
        ),
        fold("Correlations between the factors", small_table(["Factor", *shown.names], between))
        if solution.k > 1
        else None,
        fold("Scoring equations, from the items' own marks", html.Div(equations, className="equations")),
        fold(
            "Method and tests",
            html.Div(small_table(["What", "Value"], list(method_facts(shown).items())), className="wordy"),
        ),
        tools=tools,
        id="loadings",
    )


def scales_card(shown: Shown, *tools: Any) -> Component | None:
    """The scales, and the steps that led to them."""
    result, solution = shown.result, shown.solution
    if not solution.scales:
        return None
    sentence = (
        "A scale is a set of items that you can add up to one mark. Items that loaded under "
        f"{result.recipe.options['cutoff']:.2f} were dropped, the weakest first. Alpha is somewhat "
        "flattering here, since the same marks chose the items."
    )
    steps = [[number, text] for number, text in enumerate(step_sentences(shown), 1)]
    taken = html.Div(small_table(["Step", "What happened"], steps), className="wordy")
    return card(
        "Scales",
        html.P(sentence, className="sentence"),
        html.Div([_scale(shown, scale) for scale in solution.scales], className="scales"),
        fold(f"The {counted(len(steps), 'step')} of building them", taken)
        if steps
        else html.P("No item had to be dropped.", className="sentence"),
        tools=tools,
        id="scales",
    )


def scale_notes(scale: Scale) -> list[str]:
    """For each item of a scale."""
    kinds = {"reversed": scale.reversed, "weak": scale.weak, "also on another factor": scale.crossed}
    return [", ".join(note for note, keys in kinds.items() if key in keys) for key in scale.items]


def step_sentences(shown: Shown) -> list[str]:
    """Scale building, a sentence a step."""
    return [
        f"Went down to {counted(step.k, 'factor')}, as there were too few items for one more."
        if step.dropped is None
        else f"Dropped {quoted(shown.result.names_of([step.dropped]))}, which loaded {fixed(step.loading)}."
        for step in shown.solution.steps
    ]


def scoring_equations(shown: Shown, most_terms: int | None = None) -> list[str]:
    """Each factor's score as a sum of marks."""
    constants, slopes = shown.result.equations(shown.solution)
    items = [quoted([name]) for name in shown.result.item_names[:most_terms]]
    cut = " + … (the XLSX download has every term)" * (len(items) < len(slopes))
    equations = []
    for name, constant, column in zip(shown.names, constants, slopes.T, strict=True):
        terms = (
            f" {'−' if slope < 0 else '+'} {abs(slope):.3g} × {item}"
            for item, slope in zip(items, column, strict=False)
        )
        equations.append(f"{name} = {constant:.3f}".replace("= -", "= −") + "".join(terms) + cut)
    return equations


def method_facts(shown: Shown) -> dict[str, str]:
    """What was done, and the tests."""
    result, solution = shown.result, shown.solution
    undefined = "Undefined, since the correlations have no inverse"
    lifted = ", with negative eigenvalues lifted" * bool(result.eigenvalues[-1] < -1e-8)
    students = counted(result.students, "student")
    facts = {
        "Extraction": EXTRACTIONS[result.extraction],
        "Rotation": result.recipe.options["rotation"].title() if solution.k > 1 else "None",
        "Correlations": f"{result.correlation.title()}, pairwise over {students}{lifted}",
        "Sampling adequacy (KMO)": undefined if result.kmo is None else fixed(result.kmo),
        "Bartlett's test, on Pearson's correlations": _test(result.bartlett)
        if result.bartlett
        else undefined,
    }
    return facts | ({"Test that these factors are enough": _test(solution.test)} if solution.test else {})


def _test(test: ChiSquare) -> str:
    p = "< 0.001" if test.p < 0.001 else f"= {test.p:.3f}"
    return f"Chi-square {test.chi_square:,.2f} on {test.df:,} degrees of freedom, p {p}"


def _scale(shown: Shown, scale: Scale) -> Component:
    whole, names = scale.consistency, shown.result.names_of(scale.items)
    rows = [
        [shortened(name, 50) + f" ({note})" * bool(note), fixed(loading), fixed(alpha)]
        for name, note, loading, alpha in zip(
            names, scale_notes(scale), scale.loadings, whole.alpha_if_dropped, strict=True
        )
    ]
    sentence = f"These items are {whole.in_words()}." + f" Omega is {fixed(whole.omega)}." * (
        whole.omega is not None
    )
    table = small_table(["Item", "Loading", "Alpha if dropped"], rows)
    return html.Div([html.H3(shown.names[scale.factor]), html.P(sentence, className="sentence"), table])
