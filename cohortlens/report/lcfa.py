"""Latent class factors as tables and as text."""

from cohortlens.report.presenting import Presentation
from cohortlens.report.scored import present_scored
from components.factors.scored import level_columns
from core.factors.lcfa.result import LatentFactors
from core.gradebook.model import Gradebook


def present(book: Gradebook, result: LatentFactors, k: int | None = None) -> Presentation:
    shown = result.solution(k).k
    return present_scored(book, result, shown, "Factor", {"Levels": level_columns(result, shown)})
