"""Exponential-family PCA as tables and as text."""

from cohortlens.report.presenting import Presentation
from cohortlens.report.scored import present_scored
from components.factors.scored import numbered
from components.tables import Column
from core.factors.epca.result import Components
from core.gradebook.model import Gradebook


def present(book: Gradebook, result: Components, k: int | None = None) -> Presentation:
    solution = result.solution(k)
    coefficients = [
        Column("Item", result.items),
        Column("Weight", result.weights),
        Column("Intercept", solution.intercepts),
        *map(Column, numbered("Component", solution.k), solution.coefficients.T, strict=True),
    ]
    return present_scored(book, result, solution.k, "Component", {"Coefficients": coefficients})
