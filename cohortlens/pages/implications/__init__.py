"""Implications: what comes before what?"""

from cohortlens.pages.implications.callbacks import register
from cohortlens.pages.implications.layout import layout
from cohortlens.pages.implications.views import tables
from cohortlens.pages.visit import Page

IMPLICATIONS = Page("implications", "What comes before what?", "Implications", layout, register, tables)
