"""Overview: what stands out?"""

from cohortlens.pages.overview.page import layout, register
from cohortlens.pages.visit import Page

OVERVIEW = Page("overview", "What stands out?", "Overview", layout, register)
