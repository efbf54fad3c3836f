"""Blocks: who needs which topic?"""

from dash import Dash

from cohortlens.pages.blocks import blocks, editing, lists
from cohortlens.pages.blocks.layout import layout
from cohortlens.pages.blocks.views import tables
from cohortlens.pages.visit import Page


def _register(app: Dash) -> None:
    for part in (lists, editing, blocks):
        part.register(app)


BLOCKS = Page("blocks", "Who needs which topic?", "Blocks", layout, _register, tables)
