"""Compare: do two groupings agree? Its second view is guided clustering."""

from cohortlens.pages.compare.page import layout, register, tables
from cohortlens.pages.visit import Page

COMPARE = Page("compare", "Do two groupings agree?", "Compare", layout, register, tables)
