"""Clusters: are there kinds of learner?"""

from dash import Dash

from cohortlens.pages.clusters import callbacks, trees
from cohortlens.pages.clusters.layout import layout
from cohortlens.pages.visit import Page


def _register(app: Dash) -> None:
    callbacks.register(app)
    trees.register(app)


CLUSTERS = Page("clusters", "Are there kinds of learner?", "Clusters", layout, _register, trees.tables)
