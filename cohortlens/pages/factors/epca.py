"""Exponential-family PCA."""

from cohortlens.pages.factors.scored import scored_view
from cohortlens.report.epca import present
from components.factors.scored import component_loadings, deviance_chart

VIEW = scored_view("Component", component_loadings, deviance_chart, present)
