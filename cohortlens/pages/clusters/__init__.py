"""Clusters: are there kinds of learner?"""

from cohortlens.pages.clusters.callbacks import register
from cohortlens.pages.clusters.layout import layout
from cohortlens.pages.clusters.trees import tables
from cohortlens.pages.visit import Page

CLUSTERS = Page("clusters", "Are there kinds of learner?", "Clusters", layout, register, tables)
