"""Latent class factors."""

from cohortlens.pages.factors.scored import scored_view
from cohortlens.report.lcfa import present
from components.factors.scored import bic_chart, latent_loadings

VIEW = scored_view("Factor", latent_loadings, bic_chart, present)
